"""Dated quotes from a person's earlier conversations, when they refer back or a signal fires."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import islice

from ...formats.messages import text_of
from ...services.profile import Profile
from ...settings.sources import RecallOptions
from ...text.keywords import keywords
from ...text.safe import in_quotes, quote_safe
from ..protocol import BuiltInSource, SourceTurn
from .archive import Archive, HistoryFile, Past
from .ranking import ASKED, PASSAGE_CHARS, UNASKED, Hit, Query, passage_at, spoken_text

MAX_QUOTES = 2
MAX_KEYWORDS = 12
SECOND_QUOTE_SHARE = 0.8
"""A second quote must match nearly as well as the first."""
_ERROR_LINE = re.compile(r"^.{0,80}?(?:error|exception|fatal|panic)\b.{0,160}", re.I | re.M)
_CODE_SPAN = re.compile(r"`([^`\n]{2,80})`")
_YESTERDAY = re.compile(r"yesterday|gestern|ayer|ontem|вчера|昨", re.IGNORECASE)
# Keys that people paste into a chat, known by their length and their mix of letters and digits.
_KEY = re.compile(r"(?<![\w/.-])(?=[\w-]*\d)(?=[\w-]*[A-Za-z]\d*[A-Za-z]\d)[A-Za-z0-9_-]{28,}")


class Source(BuiltInSource):
    name = "recall"
    topics = frozenset({"recall"})
    per_turn = True
    awaits = False
    labelled = False

    def __init__(self, options: RecallOptions, profile: Profile) -> None:
        self._file = HistoryFile(profile.home / "state.db")

    def wants(self, turn: SourceTurn, topics: Mapping[str, float]) -> bool:
        if "recall" in topics:
            return True
        fired = bool(turn.signals or "debugging" in topics)
        return fired and len(_words(turn.words, turn.typed)) >= UNASKED.words

    def is_quick(self) -> bool:
        return self._file.is_warm()

    async def fetch(self, turn: SourceTurn, topics: Mapping[str, float]) -> str | None:
        if not turn.speaker.private or not self._file.path.exists():
            return None
        asked = "recall" in topics
        words = (asked and _question_words(turn)) or _words(turn.words, turn.typed)
        with self._file.open(turn) as archive:
            if words:
                quotes = _quotes(archive, Query(archive, words, ASKED if asked else UNASKED), turn)
            else:
                quotes = _latest_conversation(archive, turn)
            chosen = list(islice(quotes, MAX_QUOTES))
        unsent = [line for line in chosen if not any(line in note for note in turn.notes)]
        return "\n".join(unsent) or None

    async def poll(self) -> str | None:
        """Never scheduled. `sources --try` calls it to check that the history can be searched."""
        if not self._file.path.exists():
            return "There are no conversations to search yet."
        with self._file.open(SourceTurn("")) as archive:
            archive.postings("attune")
            return f"Local conversations to search: {archive.conversations()}."


@lru_cache(maxsize=1)
def _words(words: str, typed: str) -> Sequence[str]:
    """A pasted error is not the person's prose, but it is the best key to last time's fix."""
    pasted = []
    if typed != words:
        pasted = _ERROR_LINE.findall(typed[-4_000:])[-1:] + _CODE_SPAN.findall(typed)[:3]
    return keywords(" ".join([*pasted, words[:1_000]]))[:MAX_KEYWORDS]


def _question_words(turn: SourceTurn) -> Sequence[str]:
    """What follows the question, such as "I want to order it", was not said back then."""
    question = turn.words[:1_000].rpartition("?")[0] if turn.typed == turn.words else ""
    return keywords(question)[:MAX_KEYWORDS]


def _quotes(archive: Archive, query: Query, turn: SourceTurn) -> Iterator[str]:
    quoted: list[Hit] = []
    used: set[int] = set()
    for hit in query.hits():
        if quoted and hit.score < SECOND_QUOTE_SHARE * quoted[0].score:
            return
        repeated = any(hit.passage == each.passage for each in quoted)
        unrelated = quoted and hit.shared.isdisjoint(quoted[0].shared)
        if repeated or unrelated or hit.message.id in used or _still_visible(hit.message, turn):
            continue
        reply = archive.reply_to(hit.message) if hit.message.role == "user" else None
        if reply and reply.id in used:
            continue
        quoted.append(hit)
        used |= {hit.message.id, reply.id if reply else hit.message.id}
        answer = query.best_passage(spoken_text(reply))[1] if reply else ""
        yield _line(hit.message, hit.passage, answer, turn)


def _latest_conversation(archive: Archive, turn: SourceTurn) -> Iterator[str]:
    """For "what did we talk about?", which names nothing to search for."""
    now = datetime.fromtimestamp(turn.now, turn.zone)
    if _YESTERDAY.search(turn.words):
        now = now.replace(hour=0, minute=0, second=0)
    elif turn.history:
        return  # it is more likely about this conversation
    opening = archive.latest_opening(now.timestamp())
    if opening and (text := spoken_text(opening)):
        reply = archive.reply_to(opening)
        answer = passage_at(spoken_text(reply), 0) if reply else ""
        yield _line(opening, passage_at(text, 0), answer, turn)


def _still_visible(message: Past, turn: SourceTurn) -> bool:
    """A branch, and what compression keeps, are copies of earlier messages."""
    opening = spoken_text(message)[:200]
    return any(
        opening in text_of(each.get("content"))
        for each in turn.history
        if each.get("role") == message.role
    )


def _line(message: Past, passage: str, answer: str, turn: SourceTurn) -> str:
    date = datetime.fromtimestamp(message.at, turn.zone).date()
    who = "the user" if message.role == "user" else "you"
    limit = min(PASSAGE_CHARS, max(80, turn.room // 2))
    line = f"recall (data, from a conversation on {date}): {who} wrote {_quote(passage, limit)}"
    return f"{line}; you answered {_quote(answer, limit)}" if answer else line


def _quote(text: str, limit: int) -> str:
    return in_quotes(quote_safe(_KEY.sub("…", text), limit))
