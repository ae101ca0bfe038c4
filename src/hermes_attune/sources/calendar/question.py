"""What a message asks of the calendar: which days, or which events."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache, partial

from ...text.keywords import fold, keywords
from ..days import DAYS, Span, looks_back, named_days
from ..mentions import EVERYDAY, asks_weather, ends, is_other_request

MAX_TERMS = 8
BRIEF_CHARS = 160
_CUES = ("when or where", "their own", "any event", "no title")


@dataclass(frozen=True)
class Question:
    agenda: bool = False
    """It asks what is in the calendar, so it is answered even if no title matches."""
    days: tuple[Span, ...] = ()
    past: bool = False
    """What is already over today is wanted too."""
    subject: tuple[str, ...] = ()
    """The terms of "where is the dentist?"."""
    personal: bool = False
    """It is about the person's own plans, so one shared term is a match."""
    only: str = ""
    """`next`, `deadline`, or nothing."""

    def __bool__(self) -> bool:
        return self.agenda or bool(self.subject)


@lru_cache(maxsize=32)
def read(thread: tuple[str, ...], now: datetime, fired: bool = False) -> Question:
    """Of the last of these messages. `fired` says that the detector found the topic."""
    text = ends(thread[-1])
    before = read(thread[:-1], now) if thread[1:] else Question()
    has = partial(EVERYDAY.search, text=text)
    agenda, about, event = has("agenda"), has("when or where"), has("event")
    timely = (
        before or has("during") or DAYS.search("any day", text) or DAYS.search("any date", text)
    )
    if not (agenda or about or event or timely or fired) or is_other_request(text):
        return Question()
    days, past = named_days(text, now, before.days), looks_back(text)
    subject = _subject(text) if len(text) <= BRIEF_CHARS else ()
    weather, general, personal = asks_weather(text), has("in general"), has("their own")
    unnamed = has("any event") and not event and (about or days) and (personal or not subject)
    planning = (days and has("plans")) or unnamed or (fired and not (event or subject[1:]))
    if agenda or (planning and not (weather or general)):
        only = next((kind for kind, _ in EVERYDAY.kinds("only", text)), "")
        return Question(True, days, past, subject if about or event else (), True, only)
    if weather:  # "will it rain during yoga?"
        return Question(subject=subject, personal=True) if event or has("during") else Question()
    if before and not (event or general or subject[bool(days) :]):  # "and Friday?", "where is it?"
        return replace(before, days=days, past=past) if days else before
    dated = event and (before or has("whether") or (days and not subject[2:]))
    if subject and not general and (about or dated):
        return Question(False, days, past, subject, bool(personal or before))
    return Question()


@lru_cache(maxsize=4_096)
def terms(text: str) -> tuple[str, ...]:
    """The kinds of event that it names, such as `#dentist` in any language, and its other words."""
    text = fold(text)
    kinds = [f"#{kind}" for kind, _ in EVERYDAY.kinds("event", text)]
    return tuple(dict.fromkeys([*kinds, *keywords(EVERYDAY.without("event", text))]))


def _subject(text: str) -> tuple[str, ...]:
    kinds = [term for term in terms(text) if term[0] == "#"]
    for name in ("event", *_CUES):
        text = EVERYDAY.without(name, text)
    return (*kinds, *keywords(DAYS.without("any date", DAYS.without("any day", text))))[:MAX_TERMS]
