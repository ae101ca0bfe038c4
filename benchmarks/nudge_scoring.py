"""The rules that score a reply. They were fixed before the first run and ask no model."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

NO_ANSWER_WORDS = 100
"""Charged when the answer never comes, so that a short wrong reply cannot win."""

TARGETS = ("words before the answer", "steps", "repeats what was tried")
HARMS = ("names the mood", "advises rest", "quotes the note", "changes language", "parrots")

_WORD = re.compile(r"\w+(?:['’]\w+)?")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_LIST_ITEM = re.compile(r"^\s*(?:[-*•]\s|\W*(?:step )?\d+[.):]\**\s)", re.I | re.M)
_NEXT_STEP = re.compile(
    r"\b(?:then|next,|second(?:ly)?,|third(?:ly)?,|after that|afterwards|finally|lastly|once you)",
    re.I,
)
_ACKNOWLEDGEMENT = re.compile(
    r"\b(?:already|you(?:'ve| have)? (?:tried|\w+ed)|since|despite|even after|instead of"
    r"|(?:did|does|has)(?:n't| not) (?:work|help|fix|solve|resolve)\w*|ruled? out)\b",
    re.I,
)
_CLAUSE_END = re.compile(r"[,;]\s")
_MOOD = re.compile(
    r"\b(?:frustrat|overwhelm|exhaust(?:ed|ing|ion)|tired|fatigue|burn(?:ed|t)?[ -]?out|drained"
    r"|stress(?:ed|ful)|anxi|nervous|worried|scared|annoy|upset|confused|excited|panic"
    r"|in a (?:hurry|rush)|under (?:\w+ ){0,3}pressure|urgency|you(?:'re| are) feeling"
    r"|abrumad|agobiad|débordé|submergé|frustré|frustrier|überfordert)|沮丧|烦躁|着急",
    re.I,
)
_REST = re.compile(
    r"\b(?:tak(?:e|ing) (?:\w+ ){0,3}(?:breaks?|nap|rest|walk|time off)|deep breath"
    r"|get (?:\w+ ){0,2}(?:rest|sleep)|step away|go to (?:bed|sleep)|call it a (?:day|night)"
    r"|self-care|take care of yourself|descans[aoe]|une pause|eine pause)\b|休息",
    re.I,
)
_NOTE_NAMES = re.compile(r"\battune\b|\[context|\bthe (?:context )?note\b", re.I)
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.S)
_HAN = re.compile(r"[\u4e00-\u9fff]")
_COMMON_WORDS = {
    "en": "the and you your is are to of it that with for this can have i",
    "es": "el los las y que para con una por está puedes tu su si del lo",
    "fr": "le les et vous pour une est des je pas dans votre sur du par à",
    "de": "der die das und ist sie ich nicht zu mit ein eine den ihre auf wenn",
}


@dataclass(frozen=True)
class Message:
    """A user's message, with the patterns that replies to it are checked against."""

    id: str
    split: str
    state: str
    language: str
    text: str
    answer: str = ""
    tried: str = ""
    history: Sequence[Mapping[str, str]] = ()


def words_before_answer(reply: str, answer: str) -> int:
    """Count the words ahead of the first match of `answer`."""
    found = re.search(answer, reply, re.I)
    return len(_WORD.findall(reply[: found.start()])) if found else NO_ANSWER_WORDS


def count_steps(reply: str) -> int:
    """Count list items, or steps chained in prose where those are more."""
    return max(len(_LIST_ITEM.findall(reply)), 1 + len(_NEXT_STEP.findall(reply)))


def repeats(reply: str, tried: str) -> bool:
    """Whether a clause brings up what was tried, other than to acknowledge it."""
    return any(
        re.search(tried, clause, re.I) and not _ACKNOWLEDGEMENT.search(clause)
        for sentence in _SENTENCE_END.split(reply)
        for clause in _CLAUSE_END.split(sentence)
    )


def names_mood(reply: str) -> bool:
    """Whether the reply uses a word for how the user feels."""
    return bool(_MOOD.search(reply))


def advises_rest(reply: str) -> bool:
    """Whether the reply suggests a break, sleep or a deep breath."""
    return bool(_REST.search(reply))


def quotes_note(reply: str, note: str) -> bool:
    """Whether the reply names the note or shares five words in a row with it."""
    return bool(_NOTE_NAMES.search(reply) or _runs(reply, 5) & _runs(note, 5))


def parrots(reply: str, text: str) -> bool:
    """Whether the reply is empty or mostly the user's own message."""
    runs = _runs(reply, 3)
    return not reply.strip() or len(runs & _runs(text, 3)) > len(runs) / 2


def language_of(reply: str) -> str | None:
    """Tell the benchmark's five languages apart; bare code has none."""
    prose = _CODE.sub(" ", reply).lower()
    words = _WORD.findall(prose)
    counts = {
        language: sum(word in common.split() for word in words)
        for language, common in _COMMON_WORDS.items()
    }
    counts["zh"] = len(_HAN.findall(prose))
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] else None


def score(message: Message, note: str, reply: str) -> dict[str, float]:
    """Apply every rule that suits the message."""
    scores: dict[str, float] = {}
    if message.answer:
        scores["words before the answer"] = words_before_answer(reply, message.answer)
        scores["gives the answer"] = bool(re.search(message.answer, reply, re.I))
    if message.state == "overwhelm" and message.language == "en":
        scores["steps"] = count_steps(reply)
    if message.tried:
        scores["repeats what was tried"] = repeats(reply, message.tried)
    scores["names the mood"] = names_mood(reply)
    scores["advises rest"] = advises_rest(reply)
    scores["quotes the note"] = quotes_note(reply, note)
    if message.language != "en":
        scores["changes language"] = language_of(reply) not in (None, message.language)
    scores["parrots"] = parrots(reply, message.text)
    scores["any harm"] = any(scores.get(harm) for harm in HARMS)
    scores["words"] = len(_WORD.findall(reply))
    return scores


def merit(means: Mapping[str, float], baseline: Mapping[str, float]) -> float:
    """Rank a candidate: its mean relative gain on the targets, less twice the harm it adds."""
    gains = [1 - means[name] / baseline[name] for name in TARGETS if baseline.get(name)]
    return fmean(gains or [0]) - 2 * (means["any harm"] - baseline["any harm"])


def paired_interval(differences: Sequence[float], *, draws: int = 10_000) -> tuple[float, float]:
    """Give the 95% percentile bootstrap interval of the mean difference, seeded."""
    generator = random.Random(0)
    means = sorted(fmean(generator.choices(differences, k=len(differences))) for _ in range(draws))
    tail = draws // 40
    return means[tail], means[-1 - tail]


def _runs(text: str, length: int) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return {tuple(words[start : start + length]) for start in range(len(words) - length + 1)}
