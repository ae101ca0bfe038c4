"""The words that weighed most for a label, as the person spelled them."""

import re
from collections.abc import Iterator, Mapping

from ..text.linear import END, START, LinearModel, stem
from ..text.tokens import words_of
from .features import respelled

MAX_CUES = 3
MAX_CUE_WORDS = 6
_STRONG = 0.45
"""A word is part of a cue when it has this share of the strongest word's weight."""
_PIECE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|(?:[^\W\u3040-\u9fff]|['’])+|[?!.]+|\S")


class Cues(Mapping[str, list[str]]):
    """Worked out when asked for, since that costs more than the scoring did."""

    def __init__(
        self,
        model: LinearModel,
        text: str,
        passages: Mapping[str, list[str]],
        beyond_words: list[str],
    ) -> None:
        self._model, self._text, self._passages = model, text, passages
        self._beyond_words = beyond_words

    def __getitem__(self, label: str) -> list[str]:
        passage = self._passages[label]
        weights = _weight_by_word(self._model, self._model.labels.index(label), passage)
        spelled = _as_spelled(
            self._text, [passage[run.start : run.stop] for run in _strong_runs(weights)]
        )
        return spelled + self._beyond_words if label == "frustration" else spelled

    def __iter__(self) -> Iterator[str]:
        return iter(self._passages)

    def __len__(self) -> int:
        return len(self._passages)


def _weight_by_word(model: LinearModel, lane: int, words: list[str]) -> list[float]:
    """Every word is credited with each feature that it is part of."""
    stems = [START, *map(stem, words), END]
    weights: list[float] = [0, *(model.weight(word, lane) for word in words), 0]
    for start in range(len(stems)):
        weights[start] += model.weight(stems[start], lane)
        for end in range(start + 2, min(start + 4, len(stems)) + 1):
            if weight := model.weight(tuple(stems[start:end]), lane):
                for at in range(start, end):
                    weights[at] += weight
    return weights[1:-1]


def _strong_runs(weights: list[float]) -> list[range]:
    bar = max(max(weights, default=0) * _STRONG, 1)
    runs: list[range] = []
    for at, weight in enumerate(weights):
        if weight < bar:
            continue
        if runs and runs[-1].stop == at and at - runs[-1].start < MAX_CUE_WORDS:
            runs[-1] = range(runs[-1].start, at + 1)
        else:
            runs.append(range(at, at + 1))
    return sorted(runs, key=lambda run: -sum(weights[at] for at in run))[:MAX_CUES]


def _as_spelled(text: str, cues: list[list[str]]) -> list[str]:
    words: list[str] = []
    pieces: list[re.Match[str]] = []
    for piece in _PIECE.finditer(text):
        found = respelled(words_of(piece[0]))
        words += found
        pieces += [piece] * len(found)
    spelled = []
    for cue in cues:
        # Stand-ins were never typed, and neither was the stop that ends a line.
        typed = [word for word in cue if not word.startswith("_") and word != "."]
        for start in (at for at, word in enumerate(words) if typed and word == typed[0]):
            window = words[start : start + len(typed)]
            if window == typed:
                spelled.append(text[pieces[start].start() : pieces[start + len(typed) - 1].end()])
                break
        else:
            spelled += [" ".join(typed)] if typed else []
    return list(dict.fromkeys(spelled))
