"""How often does a real model name the right term, with the resolver's prompt and without?

    python -m benchmarks.marker_resolver --base-url http://127.0.0.1:8080/v1 --model NAME

`bare` asks in one line. `no context` is the resolver's prompt with the description alone, and
`context` adds the sentence and the conversation, as shipped. Tune on `--split dev` only.
"""

import argparse
import json
import re
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean

from benchmarks.endpoint import Endpoint, EndpointError
from hermes_attune.formats.transcript import Transcript
from hermes_attune.markers.answers import UnusableAnswer, read_terms
from hermes_attune.markers.parser import Marker, find_markers
from hermes_attune.markers.prompt import build_prompt, recent_conversation

DATA = Path(__file__).parent / "data" / "marker_descriptions.jsonl"


@dataclass(frozen=True)
class Case:
    split: str
    group: str
    text: str
    answer: str
    """A pattern for the right term; empty when NONE is right."""
    history: Sequence[dict[str, str]] = ()

    @property
    def marker(self) -> Marker:
        # Forced, so that the parser's mistakes are not counted against the prompt.
        return find_markers(self.text.replace("{{", "{{ask: "))[0]


def _bare(case: Case) -> list[dict[str, str]]:
    question = f"Give only the exact term for this: {case.marker.query}"
    return [{"role": "user", "content": question}]


ARMS: dict[str, Callable[[Case], list[dict[str, str]]]] = {
    "bare": _bare,
    "no context": lambda case: build_prompt(replace(case.marker, sentence="")),
    "context": lambda case: build_prompt(
        case.marker, recent_conversation(Transcript(case.history))
    ),
}


def is_right(case: Case, reply: str) -> bool:
    """Exactly one term, the right one; or, when nothing fits, none."""
    try:
        terms = read_terms(reply)
    except UnusableAnswer:
        terms = []
    if not case.answer:
        return not terms
    return len(terms) == 1 and bool(re.search(case.answer, terms[0], re.I))


def report(cases: Sequence[Case], right: dict[str, list[bool]]) -> str:
    rows = [["Descriptions", "n", *right], ["---"] * (len(right) + 2)]
    for group in (*dict.fromkeys(case.group for case in cases), "all"):
        chosen = [index for index, case in enumerate(cases) if group in (case.group, "all")]
        counts = (sum(marks[index] for index in chosen) for marks in right.values())
        rows.append([group, str(len(chosen)), *map(str, counts)])
    lines = [*(f"| {' | '.join(row)} |" for row in rows), ""]
    for arm in ("bare", "no context"):
        gains = [100 * (a - b) for a, b in zip(right["context"], right[arm], strict=True)]
        low, high = paired_interval(gains)
        lines.append(f"context less {arm}: {low:+.0f} to {high:+.0f} points (95% interval)")
    return "\n".join(lines)


def paired_interval(differences: list[float], *, draws: int = 10_000) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of the mean difference, seeded."""
    generator = Random(0)
    means = sorted(fmean(generator.choices(differences, k=len(differences))) for _ in range(draws))
    return means[draws // 40], means[-1 - draws // 40]


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    Endpoint.add_arguments(parser)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--max-tokens", type=int, default=24, help="raise it for reasoning models")
    parser.add_argument("--parallel", type=int, default=8, help="requests at a time")
    parser.add_argument("--misses", action="store_true", help="print the wrong answers")
    arguments = parser.parse_args(argv)

    cases = [Case(**json.loads(line)) for line in DATA.read_text(encoding="utf-8").splitlines()]
    cases = [case for case in cases if case.split == arguments.split]
    ask = partial(Endpoint.from_arguments(arguments).chat, max_tokens=arguments.max_tokens)
    right: dict[str, list[bool]] = {}
    for arm, prompt in ARMS.items():
        try:
            with ThreadPoolExecutor(arguments.parallel) as pool:
                replies = [reply.text for reply in pool.map(ask, map(prompt, cases))]
        except EndpointError as error:
            print(f"{error}\nReplies so far are saved: run again to resume.", file=sys.stderr)
            return 1
        right[arm] = list(map(is_right, cases, replies))
        for case, reply, correct in zip(cases, replies, right[arm], strict=True):
            if arguments.misses and not correct:
                print(f"{arm}: {case.marker.query} -> {reply!r}")
    print(report(cases, right))
    return 0


if __name__ == "__main__":
    sys.exit(main())
