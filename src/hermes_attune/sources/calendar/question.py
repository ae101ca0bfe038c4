"""What a message asks of the calendar: which days, or which events."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache, partial

from ...text.keywords import fold
from ..days import Span, looks_back, named_days
from ..mentions import EVERYDAY, ends, is_other_request, other_words, stems
from ..needs import BRIEF_CHARS, needs

MAX_TERMS = 8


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
    has, need = partial(EVERYDAY.search, text=text), needs(text)
    brief = len(text) <= BRIEF_CHARS
    if not (need.possible or before or fired or (brief and has("when or where"))):
        return Question()
    days, past = named_days(text, now, before.days), looks_back(text)
    about, event, rest = has("when or where"), has("event"), other_words(text)
    subject = (*(term for term in terms(text) if term[0] == "#"), *rest)[:MAX_TERMS]
    unwanted = is_other_request(text) or has("in general")
    anew = event or unwanted or need.weather or (need.calendar and has("agenda"))
    if before and not anew and len(rest) <= bool(days):  # "and Friday?", "where is it?"
        wider = before.agenda or bool(before.days and has("afterwards"))
        return replace(before, agenda=wider, days=days or before.days, past=past or before.past)
    if need.calendar and subject and not need.listing and (event or not days):
        return Question(False, days, past, subject, personal=True)
    if need.calendar or (fired and len(rest) <= 1 and not (event or need.weather or unwanted)):
        only = next((kind for kind, _ in EVERYDAY.kinds("only", text)), "")
        return Question(True, days, past, subject if about or event else (), True, only)
    if need.weather:  # "will it rain during yoga?"
        return Question(subject=subject, personal=True) if event or has("during") else Question()
    if unwanted or not brief:
        return Question()
    # The model knows the common kinds of event, but not this person's other titles.
    if (event and before) or (about and not event):
        return Question(False, days, past, subject, bool(before or has("their own")))
    return Question()


@lru_cache(maxsize=4_096)
def terms(text: str) -> tuple[str, ...]:
    """The kinds of event that it names, such as `#dentist` in any language, and its other words."""
    text = fold(text)
    kinds = [f"#{kind}" for kind, _ in EVERYDAY.kinds("event", text)]
    return tuple(dict.fromkeys([*kinds, *stems(EVERYDAY.without("event", text))]))
