"""The base of every YAML section, and the kinds of value that sections hold."""

import hashlib
import os
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, Union, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PlainSerializer,
    PlainValidator,
    Tag,
    model_validator,
)

from pricebench.errors import suggest
from pricebench.located import as_number, lookup, place_of, spelling

MAX_MAGNITUDE = 1e15
MAX_LABEL_LENGTH = 200
MAX_INPUT_BYTES = 2**30

T = TypeVar("T")


class Problem(ValueError):
    """What is wrong and what to do about it, with the keys that lead to it from this section."""

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys = keys


class Settings(BaseModel):
    """A frozen section that forgives letter case in keys, and nothing else."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, typed: Any) -> Any:
        if not isinstance(typed, dict):
            return typed
        matched = {}
        for key, value in typed.items():
            name = spelling(key) if spelling(key) in cls.model_fields else key
            if name in matched:
                raise Problem(f"'{name}' is given twice. Keep one.", key)
            if name not in cls.model_fields and cls.model_config["extra"] == "forbid":
                raise Problem(f"unknown key. {_remedy_for_key(key, cls)}", key)
            matched[name] = value
        return matched


def _remedy_for_key(key: str, section: type[Settings]) -> str:
    """Inside braces, `scale: 0,25` and `scale:0.25` both read as keys."""
    if key.isdigit():
        return "Write numbers with a point and no commas, like 0.25."
    if ":" in key:
        return "Put a space after the ':'."
    for name, inner in section.model_fields.items():
        if spelling(key) in getattr(inner.annotation, "model_fields", ()):
            return f"It belongs under '{name}', as '{name}.{spelling(key)}'."
    return suggest(spelling(key), section.model_fields)


def _number(typed: object) -> float | int:
    value = as_number(typed) if isinstance(typed, str) else typed
    if isinstance(value, bool) or not isinstance(value, Real):
        raise Problem(
            f"expected a number, not {_shown(typed)}. Write it like 20000, 0.5 or 1e-3, "
            "with no commas or units."
        )
    if not abs(value) <= MAX_MAGNITUDE:  # type: ignore[operator]
        raise Problem(f"{_shown(typed)} is not a number within ±{MAX_MAGNITUDE:.0e}.")
    return value  # type: ignore[return-value]


def _whole(typed: object) -> int:
    value = _number(typed)
    if value != int(value):
        raise Problem(f"expected a whole number, not {_shown(typed)}.")
    return int(value)


def _label(typed: object) -> str:
    if not isinstance(typed, str | int) or not 0 < len(str(typed).strip()) <= MAX_LABEL_LENGTH:
        raise Problem(f"expected a label of 1 to {MAX_LABEL_LENGTH} characters; quotes may help.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in str(typed)):
        raise Problem("a label cannot hold line breaks or control characters. Remove them.")
    return str(typed)


def _shown(typed: object) -> str:
    if isinstance(typed, list | dict):
        return "a list" if isinstance(typed, list) else "a mapping"
    return "an empty value" if typed is None else repr(str(typed)[:40])


def _word(typed: object) -> object:
    return spelling(typed).replace("_", "-") if isinstance(typed, str) else typed


Number = Annotated[float, BeforeValidator(_number)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(_number)]
NonNegative = Annotated[float, Field(ge=0), BeforeValidator(_number)]
Whole = Annotated[int, Field(ge=0), BeforeValidator(_whole)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_whole)]
Label = Annotated[str, BeforeValidator(_label)]
Word = Annotated[T, BeforeValidator(_word)]
Many = Annotated[list[T], Field(min_length=1, fail_fast=True)]


def _list_or_single(typed: object) -> str:
    return "list" if isinstance(typed, list | tuple) else "single"


OneOrMany = Annotated[
    Annotated[T, Tag("single")] | Annotated[Many[T], Tag("list")], Discriminator(_list_or_single)
]


def type_name(section: type[Settings]) -> str:
    """The `type:` that selects this section; "other" for one that takes any."""
    return next(iter(get_args(section.model_fields["type"].annotation)), "other")


def members(annotation: Any) -> tuple[type[Settings], ...]:
    """The sections that a `by_type` annotation chooses from."""
    return tuple(get_args(tagged)[0] for tagged in get_args(get_args(annotation)[0]))


def by_type(sections: Any, other: Callable[[str], bool] = lambda name: False) -> Any:
    """An annotation that picks a member of the union `sections` by its `type:` key.

    A bare name stands for `{type: name}`. Names that satisfy `other` select the section whose
    type is free text.
    """
    choices = get_args(sections)
    names = tuple(name for name in map(type_name, choices) if name != "other")

    def spell_out(typed: object) -> object:
        if isinstance(typed, Settings):
            return typed
        section = typed if isinstance(typed, dict) else {"type": typed}
        name = lookup(section, "type")
        if not isinstance(name, str):
            meant = next((key for key in section if key in names), None)
            remedy = f"Write 'type: {meant}' beside its settings." if meant else suggest("", names)
            raise Problem(f"needs a 'type'. {remedy}")
        if name.endswith(".py") and other(f"{name}:Class"):
            raise Problem(f"names a file. Add its class, as in {_shown(f'{name}:Class')}.", "type")
        name = name if other(name) else str(_word(name))
        if name not in names and not other(name):
            raise Problem(f"unknown type {_shown(name)}. {suggest(name, names)}", "type")
        return {"type": name} | {k: v for k, v in section.items() if spelling(k) != "type"}

    def tag(section: Any) -> str:
        name = section["type"] if isinstance(section, dict) else section.type
        return name if name in names else "other"

    union: Any = Union  # built at run time, which type checkers cannot follow
    literal: Any = Literal
    tagged = union[tuple(Annotated[member, Tag(type_name(member))] for member in choices)]
    return Annotated[
        tagged,
        Discriminator(tag),
        BeforeValidator(spell_out, json_schema_input_type=union[(literal[names], *choices)]),
    ]


def named_file(typed: str | Path) -> Path:
    """The file that a setting names."""
    path = place_of(typed).folder / typed
    if not os.path.isfile(path):  # noqa: PTH113  (pathlib raises on names that cannot exist)
        raise Problem(f"there is no file {path!s:.300}. Paths start from the file that names them.")
    return path


@dataclass(frozen=True)
class FileContent:
    """A file that an experiment names. It travels whole, so workers need no shared disk."""

    typed: str
    path: Path
    content: bytes = field(repr=False)

    @classmethod
    def read(cls, typed: object) -> "FileContent":
        if not isinstance(typed, str | Path):
            raise Problem(f"expected the path of a file, not {_shown(typed)}.")
        path = named_file(typed)
        if path.stat().st_size > MAX_INPUT_BYTES:
            raise Problem(f"{path} is larger than {MAX_INPUT_BYTES >> 20} MiB. Use a sample of it.")
        return cls(str(typed), path, _fingerprinted(path.read_bytes())[0])

    def identity(self) -> dict[str, str]:
        """What results record of the file, so that a change to it is noticed."""
        return {"file": self.path.name, "sha256": _fingerprinted(self.content)[1]}


@lru_cache(maxsize=8)
def _fingerprinted(content: bytes) -> tuple[bytes, str]:
    """One copy of the content however many sweep points read it, and its hash."""
    return content, hashlib.sha256(content).hexdigest()


InputFile = Annotated[
    FileContent,
    PlainValidator(FileContent.read, json_schema_input_type=str),
    PlainSerializer(FileContent.identity),
]


def require_length(values: object, length: int, per: str, *keys: str | int) -> None:
    """Refuse a list of another length. A single value stands for all, and passes."""
    if isinstance(values, list) and len(values) != length:
        raise Problem(f"has {len(values)} entries. Give {length}, one per {per}.", *keys)
