"""Plain ways of asking for what a built-in source knows, which need not be any topic."""

import re
from collections.abc import Mapping
from functools import lru_cache

from ..formats.transcript import Transcript
from ..text.keywords import fold, is_unspaced, keywords
from ..text.word_lists import WordLists
from .days import DAYS

MAX_CHARS = 400
FOLLOW_UP_BYTES = 60
MAX_FOLLOW_UPS = 4
SURE_SCORE = 0.9
EVERYDAY = WordLists(__file__, "everyday.txt")
_CASE_ENDING = re.compile("(?<=^[а-я]{3})(?:ом?|[аеуиы])$")
_MENTIONS = WordLists(__file__, "mentions.txt")


def mentioned(source: str, words: str) -> dict[str, float]:
    """The source's topic, if the words ask about it."""
    return {topic: 1.0 for topic, _ in _MENTIONS.kinds(source, ends(words))} if source else {}


@lru_cache(maxsize=8)
def ends(words: str) -> str:
    """Folded. A question stands at the start or the end of a long message."""
    half = MAX_CHARS // 2
    short = words if len(words) <= MAX_CHARS else f"{words[:half]}\n{words[-half:]}"
    return fold(short).replace("’", "'")


def thread(words: str, transcript: Transcript) -> tuple[str, ...]:
    """The message, after those that it follows up, as "and on Friday?" does."""
    texts = [words]
    for exchange in reversed(transcript[-MAX_FOLLOW_UPS:]):
        if not _follows_up(ends(texts[0])):
            break
        texts.insert(0, exchange.typed)
    return tuple(texts)


def is_other_request(text: str) -> bool:
    """It may name days, events or weather, but wants a reminder, a text or an explanation."""
    return EVERYDAY.search("other request", text) is not None


def is_sure(topics: Mapping[str, float], topic: str) -> bool:
    """Below this, the detector takes "what shall I cook tomorrow?" for a schedule."""
    return topics.get(topic, 0) >= SURE_SCORE


def stems(text: str) -> list[str]:
    """Keywords, with short Russian names out of their cases too."""
    return [_CASE_ENDING.sub("", word) for word in keywords(text)]


@lru_cache(maxsize=8)
def other_words(text: str) -> tuple[str, ...]:
    """The keywords that are about neither days, plans nor the weather."""
    for name in ("event", "when or where", "their own", "any event", "no title", "soon", "sky"):
        text = EVERYDAY.without(name, DAYS.without("any day", text))
    words = stems(DAYS.without("any date", text))
    # Pairs of characters overlap, so every other one stands for a word.
    return tuple(word for at, word in enumerate(words) if not (at % 2 and is_unspaced(word)))


@lru_cache(maxsize=8)
def _follows_up(text: str) -> bool:
    if len(text.encode("utf-8", "replace")) > FOLLOW_UP_BYTES:
        return False
    if EVERYDAY.search("follow up", text.replace("¿", "").lstrip("¡ ")):
        return True
    remark = EVERYDAY.search("first person", text) and not EVERYDAY.search("asking", text)
    return bool(DAYS.search("any day", text) and not remark)
