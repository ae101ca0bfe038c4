"""Wording that the built-in sources share."""

import re
from collections.abc import Sequence
from datetime import date

from .safe import in_quotes, quote_safe, without_secrets

# Not strftime's, whose names follow the process's locale.
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_UNITS = ((86_400, "day", 2), (3_600, "hour", 2), (60, "minute", 1))
_BARE_LINK = re.compile(r"\b((?:[\w-]+\.)+[a-z]{2,}/)\S*\?\S*=\S*", re.I)
_PASSCODE = re.compile(
    r"\b((?:pass(?:word|code|phrase|wort)?|pwd|pin|kenncode|contraseña|senha|пароль|secret|token)"
    r"(?: is)?)( ?[:=] ?(?=\S*[\d!@#$%^&*])| (?=\S*\d\S*\d\S*\d)|(?<= is) (?=\S*\d))[^\s,;]{4,}"
    r"|,,\*?\d{4,}#",
    re.I,
)


def without_passcodes(text: str) -> str:
    """Also what people type by hand: `PIN 4432`, a dial-in code, a link without its scheme."""
    return _PASSCODE.sub(r"\1\2…", _BARE_LINK.sub(r"\1…", without_secrets(text)))


def plain(value: object, limit: int = 60) -> str:
    """Outside text, made safe. Links lose their paths, where meeting passcodes and tokens sit."""
    text = "" if value is None else str(value)[: limit * 8 + 256]
    return quote_safe(without_passcodes(quote_safe(text, len(text))), limit)


def quoted(value: object, limit: int = 60) -> str:
    return in_quotes(plain(value, limit))


def count(amount: int, noun: str) -> str:
    return f"{amount} {noun}{'' if amount == 1 else 's'}"


def some(items: Sequence[str], most: int, total: int | None = None) -> str:
    """The first few, and how many more there are."""
    more = (len(items) if total is None else total) - len(items[:most])
    return ", ".join(items[:most]) + (f" and {more} more" if more > 0 else "")


def day(when: date) -> str:
    return f"{_WEEKDAYS[when.weekday()]} {when.day} {_MONTHS[when.month - 1]}"


def span(seconds: float, *, exact: bool = False) -> str:
    """Such as `90 minutes`, `14 hours` or `3 days`; if `exact`, `5 h 15 min` under two days."""
    hours, minutes = divmod(max(0, round(seconds / 60)), 60)
    if exact and hours < 48:
        return f"{hours} h {minutes} min".removeprefix("0 h ").removesuffix(" 0 min")
    size, unit = next(
        ((size, unit) for size, unit, least in _UNITS if seconds >= size * least), (1, "second")
    )
    return count(max(0, round(seconds / size)), unit)


def sentences(*parts: str | None) -> str | None:
    """The parts that say something, each with its full stop; None if there are none."""
    return " ".join(f"{part[0].upper()}{part[1:]}." for part in parts if part) or None
