"""Runs the tool as a user would, apart from the caller's settings."""

import itertools
import json
import os
import subprocess
from datetime import datetime, timedelta


class Tool:
    def __init__(self, path, folder):
        self.path = path
        self.folder = folder
        self.numbers = itertools.count()
        self.variables = {
            name: value
            for name, value in os.environ.items()
            if name != "CI" and not name.startswith(("CUGATE_", "GIT_"))
        } | {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(folder.parent),
        }

    def __call__(self, *arguments, status=0, **variables):
        """Asserts the exit status, unless that is None. Output must be UTF-8."""
        done = subprocess.run(
            [self.path, *arguments],
            cwd=self.folder,
            env=self.variables | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=60,
            check=False,
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    def start(self, *arguments):
        return subprocess.Popen([self.path, *arguments], cwd=self.folder, env=self.variables, stdout=subprocess.DEVNULL)

    def write(self, name, content):
        """A list is written as JSON Lines, and a dictionary as JSON."""
        if isinstance(content, list):
            content = "".join(json.dumps(line) + "\n" for line in content)
        if isinstance(content, dict):
            content = json.dumps(content, indent=2) + "\n"
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(name)

    def text(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def load(self, name):
        return json.loads(self.text(name))

    def file(self, content):
        """Writes `content` under a new name, unless it is a name already."""
        if isinstance(content, str):
            return content
        return self.write(f"input{next(self.numbers)}.json{'l' if isinstance(content, list) else ''}", content)

    def accept(self, *inputs_and_options, reason="first", **settings):
        arguments = map(self.file, inputs_and_options)
        return self("accept", *arguments, "--baselines", "baselines", "--reason", reason, **settings)

    def check(self, *inputs_and_options, **settings):
        return self("check", *map(self.file, inputs_and_options), "--baselines", "baselines", **settings)

    def judge(self, *inputs_and_options, **settings):
        """The results of `check --json`, by name."""
        self.check(*inputs_and_options, "--json", "verdicts.json", **settings)
        return {item["name"]: item for item in self.load("verdicts.json")["results"]}

    def verdicts(self, *inputs_and_options, **settings):
        return {name: item["verdict"] for name, item in self.judge(*inputs_and_options, **settings).items()}

    def baselines(self):
        """Every file in baselines/, as bytes."""
        root = self.folder / "baselines"
        return {str(path.relative_to(root)): path.read_bytes() for path in sorted(root.rglob("*")) if path.is_file()}

    def entries(self):
        return {entry["name"]: entry for text in self.baselines().values() for entry in json.loads(text)["entries"]}

    def edit(self, name, change):
        document = self.load(name)
        change(document)
        self.write(name, document)

    def git(self, *arguments, input=None):
        """Each call happens a day after the last."""
        date = (datetime(2024, 1, 1) + timedelta(days=next(self.numbers))).isoformat() + "+01:00"
        return subprocess.check_output(
            ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *arguments],
            cwd=self.folder,
            env=self.variables | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date},
            input=input,
            encoding="utf-8",
        )

    def commit(self, message="change"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD").strip()
