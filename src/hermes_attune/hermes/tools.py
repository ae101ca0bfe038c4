"""Running one of Hermes' tools from outside the agent's loop."""

import json
import threading
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

from . import guarded

_connecting = threading.Lock()


def call_tool(ctx: Any, name: str, arguments: Mapping[str, Any]) -> str:
    """The tool's JSON text. A failure is `{"error": …}`, as Hermes words it."""
    reply = _dispatch(ctx, name, arguments)
    if name.startswith("mcp__") and reply == json.dumps({"error": f"Unknown tool: {name}"}):
        _connect_server_of(name)
        reply = _dispatch(ctx, name, arguments)
    return reply


def _dispatch(ctx: Any, name: str, arguments: Mapping[str, Any]) -> str:
    reply = ctx.dispatch_tool(name, dict(arguments))
    return reply if isinstance(reply, str) else json.dumps(reply, default=str)


def _connect_server_of(tool: str) -> None:
    """A command connects to no server, and a chat may still be connecting on its first turn."""
    guarded.call("hermes_cli.mcp_startup", "join_mcp_discovery", 8.0)
    configured = guarded.call("tools.mcp_tool", "_load_mcp_config", default={})
    wanted = {
        server: config
        for server, config in configured.items()
        if tool.startswith(
            guarded.call("tools.mcp_tool", "mcp_prefixed_tool_name", server, "", default="mcp__")
        )
    }
    # A sign-in prompt from this thread would take over the user's terminal.
    unattended = guarded.find("tools.mcp_oauth", "suppress_interactive_oauth") or nullcontext
    with _connecting, unattended():
        if wanted:
            guarded.call("tools.mcp_tool", "register_mcp_servers", wanted)
        elif not configured:
            guarded.call("tools.mcp_tool", "discover_mcp_tools")
