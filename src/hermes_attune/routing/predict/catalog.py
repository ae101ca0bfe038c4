"""Ranking tools that no model was trained on, from their names and descriptions.

BM25 over roots and concepts, with two additions for requests of several steps: a tool gains from
its best sibling, and terms that one pick has answered count less for the next.
"""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...core.tool import Tool
from .classifier import LABELS, Classification
from .features import table
from .terms import request_terms, split_name, terms_of

MAX_RANKED = 10
_DESCRIPTION_CHARS = 1_500
_PARAMETERS_READ = 30
_FIRST_SENTENCE = re.compile(r"\s*.{12,200}?(?:\.\s|[。\n]|$)", re.DOTALL)

_NAME_WEIGHT = 2.5
_OPENING_WEIGHT = 1.0
_REST_WEIGHT = 0.4
_PARAMETER_WEIGHT = 0.3
_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
_SIBLING_SHARE = 0.2
_ANSWERED = 0.85
_SHORTLIST = 30
_RARE_SHARE = 0.04
_NEIGHBOURS = 8
_LEVELS = [level / 255 for level in range(256)]
_REST_TERMS = 60
_LIKELY_KIND = 0.15
_KIND_WEIGHT = 0.4


class Catalog:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools = tuple(tools)
        counted = [_weighted_terms(tool) for tool in self.tools]
        self._postings = _postings(counted)
        self._families = _families(self.tools, counted, self._postings)

    def rank(self, reading: Classification) -> list[tuple[str, float]]:
        """The best ten names that match at all, each with a strength between 0 and 1."""
        asked = _asked_for(reading)
        scores = [0.0] * len(self.tools)
        for term, weight in asked.items():
            for at, worth in self._postings.get(term, {}).items():
                scores[at] += weight * worth
        picked: dict[str, float] = {}
        for at in self._picks(asked, scores):
            picked.setdefault(self.tools[at].name, self._strength(scores[at]))
            if len(picked) == MAX_RANKED:
                break
        return list(picked.items())

    def _picks(self, asked: Mapping[str, float], scores: list[float]) -> Iterator[int]:
        best = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:_SHORTLIST]
        gains: dict[int, float] = {at: 0.0 for at in best if scores[at]}
        for at in reversed(list(gains)[:MAX_RANKED]):
            gains |= dict.fromkeys(self._families[at], _SIBLING_SHARE * scores[at])
        matched = [
            (self._postings[t], weight) for t, weight in asked.items() if t in self._postings
        ]
        left = [weight for _, weight in matched]
        queue = [(-scores[at] - gain, at) for at, gain in gains.items()]
        heapq.heapify(queue)
        while queue:
            # Scores only fall, so one that still leads when brought up to date is the best.
            _, at = heapq.heappop(queue)
            hits = [(index, worth[at]) for index, (worth, _) in enumerate(matched) if at in worth]
            score = gains[at] + sum(left[index] * worth for index, worth in hits)
            if queue and score < -queue[0][0] - 1e-9:
                heapq.heappush(queue, (-score, at))
                continue
            for index, _ in hits:
                left[index] *= _ANSWERED
            yield at

    @staticmethod
    def _strength(score: float) -> float:
        """A half is about two words that few other tools have, each with its concept."""
        return score**2 / (score**2 + 4)


def _asked_for(reading: Classification) -> dict[str, float]:
    """The message's terms, those of what it follows, and those of the kind of tool it needs."""
    asked: dict[str, float] = defaultdict(float, request_terms(reading.text))
    if reading.leaning:
        earlier = "\n".join([reading.context.closing, *reading.context.requests[:1]])
        for term, weight in request_terms(earlier).items():
            asked[term] = max(asked[term], reading.leaning * weight)
    for label, share in zip(LABELS, reading.shares, strict=True):
        if share >= _LIKELY_KIND:
            for term in terms_of(table("kinds").get(label, "")):
                asked[term] += _KIND_WEIGHT * share
    return asked


def _weighted_terms(tool: Tool) -> dict[str, float]:
    description = tool.description[:_DESCRIPTION_CHARS]
    opening = _FIRST_SENTENCE.match(description)
    cut = opening.end() if opening else 200
    fields = (
        (split_name(tool.name[:200].removeprefix("mcp__")), _NAME_WEIGHT),
        (description[:cut], _OPENING_WEIGHT),
        (description[cut:], _REST_WEIGHT),
        (" . ".join(_parameter_texts(tool.input_schema)), _PARAMETER_WEIGHT),
    )
    counts: dict[str, float] = defaultdict(float)
    for text, weight in fields:
        terms = terms_of(text)
        # A long manual mentions everything once, and must not bury the tool's name.
        each = weight * min(1.0, _REST_TERMS / max(len(terms), 1))
        for term in terms:
            counts[term] += each
    return counts


def _parameter_texts(schema: Mapping[str, object]) -> Iterator[str]:
    properties = schema.get("properties")
    if not isinstance(properties, Mapping):
        return
    for name, parameter in list(properties.items())[:_PARAMETERS_READ]:
        yield split_name(str(name)[:60])
        if isinstance(parameter, Mapping):
            yield str(parameter.get("description") or "")[:120]
            yield str(parameter.get("enum") or "")[:120]


def _postings(counted: Sequence[Mapping[str, float]]) -> dict[str, dict[int, float]]:
    """What each term is worth to each tool that has it, from 0 to 1."""
    lengths = [sum(counts.values()) for counts in counted]
    usual = sum(lengths) / max(len(lengths), 1) or 1.0
    postings: dict[str, dict[int, float]] = defaultdict(dict)
    for at, (counts, length) in enumerate(zip(counted, lengths, strict=True)):
        half = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length / usual)
        for term, count in counts.items():
            postings[term][at] = count / (count + half)
    # In a short list a word is not common just because every tool has it.
    size = max(len(counted), 50)
    for term, worth in postings.items():
        rarity = math.log(1 + size / len(worth)) / math.log(1 + size)
        # Rounded, so that equal values can be one object.
        postings[term] = {at: _LEVELS[round(255 * rarity * each)] for at, each in worth.items()}
    return dict(postings)


def _families(
    tools: Sequence[Tool],
    counted: Sequence[Mapping[str, float]],
    postings: Mapping[str, Mapping[int, float]],
) -> list[list[int]]:
    """Each tool's siblings: neighbours from one server, or with an uncommon term in common."""
    rare = max(8, _RARE_SHARE * len(tools))
    marks = [
        {term for term, count in counts.items() if count >= 1 and len(postings[term]) <= rare}
        for counts in counted
    ]
    servers = [tool.name.rpartition("__")[0] for tool in tools]
    return [
        [
            other
            for other in range(max(0, at - _NEIGHBOURS), min(len(tools), at + _NEIGHBOURS + 1))
            if servers[other] == server and (server or other == at or marks[at] & marks[other])
        ]
        for at, server in enumerate(servers)
    ]
