"""Ranking tools that no model was trained on, from their names and descriptions."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from .terms import split_name, terms_of
from .tool import Tool


class Catalog:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools = tuple(tools)
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for at, tool in enumerate(tools):
            counts = Counter(terms_of(f"{split_name(tool.name)} {tool.description[:2000]}"))
            for term, count in counts.items():
                self._postings[term].append((at, count / (count + 1)))

    def rank(self, text: str, earlier: str = "", leaning: float = 0.0) -> list[tuple[str, float]]:
        scores: dict[str, float] = defaultdict(float)
        for term in set(terms_of(text[:2000])):
            postings = self._postings.get(term, ())
            for at, weight in postings:
                scores[self.tools[at].name] += weight * math.log(
                    1 + len(self.tools) / len(postings)
                )
        best = sorted(scores.items(), key=lambda each: -each[1])[:10]
        return [(name, score / (score + 8)) for name, score in best]
