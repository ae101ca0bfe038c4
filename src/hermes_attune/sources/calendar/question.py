"""What a message asks of the calendar: which days, or which events."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache, partial

from ...text.keywords import fold, keywords
from ..days import DAYS, Span, looks_back, named_days
from ..mentions import BRIEF_CHARS, EVERYDAY, asks_weather, ends, is_other_request, other_words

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
    timely = (
        before or has("during") or DAYS.search("any day", text) or DAYS.search("any date", text)
    )
    if not (agenda or about or event or timely or fired) or is_other_request(text):
        return Question()
    days, past = named_days(text, now, before.days), looks_back(text)
    rest, weather = other_words(text), asks_weather(text)
    subject = (*(term for term in terms(text) if term[0] == "#"), *rest)[:MAX_TERMS]
    general, personal = has("in general"), bool(has("their own"))
    unnamed = has("any event") and not event and (about or days) and (personal or not rest)
    # "What about tomorrow?", "am I at home on Friday at ten?"
    bare = days and not event and has("asking") and not (has("follow up") or has("no plan"))
    bare = bare and (not rest or (has("first person") and len(rest) <= MAX_OTHER_WORDS))
    planning = unnamed or bare or (days and has("plans")) or (fired and not (event or rest[1:]))
    if agenda or (planning and not (weather or general)):
        only = next((kind for kind, _ in EVERYDAY.kinds("only", text)), "")
        return Question(True, days, past, subject if about or event else (), True, only)
    if weather:  # "will it rain during yoga?"
        return Question(subject=subject, personal=True) if event or has("during") else Question()
    if before and not (event or general or rest[bool(days) :]):  # "and Friday?", "where is it?"
        return replace(before, days=days, past=past) if days else before
    dated = event and (before or (has("asking") and not (rest[1 + personal :] or has("no plan"))))
    dated = dated and (before or days or (personal and has("whether")))
    if subject and not general and (about or dated):
        return Question(False, days, past, subject, personal or bool(before))
    return Question()


@lru_cache(maxsize=4_096)
def terms(text: str) -> tuple[str, ...]:
    """The kinds of event that it names, such as `#dentist` in any language, and its other words."""
    text = fold(text)
    kinds = [f"#{kind}" for kind, _ in EVERYDAY.kinds("event", text)]
    return tuple(dict.fromkeys([*kinds, *keywords(EVERYDAY.without("event", text))]))
