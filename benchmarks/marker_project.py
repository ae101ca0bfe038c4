"""Is the thing that a marker describes among the candidates, and what does the search cost?

    python -m benchmarks.marker_project [--split dev] [--speed]

Installed packages are copied into scratch git repositories. The test split is held out, so only
the development split prints its misses.
"""

import argparse
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path

from benchmarks.marker_parser import DATA, wilson
from hermes_attune.markers.project.definitions import Definition, definitions
from hermes_attune.markers.project.ranking import Description, listed
from hermes_attune.markers.project.search import MAX_CANDIDATES, Project
from hermes_attune.services.git import Repository

SPEED_QUERY = "that function that retries failed uploads"
SPEED_PACKAGES = ("httpx", "rich", "radicale", "click", "starlette", "requests", "openai")


def installed(package: str) -> Path:
    return Path(find_spec(package).origin).parent


def commit(folder: Path) -> None:
    git = ["git", "-C", str(folder), "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for arguments in (["init", "-q"], ["add", "-A"], ["-c", "gc.auto=0", "commit", "-qm", "Add"]):
        subprocess.run([*git, *arguments], check=True)


def search(folder: Path, text: str) -> list[Definition]:
    description = Description(text)
    if description.is_general:
        return []
    return Project(Repository.containing(folder), str(folder)).candidates(description, math.inf)


def by_name(folder: Path, text: str) -> list[Definition]:
    """The baseline: the definitions whose names hold most of the description's words."""
    words = set(re.findall(r"\w{3,}", text.lower())) - listed("filler")
    found = [
        each
        for file in sorted(folder.rglob("*.py"))
        for each in definitions(file.relative_to(folder).as_posix(), file.read_text("utf-8"))
    ]
    found.sort(key=lambda each: -sum(word in each.name.lower() for word in words))
    return found[:MAX_CANDIDATES]


def place(row: dict[str, str], found: list[Definition]) -> float:
    pairs = [(each.name, each.path) for each in found]
    wanted = (row["name"], row["path"])
    return pairs.index(wanted) + 1 if wanted in pairs else math.inf


def accuracy(scratch: Path, split: str) -> None:
    lines = (DATA / f"project-{split}.jsonl").read_text(encoding="utf-8").splitlines()
    rows = list(map(json.loads, lines))
    sizes = Counter(row["package"] for row in rows)
    for package in sizes:
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(installed(package), scratch / package / package, ignore=skipped)
        commit(scratch / package)
    for way in (search, by_name):
        places = [place(row, way(scratch / row["package"], row["description"])) for row in rows]
        for top in (1, 5, MAX_CANDIDATES):
            right = sum(each <= top for each in places)
            low, high = wilson(right, len(rows))
            print(f"{way.__name__:8} top {top:2}: {right} of {len(rows)} ({low:.1%} to {high:.1%})")
        missed = [row for row, each in zip(rows, places, strict=True) if each == math.inf]
        for package, size in sizes.items():
            print(f"  {package}: {size - sum(row['package'] == package for row in missed)}/{size}")
        for row in missed if split == "dev" and way is search else ():
            print(f"  missed: {row['description']} -> {row['name']}")


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Median milliseconds of CPU, git's included, and on the clock."""
    runs = []
    for _ in range(3):
        cpu, clock = sum(os.times()[:4]), time.perf_counter()
        work()
        runs.append((1000 * (sum(os.times()[:4]) - cpu), 1000 * (time.perf_counter() - clock)))
    return tuple(map(statistics.median, zip(*runs, strict=True)))


def speed(scratch: Path) -> None:
    sources = sorted(file for name in SPEED_PACKAGES for file in installed(name).rglob("*.py"))
    for size in (2_000, 20_000):
        folder = scratch / str(size)
        for number, source in enumerate(islice(cycle(sources), size)):
            (folder / str(number // 50)).mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, folder / str(number // 50) / f"{number}_{source.name}")
        commit(folder)
        grep = ["git", "-C", str(folder), "grep", "-I", "-i", "-n", "upload"]
        bare = timed(partial(subprocess.run, grep, capture_output=True))
        ours = timed(partial(search, folder, SPEED_QUERY))
        for label, a, b in zip(("CPU", "clock"), ours, bare, strict=True):
            print(f"{size} files, {label}: {a:.0f} ms, git grep {b:.0f} ms, {a / b:.1f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        speed(Path(scratch)) if arguments.speed else accuracy(Path(scratch), arguments.split)


if __name__ == "__main__":
    main()
