"""What a message is about, what it says of the exchange before it, and how it is quoted."""

import re
from collections.abc import Callable
from datetime import datetime

from ..formats.transcript import Exchange
from ..services.context import TurnContext
from ..services.zones import zone_for
from ..text.keywords import fold, keywords
from ..text.own_words import own_words
from ..text.phrases import without_passcodes
from ..text.word_lists import WordLists

OutcomeOf = Callable[[Exchange, str], str]
"""Whether an attempt `failed` or was `confirmed`, by the person's next message."""

_WORDS = WordLists(__file__, "words.txt")
_ERROR_LINE = re.compile(r"^.{0,80}?(?:error|exception|fatal|panic)\b.{0,160}", re.I | re.M)
_CODE_SPAN = re.compile(r"`([^`\n]{2,80})`")
# Keys are known by their length and their mix of letters and digits, or by a command's label.
_SECRET = re.compile(
    r"(?<![\w/.-])(?=[\w-]*\d)(?=[\w-]*[A-Za-z]\d*[A-Za-z]\d)[A-Za-z0-9_-]{28,}"
    r"|((?:(?i:key|token|secret|pass(?:word|wd)?|pwd|auth)\w{0,20}(?:=|\": ?)"
    r"|--[\w-]{0,20}(?:key|token|secret|password|pass) |(?i:cookie|-key|-token): |\bsshpass -p ?"
    r"|\b(?:mysql|mariadb)[^|;&\n]{0,200}? -p|\blogin [^|;&\n]{0,200}?-p "
    r"|\bredis-cli [^|;&\n]{0,200}?-a "
    r"| (?:-u|--user) ?[\"']?\w+:))(?:\"[^\"]*\"|'[^']*'|[^\s\"']+)"
)


def says(kind: str, text: str) -> bool:
    return _WORDS.search(kind, _folded(text)) is not None


def subject(text: str, *, without: str = "vague") -> list[str]:
    """The keywords that tell one trouble or decision from another."""
    return keywords(_WORDS.without(without, _folded(text)))


def gist(typed: str) -> str:
    """The person's prose, and of what they pasted only what identifies a trouble."""
    words = own_words(typed)
    pasted = _ERROR_LINE.findall(typed[-4_000:])[-1:] + _CODE_SPAN.findall(typed)[:3]
    return " ".join([*(each for each in pasted if each not in words), words[:1_000]]).strip()


def verdict(outcome_of: OutcomeOf, attempt: Exchange, answer: str) -> str:
    """An answer can also turn down what did work: "no, not like that"."""
    if says("rejects", answer) and not attempt.reply.endswith(("?", "？")):
        return "failed"
    plain = says("confirms", answer) and not says("doubts", answer)
    return "confirmed" if plain else outcome_of(attempt, answer)


def masked(text: str) -> str:
    """Before any cut, which could leave the half of a secret that is no longer recognised."""
    return _SECRET.sub(r"\1…", without_passcodes(text[:1_200]))


def date_of(at: float, context: TurnContext) -> str:
    return str(datetime.fromtimestamp(at, zone_for(context.state.profile, context.speaker)).date())


def _folded(text: str) -> str:
    ends = text if len(text) < 600 else f"{text[:400]}\n{text[-200:]}"
    return fold(ends).replace("’", "'").lstrip("¿¡ ")
