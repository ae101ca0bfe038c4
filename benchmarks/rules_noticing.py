"""How well rules are noticed in written cases or in labelled conversations, and at what cost."""

import argparse
import json
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks import keywords
from hermes_attune import Attune, Turn
from hermes_attune.rules.noticing import statements_in
from hermes_attune.text.own_words import own_words

WRITTEN = Path(__file__).parent / "data" / "rules-test.jsonl"


def rows_of(path: Path) -> list[dict]:
    """Lines have `text` and `rules`, or `turns` that each have `user` and `rules`."""
    lines = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [{"lang": line["lang"], **row} for line in lines for row in line.get("turns", [line])]


def score(row: dict, attune: Attune) -> dict[str, tuple[int, int]]:
    """For each measure, this row's hits and chances."""
    found, real = attune.prepare(Turn(row.get("text") or row["user"])).rules, row["rules"]
    checkable = any(each.get("check", "none") != "none" for each in real)
    lasting = [each for each in found if each["scope"] == "lasting"]
    outlives = any(each["scope"] != "turn" for each in real)
    both = bool(found and real)
    scopes = [{each["scope"] for each in rules} for rules in (found, real)]
    return {
        "found, and has a rule": (both, bool(found)),
        "has a rule, and found": (both, bool(real)),
        f"  in {row['lang']}": (both, bool(real)),
        "has a checkable rule, and found": (both and checkable, checkable),
        "has none, and found": (bool(found) and not real, not real),
        "kept as lasting, and meant beyond its turn": (len(lasting) * outlives, len(lasting)),
        "found with the labelled scopes": (both and scopes[0] == scopes[1], both),
    }


def cost(texts: list[str]) -> None:
    def mean_ms(work) -> float:
        times = []
        for text in texts:
            started = time.thread_time()
            work(text)
            times.append(time.thread_time() - started)
        return mean(times) * 1000

    baseline = mean_ms(keywords.detect)
    noticing = mean_ms(lambda text: statements_in(own_words(text, whole=True)))
    print(f"noticing: {noticing:.3f} ms, {noticing / baseline:.1f} times the keyword baseline")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=WRITTEN)
    rows = rows_of(parser.parse_args().file)
    hits, chances = Counter(), Counter()
    for row in rows:
        attune = Attune(settings={"routing": {"mode": "off"}, "markers": {"enabled": False}})
        for measure, (hit, chance) in score(row, attune).items():
            hits[measure] += hit
            chances[measure] += chance
        attune.close()
    print(f"{len(rows)} messages")
    for measure, total in sorted((+chances).items(), key=lambda each: each[0][0] == " "):
        print(f"{measure}: {hits[measure]} of {total} ({hits[measure] / total:.0%})")
    cost([row.get("text") or row["user"] for row in rows])


if __name__ == "__main__":
    main()
