"""Converts between JSON values and typed dataclasses, so that data is validated once, where it enters.

The runner works on boards that have only the standard library, so it cannot use cattrs or pydantic for this.
"""

import dataclasses
import functools
import types
import typing
from collections.abc import Callable
from enum import Enum
from typing import Any, TypeVar

Decoded = TypeVar("Decoded")
Decoder = Callable[[Any], Any]
JSON_NAMES = {str: "text", int: "a whole number", float: "a number", bool: "true or false", list: "a list"}

# A field's metadata may hold one of these.
OMIT_IF_EMPTY = {"omit_if_empty": True}
NOT_STORED = {"not_stored": True}


def stored_as(key: str) -> dict[str, str]:
    """Return the metadata of a field whose JSON key is not its name."""
    return {"key": key}


class DecodeError(ValueError):
    """A JSON value does not have the shape of its type."""

    def __init__(self, problem: str, path: tuple[object, ...] = ()) -> None:
        super().__init__(f"{'.'.join(map(str, path)) or 'it'} {problem}")
        self.problem, self.path = problem, path


def decode(kind: type[Decoded], value: Any) -> Decoded:
    """Return the value as that type. A key that the type lacks is ignored, since a later release may have added it.

    A class takes over its own decoding by defining `from_json`.
    """
    return typing.cast(Decoded, decoder_for(typing.cast(Any, kind))(value))


def decode_fields(kind: type[Decoded], value: Any) -> Decoded:
    """Decode a dataclass field by field. This is the part of the work that a `from_json` does not want to repeat."""
    require_type(dict, value)
    arguments = {}
    for name, key, is_required, decoder in field_decoders(typing.cast(Any, kind)):
        if key in value:
            arguments[name] = decode_item(decoder, key, value[key])
        elif is_required:
            raise DecodeError("is missing", (key,))
    return kind(**arguments)


def encode(value: Any) -> Any:
    """Return what `json.dumps` takes. A class takes over its own encoding by defining `to_json`."""
    if hasattr(value, "to_json"):
        return value.to_json()
    if dataclasses.is_dataclass(value):
        return encode_fields(value)
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    return value


def encode_fields(value: Any) -> dict[str, Any]:
    encoded = {}
    for field in stored_fields(type(value)):
        item = getattr(value, field.name)
        if item or not field.metadata.get("omit_if_empty"):
            encoded[field.metadata.get("key", field.name)] = encode(item)
    return encoded


def stored_fields(kind: Any) -> list["dataclasses.Field[Any]"]:
    return [field for field in dataclasses.fields(kind) if not field.metadata.get("not_stored")]


def require_type(kind: type, value: Any) -> Any:
    # To Python, True is an int. To JSON, 1 is a float.
    if type(value) is kind or (kind is float and type(value) is int) or (kind is str and isinstance(value, str)):
        return value
    raise DecodeError(f"must be {JSON_NAMES.get(kind, 'an object')}, and is {value!r:.60}")


def decode_item(decoder: Decoder, key: object, value: Any) -> Any:
    try:
        return decoder(value)
    except DecodeError as error:
        raise DecodeError(error.problem, (key, *error.path)) from None


def decode_enum(kind: type[Enum], value: Any) -> Enum:
    try:
        return kind(value)
    except ValueError:
        names = ", ".join(member.value for member in kind)
        raise DecodeError(f"must be one of {names}, and is {value!r:.60}") from None


def decode_union(decoders: list[Decoder], is_optional: bool, value: Any) -> Any:
    if value is None and is_optional:
        return None
    for decoder in decoders[:-1]:
        try:
            return decoder(value)
        except DecodeError:
            continue
    return decoders[-1](value)


@functools.cache
def field_decoders(kind: Any) -> list[tuple[str, str, bool, Decoder]]:
    """Return each field's name, its JSON key, whether it is required, and its decoder."""
    hints = typing.get_type_hints(kind)
    return [
        (
            field.name,
            field.metadata.get("key", field.name),
            field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING,
            decoder_for(hints[field.name]),
        )
        for field in stored_fields(kind)
    ]


@functools.cache
def decoder_for(kind: Any) -> Decoder:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any:
        return lambda value: value
    if origin in (types.UnionType, typing.Union):
        decoders = [decoder_for(argument) for argument in arguments if argument is not type(None)]
        return functools.partial(decode_union, decoders, type(None) in arguments)
    if origin is list:
        item = decoder_for(arguments[0])
        return lambda value: [decode_item(item, *pair) for pair in enumerate(require_type(list, value))]
    if origin is dict:
        item = decoder_for(arguments[1])
        return lambda value: {key: decode_item(item, key, each) for key, each in require_type(dict, value).items()}
    if hasattr(kind, "from_json"):
        return typing.cast(Decoder, kind.from_json)
    if dataclasses.is_dataclass(kind):
        return functools.partial(decode_fields, typing.cast(Any, kind))
    if issubclass(kind, Enum):
        return functools.partial(decode_enum, kind)
    return functools.partial(require_type, kind)
