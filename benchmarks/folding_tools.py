"""Hermes' real tool lists, taken from a throwaway home that talks only to a loopback model."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hermes_attune.hermes.probe import scratch
from hermes_attune.hermes.probe.stand_in import StandIn

Entries = list[dict[str, Any]]

_PRINT_REGISTERED = """
import json, model_tools
from tools.registry import registry
print(json.dumps([registry.get_schema(name) for name in registry.get_all_tool_names()]))
"""


def sent_by_cli(routing: Mapping[str, Any]) -> Entries:
    """The tool list that `hermes chat` sends for "hello" with these routing settings."""
    requests, _ = _run(["-m", "hermes_cli.main", "chat", "-Q", "-q", "hello"], routing)
    return next(request["tools"] for request in requests if request.get("tools"))


def registered() -> Entries:
    """Every built-in tool, whether or not its backend is installed."""
    _, output = _run(["-c", _PRINT_REGISTERED], {"mode": "off"})
    return [{"type": "function", "function": each} for each in json.loads(output.splitlines()[-1])]


def _run(arguments: Sequence[str], routing: Mapping[str, Any]) -> tuple[list[Any], str]:
    with tempfile.TemporaryDirectory() as folder, StandIn() as model:
        home = Path(folder) / ".hermes"
        scratch.prepare_home(home)
        plugins = {"enabled": ["attune"], "entries": {"attune": {"settings": {"routing": routing}}}}
        config = scratch.offline_config(model.url) | {"plugins": plugins}
        (home / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
        done = subprocess.run(
            [sys.executable, *arguments],
            env=scratch.bare_environment(home),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        if done.returncode:
            raise SystemExit(f"Hermes did not run:\n{done.stderr[-2000:]}")
        return model.requests, done.stdout
