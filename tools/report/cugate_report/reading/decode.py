"""Fills the model's dataclasses from a JSON tree, by their annotations. Unknown keys are ignored."""

import json
import re
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from datetime import datetime, timezone
from functools import cache
from types import NoneType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

from ..model import AxisValue, Time
from .json_file import InputError

# Beyond anything measurable, and near enough to 1 that no product or quotient in a chart overflows.
_LARGEST_NUMBER = 1e60
_SHORTEST_TIME_US = 1e-60
# What neither UTF-8 nor XML can hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")

T = TypeVar("T")
Decoder = Callable[[Any, str], Any]


def _mismatch(value: object, place: str, expected: str) -> InputError:
    found = "an object" if isinstance(value, dict) else "a list" if isinstance(value, list) else json.dumps(value)[:60]
    return InputError(f"{place}: expected {expected}, found {found}")


def _exactly(kind: type[T], value: object, place: str, expected: str) -> T:
    if type(value) is not kind:
        raise _mismatch(value, place, expected)
    return value


def _is_number(value: Any) -> bool:
    return type(value) in (float, int) and -_LARGEST_NUMBER < value < _LARGEST_NUMBER


def _number(value: Any, place: str) -> float:
    if not _is_number(value):
        raise _mismatch(value, place, "a finite number")
    return float(value)


def _integer(value: Any, place: str) -> int:
    if not _number(value, place).is_integer():
        raise _mismatch(value, place, "a whole number")
    return int(value)


def _time(value: Any, place: str) -> float:
    if _number(value, place) < _SHORTEST_TIME_US:
        raise _mismatch(value, place, "a time above zero")
    return float(value)


def _text(value: object, place: str) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", _exactly(str, value, place, "text"))


def _axis_value(value: Any, place: str) -> AxisValue:
    if isinstance(value, str):
        return _text(value, place)
    return int(value) if _number(value, place).is_integer() else float(value)


def _date(value: object, place: str) -> datetime:
    try:
        moment = datetime.fromisoformat(_text(value, place).replace("Z", "+00:00"))  # Python 3.10 reads no Z
    except ValueError:
        raise _mismatch(value, place, "an ISO 8601 date") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)


def _one_of(choices: tuple[str, ...]) -> Decoder:
    def decode_choice(value: object, place: str) -> object:
        if value not in choices:
            raise _mismatch(value, place, f"one of {', '.join(choices)}")
        return value

    return decode_choice


def _list_of(item: Decoder) -> Decoder:
    def decode_list(value: object, place: str) -> list[Any]:
        items = _exactly(list, value, place, "a list")
        if item is _number and all(map(_is_number, items)):  # samples come in millions: spare each its place
            return items
        return [item(each, f"{place}[{index}]") for index, each in enumerate(items)]

    return decode_list


def _dict_of(item: Decoder) -> Decoder:
    def decode_dict(value: object, place: str) -> dict[str, Any]:
        members = _exactly(dict, value, place, "an object")
        return {_text(key, place): item(members[key], f"{place}[{json.dumps(key)}]") for key in sorted(members)}

    return decode_dict


def _record(kind: Any) -> Decoder:
    decoders = {each.name: _decoder(cast(Any, each.type)) for each in fields(kind)}
    required = [each.name for each in fields(kind) if each.default is MISSING and each.default_factory is MISSING]

    def decode_record(value: object, place: str) -> object:
        given = {key: held for key, held in _exactly(dict, value, place, "an object").items() if held is not None}
        for key in required:
            if key not in given:
                raise InputError(f'{place}: "{key}" is missing')
        return kind(**{key: read(given[key], f"{place}.{key}") for key, read in decoders.items() if key in given})

    return decode_record


_SCALARS: dict[object, Decoder] = {
    str: _text,
    float: _number,
    int: _integer,
    bool: lambda value, place: _exactly(bool, value, place, "true or false"),
    datetime: _date,
    Time: _time,
    AxisValue: _axis_value,
}


@cache
def _decoder(kind: Any) -> Decoder:
    if is_dataclass(kind):
        return _record(kind)
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return _one_of(arguments)
    if origin is list:
        return _list_of(_decoder(arguments[0]))
    if origin is dict:
        return _dict_of(_decoder(arguments[1]))
    return _decoder(arguments[0]) if NoneType in arguments else _SCALARS[kind]


def decode(kind: type[T], document: object, source: str) -> T:
    """Raises InputError, with the JSONPath of the first value that does not fit."""
    return cast(T, _decoder(cast(Any, kind))(document, f"{source}: $"))
