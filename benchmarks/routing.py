"""The router's accuracy, speed and memory: python -m benchmarks.routing [--data FOLDER]"""

import argparse
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import mean

from hermes_attune.core.tool import Tool
from hermes_attune.formats.transcript import Transcript
from hermes_attune.routing.predict.classifier import shipped
from hermes_attune.routing.predict.prediction import predict
from hermes_attune.routing.predict.terms import concepts
from hermes_attune.text.tokens import words_of
from training.routing import corpus

from . import keywords
from . import routing_scores as scores
from .folding_tools import registered

ROUNDS = 9


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.routing", description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds routing/ and signals/")
    parser.add_argument(
        "--split", choices=("dev", "test"), default="dev", help="never tune against test"
    )
    args = parser.parse_args()
    _print_memory()
    written = _not_in_training(corpus.written(args.split))
    _print_outcomes(f"Model-written requests ({args.split})", scores.toolset_scores(written))
    built_in = [_as_tool(entry["function"]) for entry in registered()]
    workloads = {"written requests": (written, built_in)}
    if args.data:
        real = corpus.real_prompts(args.data, args.split)
        _print_public(args.data, real)
        catalog = scores.pooled_catalog(args.data, built_in)
        _print_catalogs(args.data, args.split, catalog)
        workloads["real prompts"] = (real, built_in)
        workloads[f"real prompts, {len(catalog)} tools"] = (real, catalog)
    _print_times(workloads)


def _not_in_training(rows: Sequence[corpus.Request]) -> list[corpus.Request]:
    """Short requests get written twice by chance."""

    def wording(row: corpus.Request) -> tuple[str, ...]:
        return tuple(filter(str.isalnum, words_of(f"{row.assistant} {row.text}")))

    trained = set(map(wording, corpus.written("train")))
    return [row for row in rows if wording(row) not in trained]


def _as_tool(schema: Mapping) -> Tool:
    return Tool(schema["name"], schema.get("description", ""), schema.get("parameters", {}))


def _print_memory() -> None:
    tracemalloc.start()
    for name, load in (("weights", shipped), ("with the lexicon", concepts)):
        load()
        print(f"Memory, {name}: {tracemalloc.get_traced_memory()[0] / 1e6:.1f} MB")
    tracemalloc.stop()


def _print_outcomes(title: str, outcomes: Mapping[str, Sequence[bool]]) -> None:
    print(f"\n{title}")
    for name, each in sorted(outcomes.items()):
        print(f"  {name:56}{mean(each):7.1%} of {len(each)}")


def _print_public(data: Path, real: Sequence[corpus.Request]) -> None:
    unseen = corpus.public(data, train_ok=False)
    xsid = [row for row in unseen if row.source == "xsid" and row.language in corpus.LANGUAGES]
    _print_outcomes("xSID", scores.toolset_scores(xsid))
    chat = [row for row in real if row.source == "chat"]
    _print_outcomes("Real chat prompts, taken to need no tool", scores.toolset_scores(chat))


def _print_catalogs(data: Path, split: str, catalog: Sequence[Tool]) -> None:
    ours, theirs = scores.our_ranker(catalog), scores.hermes_ranker(catalog)
    print(f"\nRecall at 10 among {len(catalog)} tools: ours, Hermes' BM25")
    for name, rows in scores.catalog_queries(data, split):
        recalls = "".join(f"{scores.recall_at_ten(rank, rows):7.2f}" for rank in (ours, theirs))
        print(f"  {name:20}{recalls}  ({len(rows)} requests)")


def _print_times(workloads: Mapping[str, tuple[Sequence[corpus.Request], Sequence[Tool]]]) -> None:
    print("\nCPU time per message: prediction, keyword baseline, ratio")
    for name, (rows, tools) in workloads.items():
        ours, baseline = _time_both(rows, tuple(tools))
        print(f"  {name:28}{ours * 1e6:6.0f} µs{baseline * 1e6:6.0f} µs{ours / baseline:6.1f}")


def _time_both(rows: Sequence[corpus.Request], tools: tuple[Tool, ...]) -> tuple[float, float]:
    """The fastest of several interleaved rounds. A row with no history gets a finished exchange."""
    earlier = [{"role": "user", "content": "hello"}, {"role": "assistant", "content": "Hello."}]
    turns = [(row.text, row.history or earlier) for row in rows]
    rounds = [
        (
            _seconds(
                lambda: [predict(text, Transcript(history), tools=tools) for text, history in turns]
            ),
            _seconds(lambda: [keywords.detect(text) for text, _ in turns]),
        )
        for _ in range(ROUNDS)
    ]
    ours, baseline = (min(each) / len(turns) for each in zip(*rounds, strict=True))
    return ours, baseline


def _seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


if __name__ == "__main__":
    main()
