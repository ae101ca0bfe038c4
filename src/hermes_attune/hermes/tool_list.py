"""The tool list that Hermes would send, for an install where no request has been seen yet."""

import os
from typing import Any

from . import compat

# Hermes offers some tools, such as `cronjob`, only where this says that a person is present.
_INTERACTIVE = "HERMES_INTERACTIVE"


def tool_entries(platform: str) -> list[Any]:
    """In the Chat Completions shape, without MCP servers' tools. Empty without Hermes."""
    config = compat.load_config()
    toolsets = compat.get_platform_tools(config, platform)
    if not toolsets:
        return []
    was_set = _INTERACTIVE in os.environ
    os.environ.setdefault(_INTERACTIVE, "1")
    try:
        return compat.get_tool_definitions(enabled_toolsets=sorted(toolsets), quiet_mode=True)
    finally:
        if not was_set:
            del os.environ[_INTERACTIVE]
