"""Running and listing Hermes' tools from outside the agent's loop."""

import json
import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from ..core.host import Unavailable
from ..core.speaker import LOCAL_PLATFORMS
from . import compat

_connecting = threading.Lock()
_SEARCH = "web_search"
_HITS = 3
# Hermes offers some tools, such as `cronjob`, only where this says that a person is present.
_INTERACTIVE = "HERMES_INTERACTIVE"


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


def web_search(ctx: Any, query: str) -> Sequence[Mapping[str, str]]:
    """For `{{search: …}}`. No page is ever fetched."""
    # `dispatch_tool` goes past the toolset settings, so they are applied here.
    if not search_is_on():
        raise Unavailable("the web toolset is off")
    compat.load_web_tools()  # importing it registers the tool
    result = json.loads(ctx.dispatch_tool(_SEARCH, {"query": query, "limit": _HITS}))
    if result.get("error") or result.get("success") is False:
        raise RuntimeError(result.get("error") or "the search failed")
    hits = (result.get("data") or {}).get("web") or []
    return [hit for hit in hits if isinstance(hit, Mapping)]


def search_is_on() -> bool:
    """Whether this turn's agent may search. When that cannot be found out, it may not."""
    turn_id, platform = compat.current_turn.get()
    agent = compat.agent_of(turn_id)
    if _offers_search(getattr(agent, "disabled_toolsets", None)):
        return False
    config = compat.load_config()
    if _offers_search((config.get("agent") or {}).get("disabled_toolsets")):
        return False
    if agent is not None and hasattr(agent, "enabled_toolsets"):
        # `hermes -t` chooses toolsets for one run; None means all.
        return agent.enabled_toolsets is None or _offers_search(agent.enabled_toolsets)
    platform = "cli" if platform in LOCAL_PLATFORMS or not platform else platform
    return _offers_search(compat.get_platform_tools(config, platform))


def _offers_search(toolsets: Any) -> bool:
    names = [toolsets] if isinstance(toolsets, str) else toolsets or ()
    return any(_SEARCH in compat.resolve_toolset(name) for name in names)


def tool_entries(platform: str) -> list[Any]:
    """The list that Hermes would send, as Chat Completions has it, less MCP servers' tools."""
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
