"""Accuracy of the push-back detector. Only totals are printed.

    python -m benchmarks.pushback [--data FOLDER]

The shipped model has seen every real conversation, so with the data folder each source is scored by
a model, thresholds included, that is trained without it. That needs the `train` extra.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

from hermes_attune import Attune, Briefing, Turn
from hermes_attune.core.labels import PUSHBACK
from hermes_attune.signals import pushback
from hermes_attune.signals.accuracy import Tally
from training.signals.pushback import corpus
from training.signals.pushback.corpus import Case

from .signals import calm_fired, f1

KINDS = (*PUSHBACK, "frustration")
WRITTEN = Path(__file__).parent / "data" / "pushback-test.jsonl"
ONLY_NUDGES = {"context_sources": {"time": False}, "rules": {"enabled": False}}


def briefed(
    cases: Sequence[Case], histories: Iterable[list[dict]]
) -> Iterator[tuple[Case, Briefing]]:
    attune = Attune(settings=ONLY_NUDGES)
    for number, (case, history) in enumerate(zip(cases, histories, strict=True)):
        yield case, attune.prepare(Turn(case.text, history=history, sender_id=str(number)))


def score(title: str, results: Sequence[tuple[Case, Briefing]]) -> None:
    kinds, nudged, pushed = Tally(), Tally(), Tally()
    for case, briefing in results:
        fired = {*briefing.pushback, *briefing.signals}
        kinds.add(case.labels, fired, {*KINDS} - case.unsure)
        if not case.labels and not case.unsure:
            nudged.calm["For this message only" in briefing.note] += 1
            pushed.calm[bool(briefing.pushback)] += 1
    print(f"\n{title}: {len(results)} turns")
    for kind in KINDS:
        if (counts := kinds.by_label[kind]).positives:
            shares = f"precision {counts.precision or 0:.2f}, recall {counts.recall:.2f}"
            print(f"  {kind:12}{counts.positives:4} cases  F1 {f1(counts)}  {shares}")
    print(f"  calm turns that get any nudge: {calm_fired(nudged)}")
    print(f"  calm turns taken for push-back: {calm_fired(pushed)}")


def real(data: Path) -> None:
    from training.signals.pushback.fit import train

    cases = list(corpus.conversations(data))
    with_calls, text_only, alone = [], [], []
    for source in sorted({case.source for case in cases}):
        left_out = [case for case in cases if case.source == source]
        model = train(data, [case for case in cases if case.source != source])
        with patch.object(pushback, "shipped", return_value=model):
            with_calls += briefed(left_out, (case.history for case in left_out))
            text_only += briefed(left_out, (case.without_calls for case in left_out))
            alone += briefed(left_out, ([] for _ in left_out))
    score("Real turns, each source left out in turn", with_calls)
    score("Without tool calls", text_only)
    score("Without history", alone)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pushback", description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds conversations/")
    if data := parser.parse_args().data:
        real(data)
    cases = list(corpus.written_cases(WRITTEN))
    results = list(briefed(cases, (case.history for case in cases)))
    score("Written cases", results)
    score("Of those, not in English", [each for each in results if each[0].lang != "en"])
    score("Without tool calls", list(briefed(cases, (case.without_calls for case in cases))))


if __name__ == "__main__":
    main()
