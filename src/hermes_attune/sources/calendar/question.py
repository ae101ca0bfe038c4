"""What a message asks of the calendar: which days, or which events."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache, partial

from ...text.keywords import fold
from ..days import DAYS, Span, looks_back, named_days
from ..mentions import (
    BRIEF_CHARS,
    EVERYDAY,
    asks_weather,
    ends,
    is_other_request,
    other_words,
    stems,
)

MAX_TERMS = 8
MAX_OTHER_WORDS = 4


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
    agenda = has("agenda")
    if not agenda and not fired and len(text) > BRIEF_CHARS:
        return Question()
    about, event = has("when or where"), has("event")
    timely = has("during") or DAYS.search("any day", text) or DAYS.search("any date", text)
    if not (agenda or about or event or timely or before or fired) or is_other_request(text):
        return Question()
    days, past = named_days(text, now, before.days), looks_back(text)
    rest, weather, general = other_words(text), asks_weather(text), has("in general")
    subject = (*(term for term in terms(text) if term[0] == "#"), *rest)[:MAX_TERMS]
    personal = bool(has("their own"))
    planning = (days and has("plans")) or (
        not event and (_asks_without_a_title(text, days) or (fired and len(rest) <= 1))
    )
    if agenda or (planning and not (weather or general)):
        only = next((kind for kind, _ in EVERYDAY.kinds("only", text)), "")
        return Question(True, days, past, subject if about or event else (), True, only)
    if weather:  # "will it rain during yoga?"
        return Question(subject=subject, personal=True) if event or has("during") else Question()
    if general:
        return Question()
    if before and not event and len(rest) <= bool(days):  # "and Friday?", "where is it?"
        wider = before.agenda or bool(before.days and has("afterwards"))
        return replace(before, agenda=wider, days=days or before.days, past=past or before.past)
    # "Is yoga on this week?"
    whether = has("asking") and len(rest) <= 1 + personal and not has("no plan")
    if about or (event and (before or (whether and (days or (personal and has("whether")))))):
        return Question(False, days, past, subject, personal or bool(before))
    return Question()


def _asks_without_a_title(text: str, days: tuple[Span, ...]) -> bool:
    """As "when is my appointment?" does, or "am I at home on Friday at ten?"."""
    has, rest = partial(EVERYDAY.search, text=text), other_words(text)
    if has("any event") and (days or has("when or where")):
        return bool(has("their own") or not rest)
    if not (days and has("asking")) or has("follow up") or has("no plan"):
        return False
    return len(rest) <= (MAX_OTHER_WORDS if has("first person") else 0)


@lru_cache(maxsize=4_096)
def terms(text: str) -> tuple[str, ...]:
    """The kinds of event that it names, such as `#dentist` in any language, and its other words."""
    text = fold(text)
    kinds = [f"#{kind}" for kind, _ in EVERYDAY.kinds("event", text)]
    return tuple(dict.fromkeys([*kinds, *stems(EVERYDAY.without("event", text))]))
