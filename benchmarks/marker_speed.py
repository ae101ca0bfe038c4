"""Five markers against one, through real Hermes; and the parser's growth on hostile text.

    python -m benchmarks.marker_speed

The model is a stand-in on loopback that takes a fixed time for each marker.
"""

import argparse
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path
from statistics import median

from hermes_attune.hermes.probe.stand_in import REPLY
from hermes_attune.markers.parser import find_markers

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from rig.hermes import Hermes

HOSTILE_UNITS = (
    *("{{", "{{a", "{{{a}", "{{a}}", "`", "``a", "\\a{b}", "{% raw %}", "<pre>", "~~~\n", " "),
    *("{{the thing that works}} ", "{{那个东西}}", "{{" + "a." * 140 + "}}", '{{a "' * 9 + "}}"),
)


def time_turns(latency: float, rounds: int) -> dict[int, float]:
    """The median seconds of a whole turn, by its number of markers. Runs are interleaved."""

    def answer(body: dict) -> str:
        if body.get("tools"):
            return REPLY
        time.sleep(latency)
        return "term"

    times: dict[int, list[float]] = {1: [], 5: []}
    with tempfile.TemporaryDirectory() as root:
        hermes = Hermes(Path(root))
        hermes.model.answer = answer
        try:
            hermes.say("{{ask: warm up}}")
            for run in range(rounds):
                for count, seconds in times.items():
                    text = " ".join(f"{{{{ask: {run} {count} {each}}}}}" for each in range(count))
                    started = time.perf_counter()
                    reply = hermes.say(text)
                    seconds.append(time.perf_counter() - started)
                    if reply.count("↳ read") != count:
                        raise SystemExit(f"Not every marker resolved:\n{reply}")
        finally:
            hermes.close()
    return {count: median(seconds) for count, seconds in times.items()}


def parse_seconds(unit: str, chars: int) -> float:
    work = partial(find_markers, "{{ask: x}}\n" + unit * (chars // len(unit)))
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=1.0, help="the model's seconds a marker")
    # Nine rounds stay under the hourly cap.
    turns = time_turns(parser.parse_args().latency, rounds=9)
    print(f"one marker {turns[1]:.2f} s, five {turns[5]:.2f} s: {turns[5] / turns[1]:.2f} times")
    pairs = [(parse_seconds(unit, 16_000), parse_seconds(unit, 128_000)) for unit in HOSTILE_UNITS]
    growth = max(large / small for small, large in pairs)
    print(f"hostile text, 8 times as long: at most {growth:.1f} times the parser's CPU time")
    print(f"slowest hostile message of 16,000 characters: {1000 * max(pairs)[0]:.0f} ms")


if __name__ == "__main__":
    main()
