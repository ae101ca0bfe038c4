"""Users' regular expressions, refused if some message could make them run for long."""

import re
import time
from collections.abc import Iterable

from .fields import Invalid, KeyPath, text

MAX_PATTERN_CHARS = 300
WINDOW_CHARS = 400
"""A pattern sees this much of a message at a time."""
_OVERLAP_CHARS = 100
_PATIENCE_S = 0.05


def pattern(value: object, place: KeyPath) -> re.Pattern[str]:
    source = text(value, place).replace("’", "'")
    if len(source) > MAX_PATTERN_CHARS:
        raise Invalid(f"keep a pattern within {MAX_PATTERN_CHARS} characters")
    if "\b" in source:
        raise Invalid(r"put the pattern in single quotes; in double quotes \b is a backspace")
    try:
        compiled = re.compile(source, re.IGNORECASE)
    except (re.error, OverflowError, RecursionError) as error:
        raise Invalid(f"not a regular expression: {error}") from None
    if compiled.search(""):
        raise Invalid("it matches empty text, so would fire on anything; require a word")
    from .backtracking import may_run_long

    if may_run_long(source, WINDOW_CHARS):
        raise Invalid(
            "it can take catastrophically long; do not nest repeats, and bound gaps as in .{0,40}"
        )
    return compiled


def first_match(patterns: Iterable[re.Pattern[str]], words: str) -> str | None:
    """The text that the first matching pattern found. Curly apostrophes match straight ones."""
    words = words.replace("’", "'")
    for each in patterns:
        give_up_at = time.thread_time() + _PATIENCE_S
        for start in range(0, max(1, len(words) - _OVERLAP_CHARS), WINDOW_CHARS - _OVERLAP_CHARS):
            end = start + WINDOW_CHARS
            found = each.search(words, start, end)
            # To the pattern, a window's end looks like the end of the text or of a word.
            if found and (end >= len(words) or found.end() < end or _open_ended(found)):
                return found[0]
            if time.thread_time() > give_up_at:
                break
    return None


def _open_ended(found: re.Match[str]) -> bool:
    """Whether a match that reaches a window's end also holds in a text one character longer."""
    return bool(found.re.match(found.string, found.start(), found.endpos + 1)) and not any(
        anchor in found.re.pattern for anchor in ("$", r"\Z")
    )
