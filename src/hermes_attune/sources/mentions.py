"""Plain ways of asking for what a built-in source knows, which need not be any topic."""

from functools import lru_cache

from ..formats.transcript import Transcript
from ..text.keywords import fold
from ..text.word_lists import WordLists
from .days import DAYS

MAX_CHARS = 400
FOLLOW_UP_BYTES = 60
MAX_FOLLOW_UPS = 4
EVERYDAY = WordLists(__file__, "everyday.txt")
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


@lru_cache(maxsize=8)
def asks_weather(text: str, fired: bool = False) -> bool:
    if not (fired or EVERYDAY.search("sky", text) or EVERYDAY.search("forecast", text)):
        return False
    if any(EVERYDAY.search(name, text) for name in ("other request", "climate", "idiom")):
        return False
    sky = EVERYDAY.search("sky", text)
    soon = (
        EVERYDAY.search("soon", text)
        or DAYS.search("any day", text)
        or EVERYDAY.search("during", text)
    )
    return bool(EVERYDAY.search("forecast", text) or (sky and (soon or fired)) or (fired and soon))


@lru_cache(maxsize=8)
def _follows_up(text: str) -> bool:
    if len(text.encode("utf-8", "replace")) > FOLLOW_UP_BYTES:
        return False
    return bool(EVERYDAY.search("follow up", text.lstrip("¿¡ ")) or DAYS.search("any day", text))
