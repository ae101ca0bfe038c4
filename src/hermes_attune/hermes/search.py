"""Hermes' web search, for `{{search: …}}`. No page is ever fetched."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..core.host import Unavailable
from ..core.speaker import LOCAL_PLATFORMS
from . import compat

TOOL = "web_search"
_HITS = 3


def web_search(ctx: Any, query: str) -> Sequence[Mapping[str, str]]:
    # `dispatch_tool` goes past the toolset settings, so they are applied here.
    if not search_is_on():
        raise Unavailable("the web toolset is off")
    compat.load_web_tools()  # importing it registers the tool
    result = json.loads(ctx.dispatch_tool(TOOL, {"query": query, "limit": _HITS}))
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
    return any(TOOL in compat.resolve_toolset(name) for name in names)
