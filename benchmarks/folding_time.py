"""The time that routing's middleware adds to one request, beside serialising that request.

python -m benchmarks.folding_time
"""

import copy
import json
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.folding_tools import Entries, sent_by_cli
from hermes_attune.plugin.hooks import Hooks
from hermes_attune.routing.fold.manuals import held_answer
from hermes_attune.routing.fold.toolbox import Toolbox

MESSAGES = 1_000
RUNS = 300


def conversation(tools: Entries, anthropic: bool) -> list[dict[str, Any]]:
    """Turns of four messages with 2,000-character results, three of which are held calls."""
    manuals = [each.manual for each in Toolbox.of(tools).folds.values()][:3]
    messages = []
    for turn in range(MESSAGES // 4):
        result = json.dumps({"output": f"line {turn} " * 220})
        if turn < len(manuals):
            result = held_answer(manuals[turn].tool, [manuals[turn]])
        call = {"id": f"c{turn}", "function": {"name": "terminal", "arguments": "{}"}}
        block = {"type": "tool_result", "tool_use_id": f"c{turn}", "content": result}
        messages += [
            {"role": "user", "content": f"Please look at item {turn} and tell me more. " * 4},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "user", "content": [block]}
            if anthropic
            else {"role": "tool", "tool_call_id": f"c{turn}", "content": result},
            {"role": "assistant", "content": "Here is what I found. " * 20},
        ]
    return messages


def cpu_ms(work: Callable[..., object], *arguments: Any) -> float:
    started = time.thread_time()
    work(*arguments)
    return (time.thread_time() - started) * 1000


def measure(home: Path, mode: str, tools: Entries, anthropic: bool) -> str:
    settings = {"routing": {"mode": mode, "fallback": "fold"}}
    config = {"plugins": {"entries": {"attune": {"settings": settings}}}}
    (home / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
    os.environ["HERMES_HOME"] = str(home)
    hooks = Hooks(None)
    messages = conversation(tools, anthropic)

    def send(request: dict[str, Any], turn: int) -> Any:
        ids = {"session_id": "s", "turn_id": f"t{turn}", "platform": "cli"}
        return hooks.around_request(request=request, next_call=lambda sent: sent, **ids)

    def count(turn: int) -> None:
        hooks.after_request(turn_id=f"t{turn}", usage={"input_tokens": 9_000})

    send({"tools": tools, "messages": messages[:1]}, -1)
    first, later, ledger, baseline = [], [], [], []
    for turn in range(RUNS):
        request = {"tools": copy.deepcopy(tools), "messages": messages}
        first.append(cpu_ms(send, request, turn))
        ledger.append(cpu_ms(count, turn))
        later.append(cpu_ms(send, request, turn))
        baseline.append(cpu_ms(json.dumps, request))
    assert (send(request, 0)["tools"] != tools) == (mode == "narrow")
    hooks.engines.engine().close()
    return (
        f"first of a turn {median(first):.2f} ms ({median(first) / median(baseline):.2f} of "
        f"json.dumps)  later {median(later):.2f} ms  ledger row {median(ledger):.2f} ms"
    )


def main() -> None:
    tools = sent_by_cli({"mode": "off"})
    print(f"{MESSAGES:,} messages, {len(tools)} tools; median CPU time of {RUNS} runs")
    for mode, anthropic in (("observe", False), ("narrow", False), ("narrow", True)):
        with tempfile.TemporaryDirectory() as folder:
            title = f"{mode}, {'Anthropic' if anthropic else 'chat'} messages"
            print(f"  {title:28}{measure(Path(folder), mode, tools, anthropic)}")


if __name__ == "__main__":
    main()
