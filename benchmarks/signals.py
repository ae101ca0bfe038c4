"""Accuracy, speed and memory of the detector beside the keyword baseline.

    python -m benchmarks.signals [--data FOLDER]

Accuracy is on the test split and the check batches, and only totals are printed. Real turns need
the data folder.
"""

import argparse
import statistics
import time
import tracemalloc
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from hermes_attune import detect_signals
from hermes_attune.signals import detector
from hermes_attune.signals.accuracy import Counts, Tally, wilson
from hermes_attune.signals.scorer import WEIGHTS
from hermes_attune.text.linear import LinearModel
from hermes_attune.text.own_words import own_words
from hermes_attune.text.tokens import words_of
from training.signals.corpus import LANGUAGES, Row, real_turns, written_rows

from . import keywords

DETECTORS = {"keywords": keywords.detect, "attune": detect_signals}
ROUNDS = 9


def tally(detect: Callable[[str], dict[str, bool]], rows: Sequence[Row]) -> Tally:
    counted = Tally()
    for row in rows:
        fired = [state for state, fires in detect(row.text).items() if fires]
        counted.add(row.labels & {*detector.STATES}, fired, row.judged & {*detector.STATES})
    return counted


def wording(row: Row) -> str:
    return " ".join(filter(str.isalpha, words_of(row.text)))


def f1(counts: Counts) -> str:
    return "{:.2f} ({:.2f}-{:.2f})".format(counts.f1 or 0, *counts.f1_interval)


def calm_fired(counted: Tally) -> str:
    fired, calm = counted.calm[True], counted.calm.total()
    return "{:.1%} ({:.1%}-{:.1%}) of {}".format(fired / calm, *wilson(fired, calm), calm)


def compare(title: str, rows: Sequence[Row], per_state: Collection[str] = ()) -> None:
    tallies = [tally(detect, rows) for detect in DETECTORS.values()]

    def line(name: str, figure: Callable[[Tally], str]) -> None:
        print(f"  {name:20}" + "".join(f"{figure(each):30}" for each in tallies).rstrip())

    print(f"\n{title}: {len(rows)} messages")
    for state in per_state:
        if positives := tallies[0].by_label[state].positives:
            line(f"{state} ({positives})", lambda each, state=state: f1(each.by_label[state]))
    if tallies[0].micro.positives:
        line("micro F1", lambda each: f1(each.micro))
        line("macro F1", lambda each: f"{each.macro_f1:.2f}")
    if tallies[0].calm:
        line("calm that fire", calm_fired)


def topics(rows: Sequence[Row]) -> None:
    counted = Tally()
    for row in rows:
        counted.add(row.labels, detector.read(own_words(row.text)).topics, detector.TOPICS)
    print(f"\nTopics: {len(rows)} messages, micro F1 {f1(counted.micro)}")
    print("  " + ", ".join(f"{t} {counted.by_label[t].f1 or 0:.2f}" for t in detector.TOPICS))


def seconds(work: Callable[[str], object], text: str) -> float:
    started = time.perf_counter()
    work(text)
    return time.perf_counter() - started


def speed(title: str, texts: Sequence[str]) -> None:
    """Each message's best of several interleaved rounds, which a busy machine disturbs least."""
    best = {name: [float("inf")] * len(texts) for name in DETECTORS}
    for _ in range(ROUNDS):
        for name, detect in DETECTORS.items():
            best[name] = list(map(min, best[name], [seconds(detect, text) for text in texts]))
    base, ours = (statistics.median(best[name]) * 1e6 for name in DETECTORS)
    print(f"  {title:20}{base:10.0f} µs{ours:10.0f} µs   ratio {ours / base:.2f}")


def costs(sets: dict[str, Sequence[Row]]) -> None:
    print("\nMedian time per message")
    for title, rows in sets.items():
        speed(title, [row.text for row in rows])
    for size in (100, 1_000, 10_000, 100_000):
        speed(f"{size} characters", [("Move the report to the shared folder. " * size)[:size]])
    log = "2025-01-01 10:00:00 INFO request served\n" * 250_000
    print(f"\nown_words on 10 MB: {min(seconds(own_words, log) for _ in range(3)) * 1e3:.1f} ms")
    loading = min(seconds(lambda _: LinearModel.load(WEIGHTS), "") for _ in range(3))
    tracemalloc.start()
    model = LinearModel.load(WEIGHTS)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    print(
        f"Weights: {len(model.weights)} features, {WEIGHTS.stat().st_size / 1e6:.2f} MB on disk, "
        f"{held / 1e6:.1f} MB loaded in {loading * 1e3:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.signals", description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds signals/")
    data = parser.parse_args().data
    # Short messages recur by chance, and one that was trained on proves nothing.
    seen = {wording(row) for row in written_rows("train", "dev")}
    written = [row for row in written_rows("test", "check") if wording(row) not in seen]

    def batch(name: str) -> list[Row]:
        return [row for row in written if row.group == name]

    print(" " * 22 + "".join(f"{name:30}" for name in DETECTORS))
    timed = {"clear English": batch("en/test-clear")}
    if data:
        timed["real turns"] = real = list(real_turns(data, "test"))
        compare("Real turns", real, detector.STATES)
    compare("Clear English", timed["clear English"], detector.STATES)
    compare("Innocent uses", batch("en/test-innocent"))
    compare("Common trigger words", batch("en/check-triggers"))
    compare("Oblique English", batch("en/check-oblique"))
    timed["other languages"] = others = [row for row in written if row.lang in LANGUAGES[1:]]
    compare("Six other languages", others)
    for lang in LANGUAGES[1:]:
        compare(lang, batch(f"{lang}/test-clear"))
    compare("Unknown languages", batch("other/test-unknown"))
    topics(batch("en/test-topics"))
    costs(timed)


if __name__ == "__main__":
    main()
