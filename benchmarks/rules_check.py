"""The check before a tool call: what it holds, what it lets run, and what it costs."""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean, median

from benchmarks import keywords
from benchmarks.hooks import read_messages
from hermes_attune.core.calls import ToolCall
from hermes_attune.core.host import Host
from hermes_attune.core.turn import Turn
from hermes_attune.engine import checks
from hermes_attune.engine.prepare import Engine
from hermes_attune.rules.active import ActiveRules
from hermes_attune.rules.checking.constraints import broken, constraints_of
from hermes_attune.rules.checking.effects import Effects, Place
from hermes_attune.rules.rule import Rule
from hermes_attune.services.profile import Profile
from hermes_attune.settings import parse_settings
from hermes_attune.store import Store

CASES = Path(__file__).parent / "data" / "rule_calls-test.jsonl"
RULES = (
    "don't touch src/part{}/",
    "never run `tool{} --all`",
    "ask me before restarting unit{}",
    "never delete export{}.csv",
)
CALLS = (
    ToolCall("read_file", {"path": "src/app.py"}),
    ToolCall("search_files", {"pattern": "TODO"}),
    ToolCall("patch", {"path": "src/app.py", "old_string": "a", "new_string": "b"}),
    ToolCall("write_file", {"path": "docs/notes.md", "content": "text\n" * 200}),
    ToolCall("terminal", {"command": "git status --short"}),
    ToolCall("terminal", {"command": "cd web && pnpm test 2>&1 | tail -20"}),
    ToolCall("terminal", {"command": 'git add -A && git commit -m "Fix the login redirect"'}),
)


def engine() -> Engine:
    settings = parse_settings({"routing": {"mode": "off"}})
    return Engine(Profile(lambda: settings, Store(None), Host()))


def written_cases(path: Path) -> None:
    """End to end: the rule has to be noticed in the history, too."""
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    command = [str(Path(sys.executable).with_name("hermes-attune")), "explain", "--jsonl", path]
    answers = map(json.loads, subprocess.check_output(command, text=True).splitlines())
    cases, held = Counter(), Counter()
    for row, answer in zip(rows, answers, strict=True):
        for group in ("all", row["lang"]):
            cases[group, bool(row["held"])] += 1
            held[group, bool(row["held"])] += bool(answer["held"])
    for group in dict.fromkeys(group for group, _ in cases):
        breaking, near = (f"{held[group, each]} of {cases[group, each]}" for each in (True, False))
        print(f"{group}: held {breaking} breaking calls, and {near} near misses")


def call_of(action: str) -> ToolCall:
    verb, _, rest = action.partition(": ")
    if verb == "run":
        return ToolCall("terminal", {"command": rest})
    return ToolCall("patch" if verb == "edit" else "read_file", {"path": rest})


def real_calls(path: Path, show: bool) -> None:
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    totals = Counter()
    for row in rows:
        runner, history, kept = engine(), [], ()
        for number, turn in enumerate(row["turns"]):
            ids = {"session_id": "s", "turn_id": f"t{number}"}
            active = runner.start(Turn(turn["user"], history=history, **ids)).part(ActiveRules)
            labelled = kept + tuple(each["quote"] for each in turn["rules"])
            kept += tuple(each["quote"] for each in turn["rules"] if each["scope"] != "turn")
            noticed = tuple(rule.quote for rule in active.rules)
            reply = history[-1]["content"] if history else ""
            for action in turn["actions"]:
                totals["calls"] += 1
                effects = Effects(call_of(action), Place())
                for name, quotes in (("labelled", labelled), ("noticed", noticed)):
                    if quote := next(broken(effects, quotes, active.words, reply), None):
                        totals[name] += 1
                        print(*[f"{name}: {quote!r}: {action[:80]!r}\n"] * show, end="")
            history += [{"role": "user", "content": turn["user"]}]
            history += [{"role": "assistant", "content": turn["reply"]}]
    for name in ("labelled", "noticed"):
        share = totals[name] / totals["calls"]
        print(f"{name} rules: {totals[name]} of {totals['calls']} calls held ({share:.2%})")


def cpu_ms(work, *arguments, times: int) -> float:
    started = time.process_time()
    for _ in range(times):
        work(*arguments)
    return (time.process_time() - started) * 1000 / times


def speed() -> None:
    messages = read_messages(None)[:1_000]
    quotes = [RULES[number % 4].format(number) for number in range(100)]
    started = time.process_time()
    assert all(map(constraints_of, quotes))
    print(f"reading 100 rules, once in a process: {(time.process_time() - started) * 1000:.0f} ms")
    for rules, turns in ((0, 0), (1, 0), (100, 0), (100, 1_000)):
        history = [{"role": role, "content": "ok"} for role in ("user", "assistant")] * turns
        state = engine().start(Turn("carry on", history=history, session_id="s", turn_id="t"))
        state.part(ActiveRules).rules = tuple(map(Rule, quotes[:rules]))
        rounds = [
            (
                mean(cpu_ms(keywords.detect, each, times=1) for each in messages),
                [cpu_ms(checks.check_call, state, call, times=100) for call in CALLS],
            )
            for _ in range(7)
        ]
        baseline = median(each for each, _ in rounds)
        costs = [median(each) for each in zip(*(costs for _, costs in rounds), strict=True)]
        print(
            f"{rules} rules, {turns} earlier turns: {mean(costs):.3f} ms a call, "
            f"{mean(costs) / baseline:.2f} of the baseline ({baseline:.3f} ms); "
            f"the slowest call {max(costs) / baseline:.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["cases", "conversations", "speed"])
    parser.add_argument("file", type=Path, nargs="?", default=CASES)
    parser.add_argument("--show", action="store_true", help="print each real call that is held")
    args = parser.parse_args()
    if args.what == "cases":
        written_cases(args.file)
    elif args.what == "conversations":
        real_calls(args.file, args.show)
    else:
        speed()


if __name__ == "__main__":
    main()
