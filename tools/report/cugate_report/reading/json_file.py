"""One file as a JSON tree, within the limits that the engine has too."""

import json
from pathlib import Path

LARGEST_FILE_MIB = 256
DEEPEST_NESTING = 32


class InputError(Exception):
    """Names a file and what is wrong with it."""


def _nests_too_deeply(document: object) -> bool:
    level = [document] if isinstance(document, (dict, list)) else []
    for _ in range(DEEPEST_NESTING):
        level = [
            child
            for node in level
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, (dict, list))
        ]
    return bool(level)


def _sorted_without_nulls(members: dict[str, object]) -> dict[str, object]:
    return {key: members[key] for key in sorted(members) if members[key] is not None}


def read_json(path: Path) -> object:
    largest = LARGEST_FILE_MIB << 20
    with path.open("rb") as file:
        content = file.read(largest + 1)  # a pipe has no size to ask for
    if len(content) > largest:
        raise InputError(f"{path}: larger than the limit of {LARGEST_FILE_MIB} MiB")
    if not content.strip():
        raise InputError(f"{path}: the file is empty")
    too_deep = InputError(f"{path}: nested more than {DEEPEST_NESTING} levels deep")
    try:
        document: object = json.loads(content, object_hook=_sorted_without_nulls)
    except RecursionError:
        raise too_deep from None
    except ValueError as failure:
        cause = "cut short, or not JSON"
        if isinstance(failure, json.JSONDecodeError) and failure.msg == "Extra data":
            cause = "more than one JSON value; for plain samples, run `cugate check --json FILE` first"
        raise InputError(f"{path}: {cause} ({failure})") from None
    if _nests_too_deeply(document):
        raise too_deep
    return document
