"""What the scripts share: the plan, the log of processes, and the trace that cugate's collector would write."""

import atexit
import json
import os
import sys
import time
from pathlib import Path


def plan_of(program):
    """By name, microseconds or a mishap."""
    return dict(line.split("\t") for line in os.environ[f"PLAN_{program}"].splitlines())


def note_pid(pid):
    with Path(os.environ["PROCESS_LOG"] + ".pids").open("a") as pids:
        print(pid, file=pids)


def meet_mishap(step):
    """Returns what the case gives as its time. The marker is there for the first process only."""
    marker = Path(os.environ["PROCESS_LOG"] + ".once")
    is_first = step in ("crash once", "slow, then crash") and marker.exists()
    if is_first:
        marker.unlink()
    if step == "crash" or (step, is_first) in (("crash once", True), ("slow, then crash", False)):
        os.abort()
    if step == "exit":
        os._exit(0)
    if step == "crash at exit":
        atexit.register(os.abort)
    if step == "noise":
        print("{'loss': 0.4}\n[  SKIPPED ] " + '{"event": "end"} .', end="", flush=True)
    if step in ("daemon", "hang"):
        if (child := os.fork()) == 0:
            os.setsid()
            time.sleep(60)
            os._exit(0)
        note_pid(child)
    if step == "hang":
        note_pid(os.getpid())
        time.sleep(600)
    return {
        "slow, then crash": "200",
        "crash once": "100",
        "crash at exit": "100",
        "noise": "100",
        "daemon": "100",
    }.get(step, step)


def log_process(program, names):
    traced = "CUDA_INJECTION64_PATH" in os.environ
    Path(os.environ["PROCESS_LOG"] + ".arguments").write_text(json.dumps(sys.argv[1:]))
    with Path(os.environ["PROCESS_LOG"]).open("a") as log:
        print(program + (" traced" if traced else ""), *dict.fromkeys(names), sep="\t", file=log)


class Trace:
    def __init__(self):
        self.lines = []

    def kernel(self, symbol, us):
        step = len(self.lines) + 1
        start = step * 10**7
        self.lines.append(f'kernel {step} {start} {start + round(us * 1000)} 7 0 "" "{symbol}" 8 1 1 256 1 1 32 0 0')

    def call(self, us, by_events=True):
        """A short kernel that never changes, and one that takes the rest."""
        before = len(self.lines)
        self.kernel("_Z7preparePf", 10)
        self.kernel("_Z9transformPf", us - 10)
        after = len(self.lines) + 1
        if by_events:
            self.lines.append(f"timed {before} {after}")
        else:
            self.driver_call("cuCtxSynchronize", "synchronisations")

    def driver_call(self, name, counted_as):
        step = len(self.lines) + 1
        self.lines.append(f'call 0 {step * 10**4} {step * 10**4 + 1} {step} 0 {name} "{counted_as}" 0')

    def save(self):
        if not Path(os.environ.get("CUDA_INJECTION64_PATH", "")).is_file():
            return
        fault = os.environ.get("PRETEND_FAULT")
        with Path(os.environ["CUGATE_INTERNAL_TRACE"], f"{os.getpid()}.trace").open("w") as file:
            print(*([f"fault {fault}"] if fault else self.lines), sep="\n", file=file)
