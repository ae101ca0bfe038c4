"""Finding the markers in a message, and leaving template braces alone. Linear in its length."""

import ipaddress
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .description import Placement, is_description
from .vocabulary import TEMPLATE_TALK, fold

MAX_QUERY_CHARS = 300
SENTENCE_REACH = 160
"""Characters of the sentence that are kept on each side of a marker."""

_FULL_WIDTH = str.maketrans("｛｝", "{}")
# One level of inner braces, for {{the {} syntax in Python}}. Triple braces are templates'.
_BRACES = re.compile(r"(?<!\{)\{\{(?!\{)((?:[^{}]|\{[^{}]{0,40}\}){0,600}+)\}\}(?!\})")
_PREFIX = re.compile(r"(ask|search) ?[:：](?!:) ?", re.IGNORECASE)
_PASTED = re.compile(
    r"""
      (?P<ticks>`{3,}+) .*? (?:(?P=ticks)|\Z)
    | ^[ \t]{0,8}(?P<tildes>~{3,}+) .*? (?:(?P=tildes)|\Z)
    | ``[^\n]{1,1000}?`` | (?<![A-Za-z])`[^`\n]{1,1000}+`
    | ^>[ ][^\n]*
    | \{%-?[ ]?(?:raw|verbatim|comment)[ ]?-?%\} .{0,1000}? \{%-?[ ]?end
    | <(?P<tag>nowiki|code|pre)> .{0,1000}? </(?P=tag)>
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# `${{`, an escape, or the argument of a LaTeX command.
_CODE_BEFORE = re.compile(r"(?:[$\\@^]|\w_|\\[A-Za-z]+\*?(?:\[[^\]]*\]|\{[^{}]*\})*)\Z")
_ATTRIBUTE_BEFORE = re.compile(r"[\w\]]=\Z")
_URL = re.compile(
    r"""
      (?:[a-z][a-z0-9+.-]*://|//|www\.|mailto:|data:)\S*
    | (?:localhost|[\w.-]+\.(?:com|org|edu|gov|local|internal))(?::\d+)?(?:[/?]\S*)?
    | [\w.-]+\.(?!js/)[a-z]{2,}(?::\d+|(?::\d+)?/\S*)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？]|\n\s*\n")
_INVISIBLE = " \u200b\u200e\u200f\u2060\ufeff"


@dataclass(frozen=True)
class Marker:
    kind: Literal["ask", "search"]
    query: str
    sentence: str = ""
    """The words around the marker, with ___ in its place."""

    @property
    def identity(self) -> tuple[str, str]:
        return self.kind, self.query.casefold()


def find_markers(message: str) -> list[Marker]:
    """Each distinct marker, in order."""
    text = message.translate(_FULL_WIDTH)
    pairs = list(_BRACES.finditer(text))
    if not pairs:
        return []
    about_templates = _is_about_templates(text, pairs)
    markers: dict[tuple[str, str], Marker] = {}
    for pair in _outside_pasted_text(text, pairs):
        if marker := _read(text, pair, about_templates):
            markers.setdefault(marker.identity, marker)
    return list(markers.values())


def _read(text: str, pair: re.Match[str], about_templates: bool) -> Marker | None:
    before = text[max(0, pair.start() - 80) : pair.start()].rpartition("\n")[2]
    if _CODE_BEFORE.search(before):
        return None
    query = _content(pair)
    kind: Literal["ask", "search"] = "ask"
    if prefix := _PREFIX.match(query):
        kind = "search" if prefix[1].lower() == "search" else "ask"
        query = query[prefix.end() :]
    if not 0 < len(query.strip(_INVISIBLE + ".…")) <= len(query) <= MAX_QUERY_CHARS:
        return None
    # A prefix settles it, except in JSX: params={{search: term}}.
    forced = prefix and not _ATTRIBUTE_BEFORE.search(before)
    placement = Placement(before, about_templates, padded=pair[1].startswith(" "))
    if _is_address(query) or not (forced or is_description(query, placement)):
        return None
    return Marker(kind, query, _sentence_around(text, pair))


def _content(pair: re.Match[str]) -> str:
    return " ".join(pair[1].split()).strip(_INVISIBLE)


def _outside_pasted_text(text: str, pairs: list[re.Match[str]]) -> Iterator[re.Match[str]]:
    edges = [edge for block in _PASTED.finditer(text) for edge in block.span()]
    return (pair for pair in pairs if bisect_right(edges, pair.start()) % 2 == 0)


def _is_about_templates(text: str, pairs: list[re.Match[str]]) -> bool:
    """The message names a template language, or holds braces that are plainly no marker."""
    if TEMPLATE_TALK.search(fold(_BRACES.sub(" ", text))):
        return True
    contents = {_content(pair) for pair in pairs}
    return any(
        content and not _PREFIX.match(content) and not is_description(content, Placement())
        for content in contents
        if not _is_address(content)
    )


def _is_address(query: str) -> bool:
    query = query.strip("<>\"' ")
    if " " in query:
        return False
    if _URL.fullmatch(query):
        return True
    host = query.partition("/")[0]
    for candidate in (host, host.rpartition(":")[0]):
        try:
            ipaddress.ip_address(candidate.strip("[]"))
        except ValueError:
            continue
        return True
    return False


def _sentence_around(text: str, pair: re.Match[str]) -> str:
    before = _SENTENCE_END.split(text[max(0, pair.start() - SENTENCE_REACH) : pair.start()])
    after = _SENTENCE_END.split(text[pair.end() : pair.end() + SENTENCE_REACH])
    # A marker that opens its sentence usually leans on the one before.
    lead = before[-1] if len(before[-1].strip()) > 20 else ". ".join(before[-2:])
    return " ".join(f"{lead}___{after[0]}".split())
