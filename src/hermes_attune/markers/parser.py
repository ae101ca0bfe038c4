"""Finding the markers in a message, and leaving template braces alone. Linear in its length."""

import ipaddress
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from .description import Placement, is_description, is_field
from .vocabulary import TEMPLATE_TALK, fold

MAX_QUERY_CHARS = 300
PAIRS_AT_EACH_END = 100
"""Of a message's pairs of braces, those in the middle of a pasted template are not judged."""
SENTENCE_REACH = 160
"""Characters of the sentence that are kept on each side of a marker."""

_FULL_WIDTH = str.maketrans("｛｝", "{}")
# One level of inner braces, for {{the {} syntax in Python}}. Triple braces are templates'.
_BRACES = re.compile(r"(?<!\{)\{\{(?!\{)((?:[^{}]|\{[^{}]{0,40}\}){0,600}+)\}\}(?!\})")
_PREFIX = re.compile(r"(ask|search) ?[:：](?!:) ?", re.IGNORECASE)
_PASTED = re.compile(
    r"""
      (?:(?P<ticks>`{3,}+) | ^[ \t]{0,8}(?P<tildes>~{3,}+))
      .*? (?:(?P=ticks) | (?P=tildes) | (?P<unclosed>\Z))
    | ``[^\n]{1,1000}?`` | (?<![A-Za-z])`[^`\n]{1,1000}+`
    | ^>[ ][^\n]*
    | \{%-?[ ]?(?:raw|verbatim|comment)[ ]?-?%\} .{0,1000}? \{%-?[ ]?end
    | <(?P<tag>nowiki|code|pre)> .{0,1000}? </(?P=tag)>
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# Words and a sentence's punctuation, with no indentation, key, operator or comment sign.
_PROSE = re.compile(r"(?![\w-]+:)\w[\w\s,.!?'’:，。、？！-]*")
_NAMED_FENCE = re.compile(r"(?<=\w )```(?=[,.?]? \w+ )")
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
    rejected: tuple[str, ...] = ()
    """Readings that the person has called wrong."""

    @property
    def identity(self) -> tuple[str, str]:
        return self.kind, self.query.casefold()


def find_markers(message: str) -> list[Marker]:
    """Each distinct marker, in order."""
    text = message.translate(_FULL_WIDTH)
    pairs = list(_BRACES.finditer(text))
    if not pairs:
        return []
    if len(pairs) > 2 * PAIRS_AT_EACH_END:
        pairs = pairs[:PAIRS_AT_EACH_END] + pairs[-PAIRS_AT_EACH_END:]
    setting = _setting_of(text, pairs)
    markers: dict[tuple[str, str], Marker] = {}
    for pair in _outside_pasted_text(text, pairs):
        if marker := _read(text, pair, setting):
            markers.setdefault(marker.identity, marker)
    return list(markers.values())


def _read(text: str, pair: re.Match[str], setting: Placement) -> Marker | None:
    before, after = _line_around(text, pair)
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
    placement = replace(setting, before=before, after=after, padded=pair[1].startswith(" "))
    if _is_address(query) or not (forced or is_description(query, placement)):
        return None
    return Marker(kind, query, _sentence_around(text, pair))


def _content(pair: re.Match[str]) -> str:
    return " ".join(pair[1].split()).strip(_INVISIBLE)


def _outside_pasted_text(text: str, pairs: list[re.Match[str]]) -> Iterator[re.Match[str]]:
    if text.count("```") == 1:
        text = _NAMED_FENCE.sub("   ", text)  # "type ``` to open a block" opens none
    blocks = list(_PASTED.finditer(text))
    edges = [edge for block in blocks for edge in block.span()]
    # A writer who forgets to close a fence goes on in prose below the code.
    is_unclosed = blocks and blocks[-1]["unclosed"] is not None
    prose_from = _after_two_lines(text, blocks[-1].start()) if is_unclosed else len(text)
    for pair in pairs:
        if bisect_right(edges, pair.start()) % 2 == 0 or (
            pair.start() >= prose_from and _is_in_a_sentence(*_line_around(text, pair))
        ):
            yield pair


def _is_in_a_sentence(before: str, after: str) -> bool:
    return bool((before + after).strip() and _PROSE.fullmatch(f"{before}x{after}"))


def _after_two_lines(text: str, start: int) -> int:
    """Past a fence's opening line and its first line of code."""
    for _ in range(2):
        start = text.find("\n", start) + 1 or len(text)
    return start


def _line_around(text: str, pair: re.Match[str]) -> tuple[str, str]:
    before = text[max(0, pair.start() - 80) : pair.start()].rpartition("\n")[2]
    return before, text[pair.end() : pair.end() + 40].partition("\n")[0]


def _setting_of(text: str, pairs: list[re.Match[str]]) -> Placement:
    """Whether the message names a template language, or holds braces that are plainly no marker."""
    contents = {_content(pair) for pair in pairs}
    others = [
        content
        for content in (contents if len(contents) > 1 else ())
        if content and not _PREFIX.match(content) and not _is_address(content)
        if not is_description(content, Placement())
    ]
    return Placement(
        about_templates=bool(others or TEMPLATE_TALK.search(fold(_BRACES.sub(" ", text)))),
        among_fields=any(map(is_field, others)),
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
