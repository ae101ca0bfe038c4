"""Hermes' profiles, each with the services that Hermes lends it."""

import functools
import importlib.util
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.host import Host
from ..services.profile import Profile, configured_timezone, default_home
from . import compat
from .installing import find_added_packages

Context = Callable[[], Any]
"""Gives Hermes' PluginContext."""


def active_home() -> Path:
    return compat.get_hermes_home() or default_home()


def home_of(profile: str) -> Path | None:
    """None if there is no profile of this name."""
    if not profile.replace("-", "").replace("_", "").isalnum():
        return None
    home = compat.get_profile_dir(profile)
    return Path(home) if home and Path(home).is_dir() else None


def standalone_profile() -> Profile:
    """For `hermes-attune`: with Hermes' services if it is installed here, else without."""
    home = default_home()
    if importlib.util.find_spec("hermes_cli") is None:
        return Profile.at(home)
    os.environ["HERMES_HOME"] = str(home)
    profile = profile_at(home, standalone_context)
    return replace(profile, host=replace(profile.host, secrets=None))  # Hermes has loaded none


@functools.cache
def standalone_context() -> Any:
    compat.load_hermes_dotenv()
    compat.discover_plugins()  # search providers are plugins too
    manifest = compat.manifest_class()(name="attune")
    return compat.context_class()(manifest, compat.get_plugin_manager())


def profile_at(home: Path, context: Context) -> Profile:
    def model(messages: Sequence[Mapping[str, str]], *, timeout: float) -> str:
        from .model import complete

        return complete(context(), host, messages, timeout=timeout)

    def search(query: str) -> Sequence[Mapping[str, str]]:
        from .tools import web_search

        return web_search(context(), query)

    def tools(name: str, arguments: Mapping[str, Any]) -> str:
        from .tools import call_tool

        return call_tool(context(), name, arguments)

    find_added_packages(home)
    timezone = functools.partial(configured_timezone, home)
    secrets = functools.partial(secret_of, home)
    skips_approvals = compat.is_approval_bypass_active
    host = Host(home, model, search, tools, timezone, secrets, skips_approvals, _tools_of_turn)
    return Profile.at(home, host)


def _tools_of_turn() -> list[Any]:
    turn_id, _ = compat.current_turn.get()
    return list(getattr(compat.agent_of(turn_id), "tools", None) or ())


def secret_of(home: Path, name: str) -> str:
    """The profile's .env as it is now comes first, so that a change needs no restart."""
    current = compat.build_profile_secret_scope(home).get(name, "")
    if "#" in current or "\\" in current:  # 0.19.0 leaves a trailing comment and escapes in
        return Host(home).secret(name) or current
    return current or (compat.get_secret(name) if active_home() == home else "") or ""
