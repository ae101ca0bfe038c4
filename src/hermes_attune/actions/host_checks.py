"""Whether the installed Hermes has loaded this plugin, and offers all that it needs."""

import importlib.util
import re
from collections.abc import Iterator

from ..hermes import ISOLATED, compat
from ..services.profile import Profile
from ..settings.file import dig
from .checks import Check

OLDEST_SUPPORTED = (0, 19, 0)
FEATURES_BY_HOOK = {
    "pre_llm_call": "every note",
    "transform_llm_output": "marker receipts, and removing an echoed note",
    "on_session_end": "letting go of a finished turn",
    "post_api_request": "token counts in `report`",
    "pre_tool_call": "checking a tool call against your rules",
    "post_tool_call": "router misses in `report`",
    "subagent_start": "your rules in subagents",
    "pre_gateway_dispatch": "/attune in chats",
}
FEATURES_BY_MIDDLEWARE = {
    "llm_execution": "folding, `why`, and notes on image and interrupted turns",
    "tool_execution": "folding",
}
_UPDATE = "run `hermes plugins update attune`, and report it if that does not help"


def is_installed() -> bool:
    return importlib.util.find_spec("hermes_cli") is not None


def doctor_checks(profile: Profile) -> Iterator[Check]:
    if not is_installed():
        detail = "not in this Python environment; run `hermes attune doctor` to check the plugin"
        yield Check("hermes", "warn", detail)
        return
    version = str(compat.version() or "")
    numbers = tuple(map(int, re.findall(r"\d+", version)[:3]))
    # What 0.19.0 added cannot be probed without a turn. A build with no stamp says 0.0.0.
    if any(numbers) and (*numbers, 0, 0)[:3] < OLDEST_SUPPORTED:
        detail = f"{version} breaks the prompt cache after each note; update to 0.19.0 or later"
        yield Check("hermes", "fail", detail)
        return
    faults = [(each, fault) for each in compat.BORROWED if (fault := each.fault())]
    for each, fault in faults:
        yield Check("hermes", "fail", f"this Hermes {fault}; inactive: {each.feature}; {_UPDATE}")
    if not faults:
        named = version if any(numbers) else "unknown"
        yield Check("hermes", "ok", f"version {named}, with all that attune borrows from it")
    yield from _plugin()


def _plugin() -> list[Check]:
    isolation = dig(compat.load_config(), "plugins", "isolation")
    if str(isolation).strip().lower() == "host":
        return [Check("plugin", "fail", ISOLATED)]
    compat.discover_plugins()
    manager = compat.get_plugin_manager()
    rows = [row for row in manager.list_plugins() if row.get("name") == "attune"]
    entry = max(rows, key=lambda row: bool(row.get("enabled")), default=None)
    if entry is None:
        return [Check("plugin", "fail", "Hermes does not find it; see Install in the README")]
    if not entry.get("enabled"):
        cause = entry.get("error") or "not enabled"
        return [
            Check("plugin", "fail", f"not loaded ({cause}); run `hermes plugins enable attune`")
        ]
    # Hermes accepts any name, and never calls those that are not among its valid ones.
    gaps = [
        Check("plugin", "fail", f"this Hermes has no {name} {kind}; inactive: {feature}; {_UPDATE}")
        for kind, ours, valid in (
            ("hook", FEATURES_BY_HOOK, compat.valid_hooks()),
            ("middleware", FEATURES_BY_MIDDLEWARE, compat.valid_middleware()),
        )
        for name, feature in ours.items()
        if name not in (valid or ()) or not getattr(manager, f"has_{kind}")(name)
    ]
    return gaps or [Check("plugin", "ok", f"loaded ({entry.get('source')})")]
