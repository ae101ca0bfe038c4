"""Parsers for settings. A wrong value is reported and replaced by its default, nothing more."""

import dataclasses
import difflib
import json
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ..text.rows import normal_key as normal_key
from ..text.safe import without_secrets

T = TypeVar("T")
_TRUE = frozenset({"true", "yes", "on", "1"})
_FALSE = frozenset({"false", "no", "off", "0"})
_SECRET_KEYS = ("password", "token", "secret")


class Invalid(ValueError):
    """Raised by a parser. The message is the fix."""


@dataclass(frozen=True)
class Problem:
    key: str
    value: str
    fix: str

    def __str__(self) -> str:
        return f"{self.key} = {self.value}: {self.fix}" if self.value else f"{self.key}: {self.fix}"


@dataclass(frozen=True)
class KeyPath:
    """Where a value stands in the settings, and the list that collects the problems."""

    key: str = ""
    problems: list[Problem] = field(default_factory=list)
    written: set[str] = field(default_factory=set)

    def child(self, name: object) -> "KeyPath":
        return KeyPath(f"{self.key}.{name}" if self.key else str(name), self.problems, self.written)

    def reject(self, value: object, fix: str) -> None:
        secret = any(word in self.key.rpartition(".")[2].lower() for word in _SECRET_KEYS)
        shown = "…" if secret else without_secrets(repr(value)[:120])
        self.problems.append(Problem(self.key, shown, fix))

    def attempt(self, parse: "Parser[T]", value: object) -> T | None:
        try:
            parsed = parse(value, self)
        except Invalid as error:
            self.reject(value, str(error))
            return None
        self.written.add(self.key)
        return parsed


Parser = Callable[[object, KeyPath], T]


def setting(default: T, parse: Parser[T], *, if_wrong: T | None = None) -> T:
    """Declare a field of a settings dataclass. The default is shared, so must not be changed.

    `if_wrong` stands in for a wrong value or a misspelt key, where the default would do harm.
    """
    return field(default_factory=lambda: default, metadata={"parse": parse, "if_wrong": if_wrong})


def section(cls: type[T], *, switch: bool = False) -> Parser[T]:
    """Parse a mapping into a dataclass of `setting` fields.

    True or false alone sets its `enabled` field. With `switch`, a mapping of options means on.
    """
    fields = dataclasses.fields(cls)  # type: ignore[arg-type]
    parsers = {each.name: each.metadata["parse"] for each in fields if "parse" in each.metadata}
    if_wrong = {each.name: each.metadata.get("if_wrong") for each in fields}

    def parse(value: object, place: KeyPath) -> T:
        value = from_json(value)
        if "enabled" in parsers and not isinstance(value, Mapping):
            value = {"enabled": boolean(value, place)}
        if not isinstance(value, Mapping):
            raise Invalid(f"use a mapping with any of: {', '.join(parsers)}")
        chosen: dict[str, Any] = {"enabled": True} if switch else {}
        for written, raw in value.items():
            name = normal_key(written)
            if name not in parsers:
                place.child(written).reject(raw, f"no such setting; {suggest(name, parsers)}")
                name = next(iter(difflib.get_close_matches(name, parsers, n=1)), "")
            elif raw is None:
                continue
            elif (parsed := place.child(name).attempt(parsers[name], raw)) is not None:
                chosen[name] = parsed
                continue
            if switch and name in ("enabled", "owner", "private"):
                # A mistyped switch or owner must not open a private source to anyone.
                return cls(enabled=False)  # type: ignore[call-arg]
            if if_wrong.get(name) is not None:
                chosen.setdefault(name, if_wrong[name])
        return cls(**chosen)

    return parse


def boolean(value: object, place: KeyPath) -> bool:
    switch = as_switch(value)
    if switch is None:
        raise Invalid("use true or false")
    return switch


def as_switch(value: object) -> bool | None:
    word = str(value).strip().lower()
    return word in _TRUE if word in _TRUE | _FALSE else None


def text(value: object, place: KeyPath) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise Invalid("use text, in quotes if it reads like true, false or a list")
    return str(value).strip()


def label(value: object, place: KeyPath) -> str:
    return normal_key(text(value, place))


def number(lowest: float, highest: float) -> Parser[float]:
    def parse(value: object, place: KeyPath) -> float:
        try:
            parsed = float(str(value))
        except ValueError:
            parsed = math.nan
        if not lowest <= parsed <= highest:
            raise Invalid(f"use a number from {lowest:g} to {highest:g}")
        return parsed

    return parse


def integer(lowest: int, highest: int) -> Parser[int]:
    def parse(value: object, place: KeyPath) -> int:
        try:
            parsed = number(lowest, highest)(value, place)
        except Invalid:
            parsed = math.nan
        if not parsed.is_integer():
            raise Invalid(f"use a whole number from {lowest} to {highest}")
        return int(parsed)

    return parse


def choice(*options: str) -> Parser[str]:
    def parse(value: object, place: KeyPath) -> str:
        word = "off" if value is False else normal_key(value)  # YAML reads `off` as false
        if word not in options:
            raise Invalid(f"use one of: {', '.join(options)}")
        return word

    return parse


def list_of(parse_item: Parser[T], *, commas: bool = True) -> Parser[tuple[T, ...]]:
    """Also takes what `hermes config set` stores: a list as a string, or a mapping by index.

    With `commas`, a plain string is split at them; without, it is one item.
    """

    def parse(value: object, place: KeyPath) -> tuple[T, ...]:
        items = _as_list(value, commas)
        parsed = (
            place.child(index).attempt(parse_item, item)
            for index, item in enumerate(items)
            if item not in (None, "")
        )
        return tuple(item for item in parsed if item is not None)

    return parse


def mapping_of(parse_value: Parser[T]) -> Parser[Mapping[str, T]]:
    def parse(value: object, place: KeyPath) -> Mapping[str, T]:
        value = from_json(value)
        if not isinstance(value, Mapping):
            raise Invalid("use a mapping of names to values")
        parsed = {
            normal_key(name): place.child(name).attempt(parse_value, raw)
            for name, raw in value.items()
        }
        return {name: each for name, each in parsed.items() if each is not None}

    return parse


def person(value: object, place: KeyPath) -> str:
    """`local`, or `platform:id`."""
    platform, _, sender = (part.strip() for part in text(value, place).partition(":"))
    if platform.lower() == "local" and not sender:
        return "local"
    if not platform or not sender or platform.isdigit():
        raise Invalid('use "platform:id", such as "telegram:123"; /attune in a chat shows yours')
    return f"{platform.lower()}:{sender}"


def suggest(name: str, known: Collection[str]) -> str:
    if close := difflib.get_close_matches(name, list(known), n=1):
        return f"did you mean {close[0]}?"
    return f"use one of: {', '.join(known)}"


def from_json(value: object) -> object:
    """Read a list or mapping that was stored as a string. Anything else comes back as it is."""
    if not isinstance(value, str) or value.strip()[:1] + value.strip()[-1:] not in ("[]", "{}"):
        return value
    try:
        return json.loads(value)
    except ValueError:
        from ..text import yaml

        try:
            return yaml.load(value)
        except yaml.ERRORS:
            return value


def _as_list(value: object, commas: bool) -> list[object]:
    value = from_json(value)
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        if all(str(key).isdecimal() for key in value):
            return [value[key] for key in sorted(value, key=int)]
        return [value]
    if isinstance(value, str) and commas:
        return [part.strip() for part in value.replace(";", ",").split(",")]
    return [] if value is False else [value]
