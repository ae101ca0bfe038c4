"""Running one of Hermes' tools from outside the agent's loop."""

import json
import threading
from collections.abc import Mapping
from typing import Any

from . import compat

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
    compat.join_mcp_discovery(8.0)
    configured = compat.load_mcp_config()
    wanted = {
        server: config
        for server, config in configured.items()
        if tool.startswith(compat.mcp_prefixed_tool_name(server, ""))
    }
    # A sign-in prompt from this thread would take over the user's terminal.
    with _connecting, compat.suppress_interactive_oauth():
        if wanted:
            compat.register_mcp_servers(wanted)
        elif not configured:
            compat.discover_mcp_tools()
