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
    strikes = _strikes() if name.startswith("mcp__") else None
    reply = ctx.dispatch_tool(name, dict(arguments))
    # Three failures in a row lock the agent out of a server, and ours are not the agent's.
    if strikes is not None and any(n > strikes.get(key, 0) for key, n in _strikes().items()):
        for server in _servers_of(name):
            compat.reset_server_error(server)
    return reply if isinstance(reply, str) else json.dumps(reply, default=str)


def _strikes() -> dict[object, int]:
    return dict(compat.server_error_counts() or {})


def _servers_of(tool: str) -> dict[str, compat.Fields]:
    return {
        server: config
        for server, config in compat.load_mcp_config().items()
        if tool.startswith(compat.mcp_prefixed_tool_name(server, ""))
    }


def _connect_server_of(tool: str) -> None:
    """A command connects to no server, and a chat may still be connecting on its first turn."""
    compat.join_mcp_discovery(8.0)
    # A sign-in prompt from this thread would take over the user's terminal.
    with _connecting, compat.suppress_interactive_oauth():
        compat.register_mcp_servers(_servers_of(tool))
