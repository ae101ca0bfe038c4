"""Whether a message needs the calendar or the weather, by a model over its words and their cues."""

import re
from functools import cache, lru_cache
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

from ..text.linear import END, START, Feature, LinearModel, stem
from .days import DAYS
from .mentions import EVERYDAY, other_words

WEIGHTS = Path(__file__).with_name("needs.gz")
BRIEF_CHARS = 200
"""A longer message must ask in so many words."""
MAX_OTHER_WORDS = 6
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff?？]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


class Needs(NamedTuple):
    possible: bool = False
    """Judged by the words alone, which spares most messages the cost of finding cues."""
    calendar: bool = False
    listing: bool = False
    """If it needs the calendar, then for what is in it and not for one event."""
    weather: bool = False


@lru_cache(maxsize=16)
def needs(text: str) -> Needs:
    """Of text from `ends`."""
    words = word_features(text)
    if _model().logits(words)[0] < 0:
        return Needs()
    cues = cues_in(text)
    if len(text) > BRIEF_CHARS and not {"agenda", "forecast"}.intersection(cues):
        return Needs(possible=True)
    _, *margins = _model().logits(words + cue_features(cues))
    return Needs(True, *(margin > 0 for margin in margins))


def word_features(text: str) -> list[Feature]:
    """Words, their stems and pairs of stems. A Chinese or Japanese character is a word."""
    words = ["0" if word.isdigit() else word for word in _WORD.findall(text.replace("'", ""))]
    stems = [START, *map(stem, words), END]
    return list(dict.fromkeys([*words, *stems, *pairwise(stems)]))


def cues_in(text: str) -> list[str]:
    """The word lists that it matches, which carry what one language teaches to the others."""
    found = [name for name in EVERYDAY.lines["cues"] if EVERYDAY.search(name, text)]
    found += [name for name in ("any day", "any date") if DAYS.search(name, text)]
    return [*found, f"{min(len(other_words(text)), MAX_OTHER_WORDS)} other words"]


def cue_features(cues: list[str]) -> list[Feature]:
    marks = [f"#{cue.replace(' ', '_')}" for cue in cues]
    return [*marks, *combinations(marks, 2)]


@cache
def _model() -> LinearModel:
    return LinearModel.load(WEIGHTS)
