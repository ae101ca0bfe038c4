"""100,000 turns through every callback in one process, over 200 simulated days."""

import argparse
import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import median

import psutil

TURNS_PER_DAY = 500
TURNS_PER_CONVERSATION = 20
PEOPLE = 50
REPORTS = 10


class Clock:
    def __init__(self) -> None:
        self.now = time.time()

    def __call__(self) -> float:
        return self.now


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=100_000)
    total = parser.parse_args().turns
    time.time = clock = Clock()  # before the plugin is imported, as it binds its default clock
    from benchmarks import keywords
    from benchmarks.hooks import Callbacks, read_messages

    messages = cycle(read_messages(None))
    print("  turns  day  time per turn, keywords = 1  memory MB  store MB")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        callbacks, history, baseline, whole = Callbacks(Path(folder)), [], [], []
        for number, text in zip(range(total), messages, strict=False):
            clock.now += 86_400 / TURNS_PER_DAY
            conversation, place = divmod(number, TURNS_PER_CONVERSATION)
            history = history if place else []
            ids = {
                "platform": "telegram",
                "sender_id": str(conversation % PEOPLE),
                "session_id": f"s{conversation}",
                "turn_id": f"t{number}",
            }
            started = time.perf_counter()
            keywords.detect(text)
            between = time.perf_counter()
            callbacks.before_turn(text, history, **ids)
            callbacks.rest_of_turn(history, **ids)
            whole.append(time.perf_counter() - between)
            baseline.append(between - started)
            if len(whole) == total // REPORTS:
                _report(number + 1, median(whole) / median(baseline), Path(folder))
                baseline, whole = [], []


def _report(turns: int, ratio: float, home: Path) -> None:
    memory = psutil.Process().memory_info().rss / 1e6
    stored = sum(file.stat().st_size for file in (home / "attune").iterdir()) / 1e6
    day = turns // TURNS_PER_DAY
    print(f"{turns:7} {day:4} {ratio:28.1f} {memory:10.1f} {stored:9.1f}", flush=True)


if __name__ == "__main__":
    main()
