"""The words that weighed most for a label, as the person spelled them."""

import re

from ..text.linear import END, START, LinearModel, stem
from ..text.tokens import words_of
from .features import respelled

MAX_CUES = 3
MAX_CUE_WORDS = 6
_STRONG = 0.45
"""A word is part of a cue when it has this share of the strongest word's weight."""
_PIECE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|(?:[^\W\u3040-\u9fff]|['’])+|[?!.]+|\S")
_WORD_PART = re.compile(r"[^\W\u3040-\u9fff]|['’]")
_FIRST_UNSPACED = "\u3040"


def cues_of(model: LinearModel, label: str, text: str, passage: list[str]) -> list[str]:
    weights = _weight_by_word(model, model.labels.index(label), passage)
    return _as_spelled(text, [passage[run.start : run.stop] for run in _strong_runs(weights)])


def _weight_by_word(model: LinearModel, lane: int, words: list[str]) -> list[float]:
    """Every word is credited with each feature that it is part of."""
    stems = (START, *map(stem, words), END)
    weights: list[float] = [0, *(model.weight(word, lane) for word in words), 0]
    known = model.weights
    for start, first in enumerate(stems):
        weights[start] += model.weight(first, lane)
    for length in (2, 3, 4):
        runs = zip(*[stems[skip:] for skip in range(length)], strict=False)
        for start, run in enumerate(runs):
            if run in known and (weight := model.weight(run, lane)):
                for at in range(start, start + length):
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
    # Stand-ins were never typed, and neither was the stop that ends a line.
    typed = ([word for word in cue if not word.startswith("_") and word != "."] for cue in cues)
    return list(dict.fromkeys(_found(text, cue) or _rebuilt(text, cue) for cue in typed if cue))


def _found(text: str, cue: list[str]) -> str:
    """Most cues stand in the text as they are, which saves cutting it into words again."""
    lowered, wanted = text.lower(), ("" if cue[0] >= _FIRST_UNSPACED else " ").join(cue)
    start = lowered.find(wanted) if len(lowered) == len(text) else -1
    end = start + len(wanted)
    in_a_word = _WORD_PART.search(text[max(0, start - 1) : start] + text[end : end + 1])
    return "" if start < 0 or in_a_word else text[start:end]


def _rebuilt(text: str, cue: list[str]) -> str:
    words: list[str] = []
    starts: list[int] = []
    for piece in _PIECE.finditer(text):
        for word in respelled(words_of(piece[0])):
            words.append(word)
            starts.append(piece.start())
            if word == cue[-1] and words[-len(cue) :] == cue:
                return text[starts[-len(cue)] : piece.end()]
    return " ".join(cue)
