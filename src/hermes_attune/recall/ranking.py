"""Finding the passages of earlier messages that share a message's rarest words."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from ..formats.archive import MAX_POSTINGS, Archive, Past, Postings
from ..text.keywords import fold, is_unspaced, stem

PASSAGE_CHARS = 260
MAX_EXAMINED = 4_000
MAX_READ = 20
_LEAD_IN_CHARS = 70
_PLACES_PER_WORD = 20
_LETTER = r"[^\W_\u3040-\u30ff\u3400-\u9fff]"
_FORM = re.compile(rf"(?<!{_LETTER}){_LETTER}+")
_SENTENCE_END = re.compile(r"[.!?]\s|[\n。！？]")


class Bar(NamedTuple):
    """How good a match must be."""

    words: int
    """It shares at least this many, if the message has that many."""
    among: int
    share: float
    """The shared words weigh at least this much of the message's `among` rarest."""
    odds: float
    """And chance would bring them together in only one of this many histories of this size."""
    exchanges: bool
    """A question and its answer count as one, and a word that the history lacks counts less:
    someone who refers back has forgotten the wording."""


ASKED = Bar(words=1, among=4, share=0.5, odds=0, exchanges=True)
UNASKED = Bar(words=3, among=8, share=0.6, odds=400, exchanges=False)
ABSENT_WORD_SHARE = 0.6


class Hit(NamedTuple):
    score: float
    message: Past
    shared: frozenset[str]


class Query:
    def __init__(self, archive: Archive, words: Sequence[str], bar: Bar) -> None:
        self._archive, self._bar, self._postings = archive, bar, dict[str, Postings]()
        for word in words:
            found = archive.postings(word, fresh=bar.exchanges)
            # Stemming misses some endings: картинок and картинки, verhindert and verhindern.
            cut = word[:-2] if bar.exchanges and not found.ids and len(word) > 7 else word
            self._postings[cut] = found if cut == word else archive.postings(cut)
        self._last_word = cut
        self._weights = {
            # Many pairs of characters straddle two words, so a missing one says little.
            word: found.weight if found.ids or not is_unspaced(word) else found.weight / 4
            for word, found in self._postings.items()
        }
        self._needed = self._least_score(1.0)
        self._needed_at_least = self._least_score(ABSENT_WORD_SHARE if bar.exchanges else 1.0)

    def _least_score(self, absent_share: float) -> float:
        bar = self._bar
        weights = sorted(
            weight * (1.0 if self._postings[word].ids else absent_share)
            for word, weight in self._weights.items()
        )
        by_chance = math.log(self._archive.size * bar.odds) if bar.odds else 0.0
        return max(by_chance, bar.share * sum(weights[-bar.among :]))

    def hits(self) -> list[Hit]:
        """Best first; of equals, the newest."""
        hits = []
        for message in self._archive.first_visible(self._candidates(), MAX_READ):
            shared = self._best_stretch(message.text)[0]
            alone = self._score(shared)
            if shared and self._bar.exchanges and len(shared) < len(self._weights):
                shared |= self._best_stretch(self._archive.other_half(message))[0]
            score = self._score(shared)
            # In "which hotel did you suggest in Vienna?" the last word is the one that must match.
            telling = len(shared) > 1 or (self._last_word in shared and message.role == "user")
            needed = self._needed_at_least if telling else self._needed
            if score >= needed and len(shared) >= min(self._bar.words, len(self._weights)):
                hits.append(Hit(round(score + alone / 100, 6), message, shared))
        return sorted(hits, key=lambda hit: (-hit.score, -hit.message.at))

    def passage(self, text: str) -> str:
        """From the start of the sentence with the most of the words, if that is near."""
        if len(text) <= PASSAGE_CHARS:
            return text
        position = self._best_stretch(text)[1]
        start = max(0, position - _LEAD_IN_CHARS)
        if ends := list(_SENTENCE_END.finditer(text, start, position)):
            start = ends[-1].end()
        elif start:
            start = max(start, text.find(" ", start, position) + 1)
        return ("…" if start else "") + text[start:]

    def _best_stretch(self, text: str) -> tuple[frozenset[str], int]:
        """The most of the words that stand close together, and where."""
        folded = fold(text)
        places = sorted((at, word) for word in self._weights for at in _places(folded, word))
        best, best_score, start = frozenset[str](), 0.0, 0
        for index, (first, _) in enumerate(places):
            reach = first + PASSAGE_CHARS - _LEAD_IN_CHARS
            shared = frozenset(word for place, word in places[index : index + 30] if place < reach)
            if (score := sum(self._weights[word] for word in shared)) > best_score + 1e-9:
                best, best_score, start = shared, score, first
        return best, start

    def _score(self, words: frozenset[str]) -> float:
        return sum(self._weights[word] for word in words)

    def _candidates(self) -> list[int]:
        present = sum(self._weights[word] for word, found in self._postings.items() if found.ids)
        if present < self._needed_at_least:
            return []
        common = [word for word, found in self._postings.items() if len(found.ids) == MAX_POSTINGS]
        # A common word's list stops short of older messages, which may hold it all the same.
        unseen = sum(self._weights[word] for word in common)
        floor = self._needed_at_least / (2 if self._bar.exchanges else 1) - unseen - 1e-9
        scores = _summed(self._postings.values(), floor)
        if len(common) > 1 and unseen >= self._needed_at_least:
            for message_id in self._archive.with_all(common):
                scores[message_id] = max(scores.get(message_id, 0), unseen)
        newest_first = sorted(each for each, score in scores.items() if score >= floor)[::-1]
        return sorted(newest_first, key=scores.__getitem__, reverse=True)[:MAX_EXAMINED]


def _summed(postings: Iterable[Postings], floor: float) -> dict[int, float]:
    """Each message's words' weight, leaving out most of those that cannot reach `floor`."""
    scores: dict[int, float] = {}
    rarest_first = sorted(postings, key=lambda found: -found.weight)
    left = sum(found.weight for found in rarest_first if found.ids)
    for found in rarest_first:
        # Once the remaining words weigh too little, they only add to messages already found.
        sums = {each: scores[each] + found.weight for each in scores.keys() & found.ids}
        scores.update(zip(found.ids if left >= floor else (), repeat(found.weight)))
        scores.update(sums)
        left -= found.weight if found.ids else 0.0
    return scores


def _places(folded: str, word: str) -> Iterator[int]:
    """Where the first few forms of a keyword stand."""
    at = -1
    for _ in range(_PLACES_PER_WORD):
        if (at := folded.find(word, at + 1)) < 0:
            return
        form = _FORM.match(folded, at)
        if is_unspaced(word) or (form and (len(word) > 5 or word in (form[0], stem(form[0])))):
            yield at
