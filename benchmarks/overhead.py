"""What the plugin costs by default: at Hermes' start, on each turn, and on a huge message.

All times are CPU time.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from benchmarks import keywords
from benchmarks.hooks import Callbacks, read_messages
from hermes_attune.hermes.probe import scratch

TURNS_PER_CONVERSATION = 10
START = """
import json, os, time, psutil
import hermes_cli.main, cli, run_agent
from hermes_cli.plugins import discover_plugins, invoke_hook
discover_plugins()
def rss(): return psutil.Process().memory_info().rss / 1e6
started, loaded = time.process_time(), rss()
invoke_hook("pre_llm_call", user_message="this still won't compile", conversation_history=[],
            platform="cli", session_id="s", turn_id="t")
print(json.dumps([started, loaded, time.process_time() - started, rss()]), flush=True)
os._exit(0)
"""


def start_up(folder: Path, runs: int) -> None:
    samples: dict[bool, list[list[float]]] = {True: [], False: []}
    for _ in range(runs + 1):
        for enabled, found in samples.items():
            home = folder / str(enabled) / ".hermes"
            scratch.prepare_home(home)
            config = {"plugins": {"enabled": ["attune"] if enabled else []}}
            (home / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
            command, env = [sys.executable, "-c", START], scratch.bare_environment(home)
            found.append(json.loads(subprocess.check_output(command, env=env, cwd=home.parent)))
    # The first run of each fills caches.
    on, off = ([median(each) for each in zip(*samples[key][1:], strict=True)] for key in samples)
    print(f"start-up CPU time: {on[0] / off[0]:.3f} of Hermes alone ({off[0]:.2f} s)")
    print(f"memory once loaded: {on[1] - off[1]:+.1f} MB, of {off[1]:.0f} MB")
    print(f"first turn: {(on[2] - off[2]) * 1000:.0f} ms, and {on[3] - off[3]:+.1f} MB in all")


def turns(callbacks: Callbacks, messages: list[str]) -> None:
    baseline, hook, rest = [], [], []
    history: list[dict[str, str]] = []
    for number, text in enumerate(messages):
        conversation, place = divmod(number, TURNS_PER_CONVERSATION)
        history = history if place else []
        ids = {"platform": "cli", "session_id": f"s{conversation}", "turn_id": f"t{number}"}
        marks = [time.process_time()]
        keywords.detect(text)
        marks.append(time.process_time())
        callbacks.before_turn(text, history, **ids)
        marks.append(time.process_time())
        callbacks.rest_of_turn(history, **ids)
        marks.append(time.process_time())
        for index, times in enumerate((baseline, hook, rest)):
            times.append((marks[index + 1] - marks[index]) * 1000)
    length = median(map(len, messages))
    print(
        f"keywords: {median(baseline):.3f} ms ({len(messages)} messages, median {length:g} chars)"
    )
    print(
        f"hook with journal: {median(hook) / median(baseline):.1f} times that "
        f"({median(hook):.2f} ms; 99th percentile {quantiles(hook, n=100)[-1]:.1f} ms)"
    )
    print(f"middleware and later hooks: {median(rest) / median(baseline):.1f} times that")


def huge_messages(callbacks: Callbacks) -> None:
    slowest = 0.0
    for unit in (
        "why is this still broken ",
        "x",
        "ERROR a.b: c\n",
        "还是不行",
        "{{ a }}",
        "[",
        "\0",
    ):
        text, times = unit * (10**7 // len(unit.encode())), []
        for number in range(5):
            started = time.process_time()
            callbacks.before_turn(text, [], platform="cli", session_id="h", turn_id=f"h{number}")
            times.append(time.process_time() - started)
        slowest = max(slowest, median(times))
    print(f"10 MB message, slowest of 7 kinds: {slowest * 1000:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=Path, help="JSON Lines with `text`")
    parser.add_argument("--starts", type=int, default=15, help="of Hermes, with and without")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if args.starts:
            start_up(Path(folder), args.starts)
        callbacks = Callbacks(Path(folder))
        turns(callbacks, read_messages(args.messages)[:3000])
        huge_messages(callbacks)


if __name__ == "__main__":
    main()
