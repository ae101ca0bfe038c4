"""The input cost of folding, with no prediction, over the shapes of recorded conversations.

    python -m benchmarks.folding_cost SHAPES.jsonl

One conversation a line, with sizes in characters and no text:

    {"install": 0, "system_chars": 12000, "initial_chars": 0, "schema_chars": {"cronjob": 3400, …},
     "turns": [{"gap_s": 40, "added_chars": 1200, "calls": [["cronjob"], []]}, …]}

`calls` has the toolsets that each request of the turn called, and `gap_s` may be null. A shape
names toolsets, not tools, and `terminal` and `skills` mix core and folded tools. So two bounds are
priced: that their calls never reach the folded tool, and that they always do. Often-used tools are
learned as the product learns them, from the earlier lines of the same install.
"""

import argparse
import json
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.folding_tools import registered, sent_by_cli
from hermes_attune.core.tool import Tool
from hermes_attune.formats.requests import compact
from hermes_attune.routing.cost.frequent_tools import RECENT_REQUESTS, Past, cheaper_whole
from hermes_attune.routing.cost.pricing import Request, Sizes, Tariff, price
from hermes_attune.routing.fold.toolbox import Toolbox, group_of, is_core

COMPRESS_AT, COMPRESS_TO = 400_000, 80_000
Shape = dict[str, Any]


@dataclass(frozen=True)
class Provider:
    tariff: Tariff
    cache_life_s: float
    cold_share: float
    """The chance that a pause of unknown length outlasts the cache."""


PROVIDERS = {
    "no cache": Provider(Tariff(1, 1, output=0), 0, 1),
    "5-minute cache": Provider(Tariff(0.1, 1.25, output=0), 300, 0.4),
    "1-hour cache": Provider(Tariff(0.1, 1, output=0), 3_600, 0.12),
}


@dataclass
class Measured:
    """One toolset of today's Hermes."""

    whole: int = 0
    saved: int = 0
    manual: int = 0
    has_core: bool = False

    def at_size(self, chars: int, *, built_in: bool) -> Sizes:
        """A shape may come from an older Hermes, whose shorter schema folds to no less."""
        left = chars * (1 - self.saved / self.whole)
        if built_in and not self.has_core:
            left = max(left, self.whole - self.saved)
        saved = max(0, chars - left)
        return Sizes(saved, saved + (self.manual - self.saved) * max(1, chars / self.whole))


def measure() -> dict[str, Measured]:
    """By toolset. The entry "" stands for toolsets that today's Hermes does not have."""
    listed = {each["function"]["name"]: each for each in sent_by_cli({"mode": "off"})}
    in_cli = set(map(group_of, listed))
    others = [each for each in registered() if group_of(each["function"]["name"]) not in in_cli]
    toolbox = Toolbox.of([*listed.values(), *others])
    measured: dict[str, Measured] = defaultdict(Measured)
    for tool in toolbox.tools:
        toolset = group_of(tool.name)
        for entry in [measured[toolset], *([] if toolset in in_cli else [measured[""]])]:
            entry.whole += _chars(tool)
            if folded := toolbox.folds.get(tool.name):
                entry.saved += folded.saved_chars
                entry.manual += len(folded.manual.text)
        measured[toolset].has_core |= is_core(tool.name)
    return dict(measured)


def _chars(tool: Tool) -> int:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
    return len(compact({"type": "function", "function": function}))


def folded_sizes(shape: Shape, measured: dict[str, Measured]) -> dict[str, Sizes]:
    sizes = {}
    for toolset, chars in shape["schema_chars"].items():
        today = measured.get(toolset, measured[""])
        sizes[toolset] = today.at_size(chars, built_in=toolset in measured)
    return {toolset: each for toolset, each in sizes.items() if each.saved}


def requests_of(shape: Shape, provider: Provider, seed: int, core: set[str]) -> list[Request]:
    chance = random.Random(seed)
    history, requests = shape["initial_chars"], []
    for turn in shape["turns"]:
        gap = turn["gap_s"]
        cold = chance.random() < provider.cold_share if gap is None else gap > provider.cache_life_s
        if history > COMPRESS_AT:
            history = COMPRESS_TO
        for calls in turn["calls"]:
            requests.append(
                Request(shape["system_chars"] + history, cold, sorted(set(calls) - core))
            )
            history, cold = history + turn["added_chars"] / len(turn["calls"]), False
    return requests


def compare(
    shapes: list[Shape], sizes: list[dict[str, Sizes]], provider: Provider, core: set[str]
) -> str:
    whole, folded, floor = [], [], 0.0
    holds = count = 0
    earlier: dict[object, list[Past]] = defaultdict(list)
    for seed, (shape, foldable) in enumerate(zip(shapes, sizes, strict=True)):
        requests = requests_of(shape, provider, seed, core)
        listed, history = sum(shape["schema_chars"].values()), earlier[shape.get("install")]
        often_used = cheaper_whole(history)
        folds = {name: each for name, each in foldable.items() if name not in often_used}
        bill = price(requests, listed, folds, provider.tariff)
        history.append(Past(requests, provider.tariff, listed, foldable))
        while sum(len(each.requests) for each in history) > RECENT_REQUESTS:
            del history[0]
        whole.append(price(requests, listed, {}, provider.tariff).cost)
        folded.append(bill.cost)
        floor += price(requests, 0, {}, provider.tariff).cost
        holds, count = holds + bill.holds, count + len(requests)
    ratios = [after / before for after, before in zip(folded, whole, strict=True)]
    dearer = sum(ratio > 1 for ratio in ratios)
    return (
        f"total {sum(folded) / sum(whole):.3f} (floor {floor / sum(whole):.2f})  "
        f"median {median(ratios):.2f}  worst {max(ratios):.2f}  "
        f"dearer {dearer} ({dearer / len(ratios):.1%})  extra requests {holds / count:.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shapes", type=Path)
    path = parser.parse_args().shapes
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        shapes = [each for each in map(json.loads, filter(None, lines)) if each["schema_chars"]]
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read shapes from {path}: {error!r}")
    if not shapes:
        parser.error(f"{path} has no conversation with tools")
    measured = measure()
    print(f"{len(shapes)} conversations; input cost with the full list = 1")
    sizes = [folded_sizes(shape, measured) for shape in shapes]
    mixed = {toolset for toolset, each in measured.items() if each.has_core}
    for core in (mixed, set()):
        print(f"terminal and skills {'never' if core else 'always'} reach their folded tools")
        for name, provider in PROVIDERS.items():
            print(f"  {name:16}{compare(shapes, sizes, provider, core)}")


if __name__ == "__main__":
    main()
