"""The words by which descriptions are told from placeholders: words/descriptions.txt.

A language that is missing here is still judged, by length and syntax alone.
"""

import re
import unicodedata
from functools import cache
from pathlib import Path

_ACCENTS = re.compile("[\u0300-\u036f]")


def fold(text: str) -> str:
    """Lower case, without the accents that people leave off."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text.lower()))
    return unicodedata.normalize("NFC", bare)


@cache
def word_lists(file: str) -> dict[str, str]:
    """The text under each `[name]` of a file in words/."""
    text = (Path(__file__).parent / "words" / f"{file}.txt").read_text(encoding="utf-8")
    parts = re.split(r"(?m)^\[(\w+)\]$", re.sub(r"(?m)^# .*", "", fold(text)))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def _words(name: str) -> frozenset[str]:
    return frozenset(word_lists("descriptions")[name].split())


def _any(name: str) -> str:
    """A pattern for any of the words, in which `_` stands for a space."""
    return f"(?:{'|'.join(word_lists('descriptions')[name].split()).replace('_', ' ')})"


OPENERS = _words("openers")
"""Articles and demonstratives."""

RELATIVES = _words("relatives")
"""English words that are as much at home in a wordy placeholder as in a description."""

GROPING = RELATIVES | _words("groping")
"""Vague nouns, relative pronouns and question words."""

GROPING_PARTS = re.compile(_any("groping_parts"))

LINKING = _words("linking")
LINKING_PARTS = re.compile(_any("linking_parts"))

LOWER_IN_TITLES = _words("lower_in_titles")
KEYWORDS = _words("keywords")
HELPERS = _words("helpers")
"""Words that open a call in the template languages that need no brackets for one."""

ENGLISH_FIELDS = _words("english_fields")
OTHER_FIELDS = _words("other_fields")
FIELD_PARTS = re.compile(f"{_any('field_parts')}$|^{_any('field_openings')}")

INSTRUCTION = re.compile(
    rf"^(?:please )?{_any('instruction_openings')}\b|\b{_any('instruction_endings')}\W*$"
    f"|{_any('instruction_parts')}"
)
"""A placeholder that tells its reader what to put there."""

REQUEST = re.compile(r"(?:\b" + _any("request") + r"(?: an?| the)? |用|一下|换成|配置)\Z")
"""Words before the braces that ask for the thing in them."""
ADOPTION = re.compile(r"(?:\b" + _any("adoption") + r"(?: an?| the)? |[装裝](?:一下)?)\Z")
"""Requests that nobody makes of a form's field."""

MENTION_BEFORE = re.compile(r"\b" + _any("mention_before") + r":? (?:[\"“][^\"”]*|')?\Z")
MENTION_AFTER = re.compile(r"\W{0,2}" + _any("mention_after") + r"\b")
"""Words around the braces that speak of the braces themselves."""

WIKI_NOTICE = re.compile(rf"\b{_any('notice_endings')}$|^{_any('notice_openings')}")
SALUTATION = re.compile(rf"(?:\b{_any('salutation')}|{_any('salutation_parts')})[ ,]{{0,2}}\Z")
TEMPLATE_TALK = re.compile(
    r"\b" + _any("template_talk") + "|" + _any("template_talk_parts") + r"|\{%"
)
