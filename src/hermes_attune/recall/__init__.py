"""Dated quotes from a person's earlier conversations, when they refer back or a signal fires."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import islice

from ..core.briefing import Contribution, Item, Priority
from ..core.speaker import LOCAL_SPEAKER
from ..core.turn import Turn
from ..services.context import TurnContext
from ..services.profile import Profile
from ..services.zones import zone_for
from ..text.keywords import fold, keywords
from ..text.safe import in_quotes, quote_safe
from .archive import Archive, Past, open_archive
from .ranking import ASKED, PASSAGE_CHARS, UNASKED, Hit, Query, passage_at, spoken_text

MAX_QUOTES = 2
MAX_KEYWORDS = 12
RESERVED_CHARS = 760
"""Of the budget, for the rest of the note."""
SECOND_QUOTE_SHARE = 0.8
"""A second quote must match nearly as well as the first."""
_ERROR_LINE = re.compile(r"^.{0,80}?(?:error|exception|fatal|panic)\b.{0,160}", re.I | re.M)
_CODE_SPAN = re.compile(r"`([^`\n]{2,80})`")
_YESTERDAY = re.compile(r"yesterday|gestern|ayer|ontem|вчера|昨", re.IGNORECASE)
# Keys that people paste into a chat, known by their length and their mix of letters and digits.
_KEY = re.compile(r"(?<![\w/.-])(?=[\w-]*\d)(?=[\w-]*[A-Za-z]\d*[A-Za-z]\d)[A-Za-z0-9_-]{28,}")
_REFERS_BACK = re.compile(
    r"\b(?:what|which|where|how)\b[^.?!]{0,40}\b(?:(?:was|were) your (?:advice|tip|trick)"
    r"|did (?:you|we) (?:recommend|suggest|say|tell|give|pick|choose|decide|settle|agree)"
    r"|(?:you|we) (?:recommended|suggested|mentioned|gave me|told me|picked|chose))\b"
    r"|\byou (?:mentioned|explained|recommended|suggested|told me|gave me)\b.{0,80}\?"
    r"|\b(?:me (?:dijiste|recomendaste)|voce (?:disse|recomendou)|ты (?:советовал|говорил))"
    r"|\b(?:hast|hattest) du\b.{0,40}\b(?:empfohlen|gesagt|vorgeschlagen)"
)


def contribute(context: TurnContext) -> Contribution | None:
    signals, waits = context.signals, context.settings.context_sources
    ends = fold(f"{context.words[:200]}\n{context.words[200:][-200:]}")
    asked = "recall" in signals.topics or _REFERS_BACK.search(ends) is not None
    if not (asked or signals.states or "debugging" in signals.topics):
        return None
    words = (asked and _question_words(context)) or _words(context.words, context.typed)
    path = context.state.profile.home / "state.db"
    if (not asked and len(words) < UNASKED.words) or not path.exists():
        return None
    limit_s = waits.asked_wait_s if asked else waits.unasked_wait_s
    with open_archive(path, context.turn, context.speaker, limit_s) as archive:
        if words:
            quotes = _quotes(archive, Query(archive, words, ASKED if asked else UNASKED), context)
        else:
            quotes = _latest_conversation(archive, context)
        chosen = list(islice(quotes, MAX_QUOTES))
    unsent = [line for line in chosen if not context.transcript.notes.have(line)]
    names = ("source recall", "source recall, further text")
    ranks = (Priority.ASKED, Priority.BACKGROUND) if asked else (Priority.BACKGROUND, Priority.HINT)
    return Contribution(list(map(Item, names, unsent, ranks)))


def trial(profile: Profile) -> str:
    """Checks that the history can be searched, for `sources --try`."""
    path = profile.home / "state.db"
    if not path.exists():
        return "There are no conversations to search yet."
    with open_archive(path, Turn(""), LOCAL_SPEAKER, 10.0) as archive:
        archive.postings("attune")
        return f"Local conversations to search: {archive.conversations()}."


def _words(words: str, typed: str) -> Sequence[str]:
    """A pasted error is not the person's prose, but it is the best key to last time's fix."""
    pasted = []
    if typed != words:
        pasted = _ERROR_LINE.findall(typed[-4_000:])[-1:] + _CODE_SPAN.findall(typed)[:3]
    return keywords(" ".join([*pasted, words[:1_000]]))[:MAX_KEYWORDS]


def _question_words(context: TurnContext) -> Sequence[str]:
    """What follows the question, such as "I want to order it", was not said back then."""
    question = context.words[:1_000].rpartition("?")[0] if context.typed == context.words else ""
    return keywords(question)[:MAX_KEYWORDS]


def _quotes(archive: Archive, query: Query, context: TurnContext) -> Iterator[str]:
    quoted: list[Hit] = []
    used: set[int] = set()
    for hit in query.hits():
        if quoted and hit.score < SECOND_QUOTE_SHARE * quoted[0].score:
            return
        repeated = any(hit.passage == each.passage for each in quoted)
        unrelated = quoted and hit.shared.isdisjoint(quoted[0].shared)
        if repeated or unrelated or hit.message.id in used or _still_visible(hit.message, context):
            continue
        reply = archive.reply_to(hit.message) if hit.message.role == "user" else None
        if reply and reply.id in used:
            continue
        quoted.append(hit)
        used |= {hit.message.id, reply.id if reply else hit.message.id}
        answer = query.best_passage(spoken_text(reply))[1] if reply else ""
        yield _line(hit.message, hit.passage, answer, context)


def _latest_conversation(archive: Archive, context: TurnContext) -> Iterator[str]:
    """For "what did we talk about?", which names nothing to search for."""
    now = datetime.fromtimestamp(context.turn.now, _zone(context))
    if _YESTERDAY.search(context.words):
        now = now.replace(hour=0, minute=0, second=0)
    elif context.transcript:
        return  # it is more likely about this conversation
    opening = archive.latest_opening(now.timestamp())
    if opening and (text := spoken_text(opening)):
        reply = archive.reply_to(opening)
        answer = passage_at(spoken_text(reply), 0) if reply else ""
        yield _line(opening, passage_at(text, 0), answer, context)


def _still_visible(message: Past, context: TurnContext) -> bool:
    """A branch, and what compression keeps, are copies of earlier messages."""
    opening = spoken_text(message)[:200]
    if message.role == "user":
        return any(opening in exchange.text for exchange in context.transcript)
    return any(opening in said for exchange in context.transcript for said in exchange.said)


def _line(message: Past, passage: str, answer: str, context: TurnContext) -> str:
    date = datetime.fromtimestamp(message.at, _zone(context)).date()
    who = "the user" if message.role == "user" else "you"
    limit = min(PASSAGE_CHARS, max(80, (context.settings.budget_chars - RESERVED_CHARS) // 2))
    line = f"recall (data, from a conversation on {date}): {who} wrote {_quote(passage, limit)}"
    return f"{line}; you answered {_quote(answer, limit)}" if answer else line


def _zone(context: TurnContext) -> tzinfo:
    return zone_for(context.state.profile, context.speaker)


def _quote(text: str, limit: int) -> str:
    return in_quotes(quote_safe(_KEY.sub("…", text), limit))
