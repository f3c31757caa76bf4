"""From a JSON tree to the model. pydantic checks it, and this words its first complaint in JSON's terms."""

import json
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from .json_file import InputError

T = TypeVar("T", bound=BaseModel)

_EXPECTED = {
    "bool_type": "true or false",
    **dict.fromkeys(["datetime_parsing", "datetime_from_date_parsing"], "an ISO 8601 date"),
    **dict.fromkeys(["float_type", "finite_number", "greater_than", "less_than"], "a finite number"),
    **dict.fromkeys(["model_type", "dict_type"], "an object"),
    "greater_than_equal": "a time above zero",
}


def validated(kind: type[T], document: object, source: str) -> T:
    """Raises InputError, with the JSONPath of the first value that does not fit."""
    try:
        return kind.model_validate(document)
    except ValidationError as failure:
        error = failure.errors()[0]
    place = f"{source}: $" + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in error["loc"])
    if error["type"] == "missing":
        holder, _, key = place.rpartition(".")
        raise InputError(f'{holder}: "{key}" is missing')
    expected = _EXPECTED.get(error["type"], error["msg"].removeprefix("Input should be "))
    if error["type"] == "literal_error":
        expected = "one of " + expected.replace("'", "")
    raise InputError(f"{place}: expected {expected}, found {json.dumps(error['input'])[:60]}")
