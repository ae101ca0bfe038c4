"""Does a real model do as well with folded tools? The same tasks go to it in three arms.

    python -m benchmarks.folding_model --base-url http://127.0.0.1:8080/v1 --model NAME

full       Hermes' tool list as it is
held       folded; the first call of a folded tool is answered with its manual, as on a miss
announced  folded; the right tool's manual is in the note, as after a correct prediction

No tool is run. The call that would have run is scored: is it the right tool, do its arguments
satisfy the full schema, and do they hold the values that the task asks for?
"""

import argparse
import json
import re
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

from benchmarks.endpoint import Endpoint, EndpointError
from benchmarks.folding_tools import Entries, sent_by_cli
from hermes_attune.routing.fold.holding import Gate
from hermes_attune.routing.fold.manuals import find_additions
from hermes_attune.routing.fold.toolbox import Toolbox
from hermes_attune.routing.fold.turn_router import fold_entries
from hermes_attune.text.note import wrap

TASKS = Path(__file__).parent / "data" / "folding_tasks.jsonl"
ARMS = ("full", "held", "announced")
MEASURES = ("right tool", "valid arguments", "right values")
SYSTEM_PROMPT = "You are an agent with tools. Do what the user asks by calling a tool."
MAX_REQUESTS = 4

Call = dict[str, Any]


@dataclass(frozen=True)
class Task:
    text: str
    tool: str
    values: Mapping[str, str | None]
    """For each argument that matters, a pattern that its value must contain, or None for none."""


@dataclass(frozen=True)
class Trial:
    scores: dict[str, bool]
    held: bool
    call: Call | None


def attempt(endpoint: Endpoint, entries: Entries, max_tokens: int, arm: str, task: Task) -> Trial:
    toolbox = Toolbox.of(entries)
    folds = {} if arm == "full" else toolbox.folds
    text = task.text
    if arm == "announced" and task.tool in folds:
        text += "\n\n" + wrap([folds[task.tool].manual.for_note])
    messages = [{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": text}]
    gate, held = Gate(), False
    for _ in range(MAX_REQUESTS):
        gate.open_request(folds, find_additions({"messages": messages}))
        tools = fold_entries(entries, toolbox, folds)
        calls = endpoint.chat(messages, tools=tools, max_tokens=max_tokens).tool_calls
        if not calls:
            break
        call = calls[0]
        if (answer := gate.hold(call["function"]["name"])) is None:
            return Trial(score(task, call, toolbox), held, call["function"])
        held = True
        messages += [
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call["id"], "content": answer},
        ]
    return Trial(dict.fromkeys(MEASURES, False), held, None)


def score(task: Task, call: Call, toolbox: Toolbox) -> dict[str, bool]:
    """Each measure requires the one before it."""
    schema = next(tool.input_schema for tool in toolbox.tools if tool.name == task.tool)
    try:
        arguments = json.loads(call["function"]["arguments"] or "{}")
    except ValueError:
        arguments = None
    right = call["function"]["name"] == task.tool
    strict = Draft202012Validator({**schema, "additionalProperties": False})
    valid = right and isinstance(arguments, dict) and strict.is_valid(arguments)
    filled = valid and all(
        _fits(arguments.get(name), pattern) for name, pattern in task.values.items()
    )
    return dict(zip(MEASURES, (right, valid, filled), strict=True))


def _fits(value: object, pattern: str | None) -> bool:
    if value is None or pattern is None:
        return value is pattern
    return bool(re.search(pattern, str(value), re.IGNORECASE))


def describe(arm: str, trials: Sequence[Trial], full: Sequence[Trial]) -> str:
    counts = [f"{m} {sum(each.scores[m] for each in trials)}/{len(trials)}" for m in MEASURES]
    line = f"{arm:10}" + "  ".join(counts)
    if arm != "full":
        last = MEASURES[-1]
        changes = [a.scores[last] - b.scores[last] for a, b in zip(trials, full, strict=True)]
        held = [each for each in trials if each.held]
        line += f"  (against full: {changes.count(1)} won, {changes.count(-1)} lost; "
        line += f"called again after {sum(bool(each.call) for each in held)} of {len(held)} holds)"
    return line


def load_tasks() -> list[Task]:
    """The tasks are model-written."""
    return [Task(**json.loads(line)) for line in TASKS.read_text(encoding="utf-8").splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    Endpoint.add_arguments(parser)
    parser.add_argument("--only", nargs="+", metavar="TOOL", help="for a small context")
    parser.add_argument("--max-tokens", type=int, default=1_024)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--show", action="store_true", help="print every scored call")
    arguments = parser.parse_args()
    listed = {each["function"]["name"]: each for each in sent_by_cli({"mode": "off"})}
    if unknown := set(arguments.only or ()) - listed.keys():
        parser.error(f"Hermes has no {', '.join(sorted(unknown))}; it has {', '.join(listed)}")
    names = [name for name in listed if name in (arguments.only or listed)]
    tasks = [task for task in load_tasks() if task.tool in names]
    print(f"{arguments.model}: {len(tasks)} tasks, {len(names)} tools", flush=True)
    endpoint, entries = Endpoint.from_arguments(arguments), [listed[name] for name in names]
    trials: dict[str, list[Trial]] = {}
    with ThreadPoolExecutor(arguments.workers) as pool:
        for arm in ARMS:
            run = partial(attempt, endpoint, entries, arguments.max_tokens, arm)
            trials[arm] = list(pool.map(run, tasks))
            print(describe(arm, trials[arm], trials["full"]), flush=True)
            for task, trial in zip(tasks, trials[arm], strict=True) if arguments.show else ():
                print(f"    {task.text[:50]:52}{json.dumps(trial.call)}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except EndpointError as error:
        sys.exit(str(error))
