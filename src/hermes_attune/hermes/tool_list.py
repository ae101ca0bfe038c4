"""The tool list that Hermes would send, for an install where no request has been seen yet."""

import os
from typing import Any

from . import guarded

# Hermes offers some tools, such as `cronjob`, only where this says that a person is present.
_INTERACTIVE = "HERMES_INTERACTIVE"


def tool_entries(platform: str) -> list[Any]:
    """In the Chat Completions shape, without MCP servers' tools. Empty without Hermes."""
    config = guarded.call("hermes_cli.config", "load_config")
    toolsets = guarded.call("hermes_cli.tools_config", "_get_platform_tools", config, platform)
    if not toolsets:
        return []
    was_set = _INTERACTIVE in os.environ
    os.environ.setdefault(_INTERACTIVE, "1")
    try:
        options = {"enabled_toolsets": sorted(toolsets), "quiet_mode": True}
        return list(guarded.call("model_tools", "get_tool_definitions", default=[], **options))
    finally:
        if not was_set:
            del os.environ[_INTERACTIVE]
