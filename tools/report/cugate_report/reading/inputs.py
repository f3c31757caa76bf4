"""Recognises cugate's files, and gathers any number of them into one gate."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel

from ..model import History, Measurement, Overall, Text, Verdicts
from ..progress import tracked
from .json_file import InputError, read_json
from .validation import validated

_VERSION = 1
_VERDICTS = "cugate-verdicts"
_RESULT = "cugate-result"
_HISTORY = "cugate-history"


class _Header(BaseModel):
    format: Text
    version: int


@dataclass
class Gate:
    """All inputs as one. It holds if each of them does."""

    measurements: list[Measurement] = field(default_factory=list)
    holds: bool = True
    strict: bool = False
    problems: list[str] = field(default_factory=list)
    baseline_changes: list[str] = field(default_factory=list)
    overall: dict[str, Overall] = field(default_factory=dict)  # of each file, by its devices
    has_gate_verdict: bool = False  # single results say nothing about the run as a whole


def _recognise(path: Path, formats: tuple[str, ...], advice: str) -> tuple[str, object]:
    document = read_json(path)
    wanted = " or ".join(formats)
    if not isinstance(document, dict) or "format" not in document:
        raise InputError(f"{path}: not a {wanted} file; {advice}")
    header = validated(_Header, document, str(path))
    if header.format not in formats:
        raise InputError(f"{path}: holds {header.format[:60]!r}, not {wanted}; {advice}")
    if header.version != _VERSION:
        remedy = "; upgrade cugate-report" if header.version > _VERSION else ""
        raise InputError(f"{path}: has version {header.version}, and this cugate-report reads {_VERSION}{remedy}")
    return header.format, document


def _files_of(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(each for each in path.rglob("*") if each.suffix.lower() == ".json" and each.is_file())
    if not files:
        raise InputError(f"{path}: there are no results (*.json) in this folder")
    return files


def _by_rank(measurements: list[Measurement]) -> list[Measurement]:
    """Each file counts its ranks from 0, so the failures of all go first. What has no rank follows as it came."""
    ranked = sorted((each for each in measurements if each.rank is not None), key=lambda m: (not m.fails, m.rank))
    return ranked + [each for each in measurements if each.rank is None]


def _without_repeats(measurements: list[Measurement]) -> list[Measurement]:
    """A verdict file repeats the results folder that it was made from."""
    distinct: dict[object, Measurement] = {}
    for each in measurements:
        runs = tuple((run.id, run.value) for run in each.runs)
        distinct.setdefault((each.identity, each.verdict, each.fails, each.reason, runs), each)
    return list(distinct.values())


def read_gate(paths: Iterable[Path]) -> Gate:
    gate = Gate()
    for path in tracked([file for each in paths for file in _files_of(each)], "reading files"):
        kind, document = _recognise(path, (_VERDICTS, _RESULT), "`cugate check --json FILE` writes one")
        if kind == _RESULT:
            gate.measurements.append(validated(Measurement, document, str(path)))
            continue
        verdicts = validated(Verdicts, document, str(path))
        gate.measurements += verdicts.results
        gate.holds &= verdicts.holds
        gate.strict |= verdicts.strict
        gate.problems = list(dict.fromkeys(gate.problems + verdicts.problems))
        gate.baseline_changes = list(dict.fromkeys(gate.baseline_changes + verdicts.baseline_changes))
        if verdicts.overall and verdicts.overall.measurements > 1 and verdicts.overall not in gate.overall.values():
            devices = ", ".join(sorted({each.device for each in verdicts.results if each.runs}))
            gate.overall[f"{devices} ({path})" if devices in gate.overall else devices] = verdicts.overall
        gate.has_gate_verdict = True
    gate.measurements = _without_repeats(_by_rank(gate.measurements))
    gate.holds &= not any(each.fails for each in gate.measurements)
    return gate


def read_history(path: Path) -> History:
    _, document = _recognise(path, (_HISTORY,), "`cugate history --json FILE` writes one")
    return validated(History, document, str(path))
