"""Whether a message calls for a search of earlier conversations, and for what."""

import re

from ..core.briefing import Contribution, Item, Priority
from ..core.speaker import LOCAL_SPEAKER
from ..core.turn import Turn
from ..formats.archive import Kept, open_archive
from ..services.context import TurnContext
from ..services.profile import Profile
from ..text.keywords import keywords
from .quotes import Quotes
from .ranking import ASKED, UNASKED, Query
from .reading import OutcomeOf, gist, says, subject

MAX_KEYWORDS = 12
_ERROR_NAME = re.compile(r"\b(?:[A-Z]{4,}|[45]\d\d)(?= error)|\b\w{9,40}(?:Error|Exception)")
_CLAUSE_END = re.compile(r"[.,!?;。，、！？]")


def contribute(context: TurnContext, outcome_of: OutcomeOf) -> Contribution | None:
    signals, waits, text = context.signals, context.settings.context_sources, context.words
    asked = "recall" in signals.topics or says("asks", text)
    troubled = signals.states or signals.pushback or "debugging" in signals.topics
    if not asked and (not troubled or "stop" in signals.pushback):
        return None
    kinds = (each for each in ("resume", "fix", "decision") if says(f"about {each}", text))
    kind = next(kinds, "") if asked else "unasked"
    words = _words(context, kind)[:MAX_KEYWORDS]
    path = context.state.profile.home / "state.db"
    if (not asked and len(words) < UNASKED.words) or not path.exists():
        return None
    if kind in ("decision", "resume") and words and _settled_here(context, words):
        return None
    limit_s = waits.asked_wait_s if asked else waits.unasked_wait_s
    # Once a conversation is under way, "where were we?" is more likely about this one.
    under_way = any(
        each.calls or subject(each.typed, without="courtesy") for each in context.transcript
    )
    about_last = kind == "resume" or (not kind and "recall" in signals.topics)
    kept = context.state.sessions.shared.part(Kept)
    with open_archive(path, context.turn, context.speaker, limit_s, kept) as archive:
        quotes, lines = Quotes(archive, context, outcome_of), []
        if words:
            lines = quotes.matching(Query(archive, words, ASKED if asked else UNASKED), kind)
            if kind == "fix" and not lines and (named := _ERROR_NAME.findall(text)):
                lines = quotes.matching(Query(archive, keywords(named[0]) or words, ASKED), kind)
        elif about_last and (not under_way or says("yesterday", text)):
            lines = quotes.latest(here_only=bool(kind))
    unsent = [line for line in lines if not context.transcript.notes.have(line)]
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
        return f"Local conversations to search: {len(archive.conversations())}."


def _settled_here(context: TurnContext, words: list[str]) -> bool:
    """This conversation has a later word on it than any other."""
    texts = (f"{each.typed[:400]}\n{each.reply[:200]}" for each in context.transcript)
    on_it = (text for text in texts if words[-1] in keywords(text))
    return any(says("revises", text) or says("settles", text) for text in on_it)


def _words(context: TurnContext, kind: str) -> list[str]:
    text, typed = context.words[:1_000], context.typed
    if kind == "resume":
        text = " ".join(each for each in _CLAUSE_END.split(text) if says("about resume", each))
        return [word for word in subject(text) if word not in keywords(context.turn.cwd[-40:])]
    if typed != context.words:
        text = gist(typed)
    elif kind != "unasked" and subject(question := text.rpartition("?")[0]):
        text = question  # what follows, such as "I want to order it", was not said back then
    if kind == "unasked":
        return keywords(text)
    # "That error" is the one in hand, if there is one.
    in_hand = [each.typed for each in context.transcript[-1:] if kind == "fix"]
    return subject(text) or subject("".join(in_hand)) or subject(text, without="frame")
