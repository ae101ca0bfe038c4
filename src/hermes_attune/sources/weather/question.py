"""What a message asks of the weather: where, and on which days."""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from ...text.keywords import fold, keywords
from ..days import DAYS, Span, named_days
from ..mentions import EVERYDAY, MAX_CHARS, ends, is_other_request, other_words
from ..needs import needs

_VETOES = ("other request", "climate", "idiom")
_GAP = "|"
_LINK = r"(?:[ -](?:d[aeo]l?|am|an der|upon|on|на))?[ -]"
_WORDS = re.compile(r" ((?:[^\W\d_]+[ -]?){1,4}(?:, ?[^\W\d_]+(?: [^\W\d_]+)?)?)")
_CAPITALS = re.compile(rf"[A-ZÀ-ÞА-Я]\w+(?:(?:{_LINK}|, ?)[A-ZÀ-ÞА-Я]\w+)*")
_BEFORE_WEATHER = re.compile(r"^(\w+(?: \w+)?) (?:weather|forecast|wetter)\b")
# In Chinese and Japanese a place stands before the day or the weather, or alone in a follow-up.
_UNSPACED = re.compile(
    r"(?<![\u30a1-\u9fff])([\u30a1-\u30fc\u4e00-\u9fff]{2,8})(?:[のはで]|って)?(?:\||(?<=は)\W*$)"
)


class Town(NamedTuple):
    name: str
    sure: bool
    """It is written as a name. Otherwise the word may be no place at all."""
    language: str = "en"


class Question(NamedTuple):
    town: Town | None = None
    days: tuple[Span, ...] = ()
    whole_week: bool = False
    """It is about the day of an event, which the model finds in the calendar."""


@lru_cache(maxsize=32)
def read(thread: tuple[str, ...], now: datetime, fired: bool = False) -> Question | None:
    """Of the last of these messages, as typed. `fired` says that the detector found the topic."""
    text = ends(thread[-1])
    before = read(thread[:-1], now) if thread[1:] else None
    asks = needs(text).weather or (fired and not any(EVERYDAY.search(n, text) for n in _VETOES))
    if not asks and (before is None or is_other_request(text) or EVERYDAY.search("agenda", text)):
        return None
    before = before or Question()
    town, days = _town(thread[-1][-MAX_CHARS:].lstrip("¿¡ ")), named_days(text, now, before.days)
    if not (asks or town or _goes_on(text, days, now)):
        return None
    tied = EVERYDAY.search("event", text) or EVERYDAY.search("during", text)
    return Question(town or before.town, days or before.days, bool(tied))


def _goes_on(text: str, days: tuple[Span, ...], now: datetime) -> bool:
    """As "and on Friday?" does. "My headache is worse today" names a day too."""
    if len(other_words(text)) > bool(EVERYDAY.search("asking", text)):
        return False
    if days:
        return days[-1].last >= now.date()
    return any(EVERYDAY.search(name, text) for name in ("soon", "sky"))


def _town(typed: str) -> Town | None:
    text = rest = fold(typed).replace("’", "'")
    for pattern in (
        DAYS.pattern("any day", text),
        DAYS.pattern("month name", text),
        *(EVERYDAY.pattern(name, text) for name in ("sky", "soon", "gear", "event", "no place")),
    ):
        rest = pattern.sub(lambda found: _GAP * len(found[0]), rest)
    if found := _UNSPACED.search(rest):
        return Town(found[1], False, "ja" if re.search("[\u3040-\u30ff]", text) else "zh")
    language = next((code for code, _ in EVERYDAY.kinds("language", text)), "en")
    unsure = _BEFORE_WEATHER.findall(text)
    for lead in EVERYDAY.pattern("lead", text).finditer(text):
        if words := _WORDS.match(rest, lead.end()):
            if name := _CAPITALS.match(typed, *words.span(1)):
                return Town(name[0], True, language)
            if EVERYDAY.search("sure lead", lead[0]):
                unsure.append(words[1].partition(",")[0])
    names = (" ".join(w for w in each.split() if w == "new" or keywords(w)) for each in unsure)
    return next((Town(name, False, language) for name in names if name), None)
