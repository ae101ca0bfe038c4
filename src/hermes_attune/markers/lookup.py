"""Resolving one marker, through the host's model or its web search."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import unescape

from ..core.host import Host
from ..text.safe import quote_safe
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
    failure: str = ""
    """Why there was no answer, in a few words that anyone in the chat may see."""
    cause: str = ""
    """The error behind a failure, for the journal."""


def can_look_up(marker: Marker, host: Host) -> bool:
    return (host.model if marker.kind == "ask" else host.search) is not None


def look_up(marker: Marker, host: Host, conversation: Sequence[str], timeout: float) -> list[str]:
    """Blocks, and raises what the host raises."""
    if marker.kind == "ask" and host.model:
        terms = read_terms(host.model(build_prompt(marker, conversation), timeout=timeout))
        return [term for term in terms if not _is_echo(term, marker.query)]
    hits = host.search(marker.query) if host.search else ()
    return [line for line in map(_describe_hit, hits[:10]) if line][:MAX_HITS]


def _is_echo(term: str, query: str) -> bool:
    """A description said back is no answer, though a short query may be the term already."""
    return len(query.split()) > 2 and term.casefold() == query.casefold()


def _describe_hit(hit: Mapping[str, str]) -> str:
    url = str(hit.get("url") or "").strip()
    title, snippet = _plain(hit.get("title"), 80), _plain(hit.get("description"), SNIPPET_CHARS)
    if not _WEB_ADDRESS.match(url) or not (title or snippet):
        return ""
    text = ": ".join(filter(None, (title, snippet)))
    return f'"{text}" (source: {quote_safe(url.split()[0], 150)})'


def _plain(text: object, limit: int) -> str:
    markup = str(text or "")[: limit * 8]
    return quote_safe(unescape(_HIGHLIGHT.sub("", markup)), limit).replace('"', "'")
