"""Accuracy of the push-back detector. Only totals are printed.

    python -m benchmarks.pushback [--data FOLDER]

The shipped model has seen every real conversation, so with the data folder a model is trained
again without the held-out sources, and scored on those. That needs the `train` extra.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

from hermes_attune import Attune, Turn
from hermes_attune.core.labels import PUSHBACK
from hermes_attune.signals import pushback
from hermes_attune.signals.accuracy import Tally
from training.signals.corpus import records
from training.signals.pushback import corpus
from training.signals.pushback.corpus import Case

from .signals import calm_fired, f1

KINDS = (*PUSHBACK, "frustration")
WRITTEN = Path(__file__).parent / "data" / "pushback-test.jsonl"
ONLY_NUDGES = {"context_sources": {"time": False}, "rules": {"enabled": False}}


def score(title: str, cases: Sequence[Case], histories: Sequence[list[dict]]) -> None:
    attune, kinds, nudged, pushed = Attune(settings=ONLY_NUDGES), Tally(), Tally(), Tally()
    for number, (case, history) in enumerate(zip(cases, histories, strict=True)):
        briefing = attune.prepare(Turn(case.text, history=history, sender_id=str(number)))
        fired = {*briefing.pushback, *briefing.signals}
        kinds.add(case.labels, fired, {*KINDS} - case.unsure)
        if not case.labels and not case.unsure:
            nudged.calm["For this message only" in briefing.note] += 1
            pushed.calm[bool(briefing.pushback)] += 1
    print(f"\n{title}: {len(cases)} turns")
    for kind in KINDS:
        if (counts := kinds.by_label[kind]).positives:
            shares = f"precision {counts.precision or 0:.2f}, recall {counts.recall:.2f}"
            print(f"  {kind:12}{counts.positives:4} cases  F1 {f1(counts)}  {shares}")
    print(f"  calm turns that get any nudge: {calm_fired(nudged)}")
    print(f"  calm turns taken for push-back: {calm_fired(pushed)}")


def real(data: Path) -> None:
    from training.signals.pushback.fit import train

    cases = list(corpus.conversations(data))
    held_out = [case for case in cases if case.source in corpus.HELD_OUT]
    model = train(data, [case for case in cases if case.source not in corpus.HELD_OUT])
    with patch.object(pushback, "shipped", lambda: model):
        score("Held-out sources", held_out, [case.history for case in held_out])
        score("Without tool calls", held_out, [case.without_calls for case in held_out])
        score("Without history", held_out, [[]] * len(held_out))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pushback", description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds conversations/")
    if data := parser.parse_args().data:
        real(data)
    cases = [
        Case(row["text"], row["history"], frozenset(row["labels"]), frozenset(), "", row["lang"])
        for row in records(WRITTEN)
    ]
    score("Written cases", cases, [case.history for case in cases])
    others = [case for case in cases if case.lang != "en"]
    score("Of those, not in English", others, [case.history for case in others])


if __name__ == "__main__":
    main()
