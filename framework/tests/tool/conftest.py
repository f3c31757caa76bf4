import os
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tool_driver")

from tool_driver import Tool  # noqa: E402


@pytest.fixture
def tool(tmp_path):
    """The tool named by CUGATE_TOOL, in an empty working directory that holds only baselines/."""
    if not os.environ.get("CUGATE_TOOL"):
        pytest.fail("set CUGATE_TOOL to the path of the cugate executable", pytrace=False)
    (tmp_path / "baselines").mkdir()
    return Tool(Path(os.environ["CUGATE_TOOL"]).resolve(), tmp_path)


@pytest.fixture
def repo(tool):
    """The same, in a git repository."""
    tool.git("init", "--initial-branch=main")
    tool.write(".gitignore", "/*.json\n/*.jsonl\n")
    tool.commit("start")
    return tool


@pytest.fixture(scope="session")
def decimal_comma(tmp_path_factory):
    """The variables of a German locale."""
    folder = tmp_path_factory.mktemp("locale")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"], check=True)
    variables = {"LOCPATH": str(folder), "LC_ALL": "de_DE"}
    assert subprocess.check_output(["locale", "decimal_point"], env=os.environ | variables) == b",\n"
    return variables
