"""Ordering definitions by how well they fit a description, which seldom uses their own words."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from ..vocabulary import fold, word_lists
from .definitions import Definition

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_A-Za-z]+")
_ENDING = re.compile(r"(?:ations?|ions?|ings?|[eo]rs?|able|ie[sd]|e[sd]|(?<=....)ly|(?<!s)s|e|y)$")
_KINDS = ("function", "class", "error", "file", "value")
_OURS = re.compile(r"\b(?:this|our|my|the) (?:repo(?:sitory)?|code ?base|project)\b|\bour code\b")
# Chosen on the development part of benchmarks/marker_project.py.
_NAME, _COMMENT, _PLACE, _BODY = 1.0, 0.8, 0.6, 0.75
_SYNONYM, _SAME_KIND, _NAME_COVERED, _SPECIAL = 0.6, 2.2, 0.4, 0.6
_LEAST_COVERED = 0.6


class Description:
    def __init__(self, text: str) -> None:
        words = re.findall(r"[\w+#-]+", fold(text))
        # "the settings class that…": the last noun before the first clause says what is meant.
        head = re.split(
            r" (?:that|which|for|with|where|when|of|to|you|we|i|\w{3,}(?<!str)(?<!sett)ing) ",
            " ".join(words),
        )[0]
        nouns = [(kind, word) for word in head.split() for kind in _KINDS if word in listed(kind)]
        self.kind, noun = nouns[-1] if nouns else ("", "")
        outside = not listed("outside").isdisjoint(head.split()) or any(
            word == "in" and after in listed("outside") for word, after in pairwise(words)
        )
        # Not "the class of drugs", "the file format" or "when a function calls itself".
        if noun and re.search(
            rf"\ban? {noun}|{noun} (?:of|format|extension|system|type)\b", fold(text)
        ):
            self.kind = noun = ""
        self.is_ours = bool(_OURS.search(fold(text))) or (noun in listed("own") and not outside)
        """It can only mean something in the project."""
        self.is_general = outside and not self.is_ours and not noun
        said = (word.lower() for word in _WORD.findall(text))
        unsaid = listed("filler") | (
            {noun} if self.kind in ("function", "class", "file") else set()
        )
        self.stems = list(dict.fromkeys(_stem(word) for word in said if word not in unsaid))


def rank(
    description: Description, found: Sequence[Definition], boosts: Mapping[str, float]
) -> list[Definition]:
    """Those that fit at all, best first. `boosts` favours the files that are being worked on."""
    meanings = [
        dict.fromkeys(_synonyms().get(stem, ()), _SYNONYM) | {stem: 1.0}
        for stem in description.stems
    ]
    wanted = {stem for meaning in meanings for stem in meaning}
    matches = [_matches(each, wanted) for each in found]
    counts = Counter(stem for match in matches for stem in match)
    rarity = {stem: math.log(1 + len(found) / count) for stem, count in counts.items()}

    # A description with no word for code in it is likelier general than a loose fit.
    covered = (sum(not match.keys().isdisjoint(each) for each in meanings) for match in matches)
    is_loose = max(covered, default=0) < _LEAST_COVERED * len(meanings)
    if is_loose and not (description.kind or description.is_ours):
        return []

    def score(definition: Definition, match: dict[str, float]) -> float:
        total = 0.0
        for stem, meaning in zip(description.stems, meanings, strict=True):
            # A rare synonym of a common word says no more than that word.
            most = rarity.get(stem, math.inf)
            fits = (meaning[s] * match[s] * min(rarity[s], most) for s in match if s in meaning)
            best, second, *_ = *sorted(fits, reverse=True), 0, 0
            total += best + second / 4
        name = stems_of(definition.name)
        total *= 1 + _NAME_COVERED * len(name & wanted) / (len(name) or 1)
        total *= _SPECIAL if definition.name.endswith("__") else 1  # people name its class
        boost = boosts.get(definition.path, 0.0)
        total = total * (1 + boost) + boost * (definition.kind == "file")
        return total * (_SAME_KIND if description.kind in _kinds_of(definition) else 1)

    scores = list(map(score, found, matches))
    order = sorted(range(len(found)), key=lambda at: -scores[at])
    return [found[at] for at in order if scores[at]]


def stems_of(text: str) -> set[str]:
    return set(map(_stem, set(_WORD.findall(text))))


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(word_lists("project")[name].split())


def _matches(definition: Definition, wanted: set[str]) -> dict[str, float]:
    """How strongly the definition has each wanted stem. A word counts for less among many."""
    summary, _, details = definition.comment.strip().partition("\n\n")
    match: dict[str, float] = {}
    for text, weight, usual in (
        (definition.name, _NAME, 4),
        (summary, _COMMENT, 15),
        (f"{definition.path.rpartition('.')[0]} {definition.parent}", _PLACE, 8),
        (details + definition.body, _BODY, 30),
    ):
        stems = stems_of(text)
        if text is definition.name:  # words may be run together, as in `filesizeformat`
            stems = stems | {stem for stem in wanted if len(stem) > 3 and stem in text.lower()}
        for stem in stems & wanted:
            strength = weight / math.sqrt(max(1, len(stems) / usual))
            match[stem] = 1 - (1 - match.get(stem, 0)) * (1 - strength * 0.8)
    return match


def _kinds_of(definition: Definition) -> tuple[str, ...]:
    heading = definition.body.partition("\n")[0] + definition.path
    is_error = definition.kind == "class" and re.search("(?i)error|exception|warning", heading)
    return ("class", "error") if is_error else (definition.kind,)


@lru_cache(maxsize=32_768)
def _stem(word: str) -> str:
    """A prefix of the word, so that git finds its other forms. `decoder` meets `decodes`."""
    word = word.lower()
    for shortest in (3, 4):
        if ending := _ENDING.search(word, shortest):
            word = word[: ending.start()]
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] not in "lsf" else word


@cache
def _synonyms() -> dict[str, set[str]]:
    related: dict[str, set[str]] = {}
    for stems in map(stems_of, word_lists("project")["synonyms"].splitlines()):
        for stem in stems:
            related.setdefault(stem, set()).update(stems)
    return related
