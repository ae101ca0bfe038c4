"""Two turns through a copy of the user's Hermes setup, to see what really reaches the model."""

import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...routing.fold.folding import NOTICE
from ...settings.file import dig, read_config
from .scratch import Conversation
from .stand_in import REPLY, Answer, Body, StandIn

CUE = "attune wire probe"
NUDGE = "This line checks that notes arrive."
# What shapes a request. Providers, keys, memory, MCP servers and shell hooks stay behind.
_COPIED_SETTINGS = ("toolsets", "platform_toolsets", "tools", "agent", "prompt_caching")
_NOT_COPIED = shutil.ignore_patterns(".git", ".venv", "node_modules", "__pycache__")
# Called with no arguments, these change nothing even if the call is not held.
_HARMLESS_TOOLS = ("todo", "todo_list", "session_search", "cronjob", "vision_analyze")
_PROBE_SETTINGS = {
    "signals": {"custom": {"probe": {"patterns": [CUE], "nudge": NUDGE}}},
    "routing": {"mode": "narrow", "fallback": "fold"},
}


@dataclass(frozen=True)
class Recording:
    first_turn: list[Body]
    second_turn: list[Body]
    """In a new process. The model calls a folded tool here, if there is a harmless one."""


def record(home: Path) -> Recording:
    """`home` is only read. Raises HermesFailed or UnreadableFile."""
    config = _probe_config(read_config(home / "config.yaml"))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root, StandIn() as model:
        hermes = Conversation(Path(root), model, config)
        if (home / "plugins").is_dir():
            shutil.copytree(
                home / "plugins",
                hermes.home / "plugins",
                ignore=_NOT_COPIED,
                ignore_dangling_symlinks=True,
            )
        first_turn = hermes.send(f"{CUE} one")
        model.answer = _call_a_folded_tool_once
        return Recording(first_turn, hermes.send(f"{CUE} two"))


def folded_tools(request: Body) -> list[str]:
    functions = (tool["function"] for tool in request.get("tools", ()))
    return [each["name"] for each in functions if NOTICE in each.get("description", "")]


def _call_a_folded_tool_once(request: Body) -> Answer:
    harmless = [name for name in _HARMLESS_TOOLS if name in folded_tools(request)]
    if harmless and request["messages"][-1]["role"] == "user":
        return [(harmless[0], {})]
    return REPLY


def _probe_config(config: Mapping[str, Any]) -> dict[str, Any]:
    plugins = _mapping(config.get("plugins"))
    plugins["entries"] = _mapping(plugins.get("entries")) | {
        "attune": {"settings": _PROBE_SETTINGS}
    }
    return {
        **{name: config[name] for name in _COPIED_SETTINGS if name in config},
        "hooks": {"output_spill": _spill_limits(config)},
        "plugins": plugins,
    }


def _spill_limits(config: Mapping[str, Any]) -> dict[str, Any]:
    spill = _mapping(dig(config, "hooks", "output_spill"))
    return {name: value for name, value in spill.items() if name != "directory"}


def _mapping(value: object) -> dict[str, Any]:
    return dict(value) if isinstance(value, Mapping) else {}
