"""The plugin's real callbacks, called as Hermes calls them, for the benchmarks of a whole turn."""

import csv
import json
import os
import random
from collections import defaultdict
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from typing import Any

from hermes_attune.plugin import register

ROWS = Path(__file__).parent.parent / "training" / "signals" / "rows" / "en"
_TOOLS = [{"type": "function", "function": {"name": "terminal", "description": "Run a command."}}]
_USAGE = {"input_tokens": 100, "output_tokens": 10, "prompt_tokens": 100}


class Callbacks:
    """Takes the place of Hermes' plugin context."""

    def __init__(self, home: Path) -> None:
        os.environ["HERMES_HOME"] = str(home)
        self._registered: dict[str, list[Callable[..., Any]]] = defaultdict(list)
        register.register(self)

    def register_hook(self, name: str, callback: Any = None, **_: Any) -> None:
        self._registered[name].append(callback)

    register_middleware = register_command = register_hook
    register_cli_command = register_auxiliary_task = register_hook

    def before_turn(self, text: str, history: list[dict[str, Any]], **ids: str) -> None:
        """Adds the message to `history`, with its note."""
        history.append({"role": "user", "content": text})
        (hook,) = self._registered["pre_llm_call"]
        if result := hook(user_message=text, conversation_history=history, **ids):
            history[-1]["api_content"] = f"{text}\n\n{result['context']}"

    def rest_of_turn(self, history: list[dict[str, Any]], **ids: str) -> None:
        messages = [
            {"role": each["role"], "content": each.get("api_content") or each["content"]}
            for each in history
        ]

        def wrap(inner: Callable[[Any], Any], middleware: Callable[..., Any]) -> Any:
            outer = partial(middleware, next_call=inner, api_mode="chat_completions", **ids)
            return lambda request: outer(request=request)

        send = reduce(wrap, reversed(self._registered["llm_execution"]), lambda request: None)
        send({"messages": messages, "tools": _TOOLS})
        self._registered["post_api_request"][0](usage=_USAGE, **ids)
        self._registered["transform_llm_output"][0](response_text="Done.", **ids)
        self._registered["on_session_end"][0](**ids)
        history.append({"role": "assistant", "content": "Done."})


def read_messages(path: Path | None) -> list[str]:
    """The `text` of a JSON Lines file, or else the English training rows, shuffled."""
    if path:
        with path.open(encoding="utf-8") as lines:
            texts = [json.loads(line)["text"] for line in lines if line.strip()]
    else:
        texts = []
        for file in sorted(ROWS.glob("train-*.tsv")):
            with file.open(encoding="utf-8") as lines:
                rows = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
                texts += [row[-1] for row in rows if row and not row[0].startswith("#")]
    texts = [text for text in texts if "{{" not in text]  # a marker would wait for a model
    random.Random(0).shuffle(texts)
    return texts
