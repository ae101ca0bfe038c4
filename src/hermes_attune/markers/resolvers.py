"""Resolving one marker. Each kind has a resolver: the host's model, or its web search."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import unescape
from typing import Protocol

from ..core.host import Model, Search
from ..text.safe import exact, quote_safe
from .answers import read_terms
from .parser import Marker
from .prompt import build_prompt

MAX_HITS = 2
SNIPPET_CHARS = 220

_HIGHLIGHT = re.compile(r"</?(?:b|strong|em|span|mark)\b[^<>]{0,80}>")
_WEB_ADDRESS = re.compile(r"(?i)https?://\S+")


@dataclass(frozen=True)
class Outcome:
    found: Sequence[str] = ()
    """Terms or search hits, already safe to quote."""
    paths: Sequence[str] = ()
    """Where each term is, if they are in the person's project."""
    failure: str = ""
    """Why there was no answer, in a few words that anyone in the chat may see."""
    cause: str = ""
    """The error behind a failure, for the journal."""


class Resolver(Protocol):
    def resolve(self, marker: Marker, timeout: float) -> Outcome:
        """Blocks, and raises what the host raises."""


@dataclass(frozen=True)
class TermResolver:
    model: Model
    conversation: Sequence[str] = ()

    def resolve(self, marker: Marker, timeout: float, hints: Sequence[str] = ()) -> Outcome:
        if marker.rejected:
            hints = [*hints, f"They have said that it is not {' or '.join(marker.rejected)}."]
        answer = self.model(build_prompt(marker, self.conversation, hints), timeout=timeout)
        # A description said back is no answer, though a short query may be the term already.
        echo = [marker.query] if len(marker.query.split()) > 2 else []
        unwanted = {each.casefold() for each in (*echo, *marker.rejected)}
        return Outcome([term for term in read_terms(answer) if term.casefold() not in unwanted])


@dataclass(frozen=True)
class SearchResolver:
    search: Search

    def resolve(self, marker: Marker, timeout: float) -> Outcome:
        hits = self.search(marker.query)[:10]
        return Outcome([line for line in map(_describe_hit, hits) if line][:MAX_HITS])


def _describe_hit(hit: Mapping[str, str]) -> str:
    url = str(hit.get("url") or "").strip()
    title, snippet = _plain(hit.get("title"), 80), _plain(hit.get("description"), SNIPPET_CHARS)
    if not _WEB_ADDRESS.match(url) or not (title or snippet):
        return ""
    text = ": ".join(filter(None, (title, snippet)))
    return f'"{text}" (source: {exact(url.split()[0], 150)})'


def _plain(text: object, limit: int) -> str:
    markup = str(text or "")[: limit * 8]
    return quote_safe(unescape(_HIGHLIGHT.sub("", markup)), limit).replace('"', "'")
