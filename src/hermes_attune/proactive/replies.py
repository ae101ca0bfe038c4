"""Short replies that end a task or answer an offer."""

import re
from typing import Literal

from .words import any_of, has

Outcome = Literal["accepted", "declined", "ignored"]

_OPENING_CHARS = 160


def outcome_of(words: str) -> Outcome:
    opening, lead_in = _opening(words), rf"\W*(?:{any_of('lead in')}\W+)*"
    no = rf"{any_of('bare no')}\s*(?:$|[^\w\s]|{any_of('then no')})|{any_of('declines')}"
    yes = rf"{any_of('bare yes')}\W*(?:$|{any_of('then yes')})|{any_of('short yes')}(?:\W|$)"
    enough = f"{any_of('forbids')} {any_of('offering')}"
    if re.match(f"{lead_in}(?:{no})", opening) or re.search(enough, opening):
        return "declined"
    return "accepted" if re.match(f"{lead_in}(?:{any_of('accepts')}|{yes})", opening) else "ignored"


def closes_a_task(words: str) -> bool:
    opening = _opening(words)
    return has(opening, "closes") and not has(opening, "goes on")


def _opening(words: str) -> str:
    return words[:_OPENING_CHARS].lower().replace("’", "'")
