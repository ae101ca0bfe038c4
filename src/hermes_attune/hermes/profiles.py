"""One engine for each Hermes profile, since one gateway can serve several."""

import functools
import importlib.util
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..engine import Engine
from ..host import Host
from ..workspace import Workspace, configured_timezone, default_home
from . import guarded

Context = Callable[[], Any]
"""Gives Hermes' PluginContext."""


class Profiles:
    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self._engines: dict[Path, Engine] = {}
        self._lock = threading.Lock()

    def engine(self, profile: str = "") -> Engine:
        """The engine of the named profile, or of the one that is active on this thread."""
        home = home_of(profile) or active_home()
        with self._lock:
            if home not in self._engines:
                self._engines[home] = Engine(Workspace.at(home, _host(home, lambda: self._ctx)))
            return self._engines[home]


def active_home() -> Path:
    home: Path = guarded.call("hermes_constants", "get_hermes_home") or default_home()
    return home


def home_of(profile: str) -> Path | None:
    """None if there is no profile of this name."""
    if not profile.replace("-", "").replace("_", "").isalnum():
        return None
    home = guarded.call("hermes_cli.profiles", "get_profile_dir", profile)
    return Path(home) if home and Path(home).is_dir() else None


def standalone_workspace() -> Workspace:
    """For `hermes-attune`: with Hermes' services if it is installed here, else without."""
    home = default_home()
    if importlib.util.find_spec("hermes_cli") is None:
        return Workspace.at(home)
    os.environ["HERMES_HOME"] = str(home)
    return Workspace.at(home, _host(home, _standalone_context))


@functools.cache
def _standalone_context() -> Any:
    guarded.call("hermes_cli.env_loader", "load_hermes_dotenv")
    from hermes_cli.plugins import PluginContext, PluginManifest, get_plugin_manager

    manager = get_plugin_manager()
    manager.discover_and_load()  # search providers are plugins too
    return PluginContext(PluginManifest(name="attune"), manager)


def _host(home: Path, context: Context) -> Host:
    def model(messages: Sequence[Mapping[str, str]], *, timeout: float) -> str:
        from .model import complete

        return complete(context(), home, messages, timeout=timeout)

    def search(query: str) -> Sequence[Mapping[str, str]]:
        from .search import web_search

        return web_search(context(), query)

    def tools(name: str, arguments: Mapping[str, Any]) -> str:
        from .tools import call_tool

        return call_tool(context(), name, arguments)

    return Host(home, model, search, tools, timezone=lambda: configured_timezone(home))
