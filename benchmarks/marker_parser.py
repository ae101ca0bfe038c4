"""How often are a message's markers found exactly, and its template braces left alone?

    python -m benchmarks.marker_parser [--split dev]

The test split is held out, so only the development split prints its misses.
"""

import argparse
import json
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hermes_attune.formats.wrappers import unwrap
from hermes_attune.markers.parser import find_markers

DATA = Path(__file__).parent / "data"
Found = list[tuple[str, str]]


def load(split: str) -> list[dict[str, Any]]:
    lines = (DATA / f"markers-{split}.jsonl").read_text(encoding="utf-8").split("\n")
    return [json.loads(line) for line in lines if line]


def ours(text: str) -> Found:
    return [(marker.kind, marker.query) for marker in find_markers(unwrap(text) or "")]


def every_pair(text: str) -> Found:
    """The baseline: whatever stands in double braces is a marker."""
    pairs = re.findall(r"\{\{\s*(?:(ask|search):)?([^{}]*)\}\}", text, re.I)
    found = [(kind.lower() or "ask", " ".join(query.split())) for kind, query in pairs]
    return [(kind, query) for kind, query in found if query]


def is_exact(row: dict[str, Any], parse: Callable[[str], Found]) -> bool:
    expected = [(each["kind"], " ".join(each["query"].split())) for each in row["markers"]]
    return parse(row["text"]) == list(dict.fromkeys(expected))


def wilson(right: int, total: int, z: float = 1.96) -> tuple[float, float]:
    centre = right + z * z / 2
    spread = z * math.sqrt(right * (total - right) / total + z * z / 4)
    return (centre - spread) / (total + z * z), (centre + spread) / (total + z * z)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    split = parser.parse_args(argv).split
    rows = load(split)
    for side, has_markers in (("with markers", True), ("without", False)):
        chosen = [row for row in rows if bool(row["markers"]) == has_markers]
        for parse in (ours, every_pair):
            right, total = sum(is_exact(row, parse) for row in chosen), len(chosen)
            low, high = wilson(right, total)
            share = f"{right / total:.1%} ({low:.1%} to {high:.1%})"
            print(f"{side:13}{parse.__name__:11}{right:4} of {total}  {share}")
    for row in rows:
        if split == "dev" and not is_exact(row, ours):
            print(f"missed: {row['text']!r} -> {ours(row['text'])}")


if __name__ == "__main__":
    main()
