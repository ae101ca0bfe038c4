"""What the installed Hermes offers, and whether it has loaded this plugin."""

import importlib.util
import re
from typing import Any

from . import compat

OLDEST_SUPPORTED = (0, 19, 0)
FEATURES_BY_HOOK = {
    "pre_llm_call": "every note",
    "transform_llm_output": "marker receipts, and removing an echoed note",
    "on_session_end": "marker receipts in the streaming CLI",
    "post_api_request": "token counts in `report`",
    "post_tool_call": "router misses in `report`",
    "pre_gateway_dispatch": "/attune in chats",
}
FEATURES_BY_MIDDLEWARE = {
    "llm_execution": "folding, `why`, and notes on image and interrupted turns",
    "tool_execution": "folding",
}


def is_installed() -> bool:
    return importlib.util.find_spec("hermes_cli") is not None


def version() -> str:
    return str(compat.version() or "")


def is_too_old(written: str) -> bool:
    numbers = tuple(map(int, re.findall(r"\d+", written)[:3]))
    return bool(numbers) and (*numbers, 0, 0)[:3] < OLDEST_SUPPORTED


def our_entry() -> dict[str, Any] | None:
    """This plugin's row in Hermes' list, with `enabled`, `source` and `error`."""
    compat.discover_plugins()
    manager = compat.get_plugin_manager()
    rows = [row for row in manager.list_plugins() if row.get("name") == "attune"]
    return max(rows, key=lambda row: bool(row.get("enabled")), default=None)


def missing_extension_points() -> dict[str, str]:
    """Hooks and middleware that this Hermes will not call, each with the features that need it."""
    return {
        **_missing("hook", FEATURES_BY_HOOK),
        **_missing("middleware", FEATURES_BY_MIDDLEWARE),
    }


def _missing(kind: str, features: dict[str, str]) -> dict[str, str]:
    context = compat.context_class()
    if not hasattr(context, f"register_{kind}"):
        return {f"{name} {kind}": feature for name, feature in features.items()}
    # Hermes accepts any name, and never calls those that are not in this set.
    valid = compat.valid_hooks() if kind == "hook" else compat.valid_middleware()
    manager = compat.get_plugin_manager()
    is_registered = getattr(manager, f"has_{kind}", lambda name: True)
    return {
        f"{name} {kind}": feature
        for name, feature in features.items()
        if (valid is not None and name not in valid) or not is_registered(name)
    }
