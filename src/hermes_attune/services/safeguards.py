"""Keeping the settings that protect data in force while config.yaml is in doubt.

A file that is caught half-written can be valid YAML. Whatever it lacks would fall back on a
default, which deletes history sooner, gives one owner's sources to every owner, and sends a
project's names to the markers' model.
"""

from dataclasses import replace
from typing import Any

from ..settings import Settings
from ..settings.file import SettingsFile
from ..settings.sources import BUILT_IN
from ..store import Store, keys


class SafeguardedSettings:
    def __init__(self, file: SettingsFile, store: Store) -> None:
        self._file, self._store = file, store
        self._latest: tuple[Settings | None, Settings] = (None, Settings())

    def __call__(self) -> Settings:
        settings = self._file.current()
        if self._file.is_settled() and not settings.problems:
            return settings
        read, guarded = self._latest
        if read is not settings:
            guarded = _guarded(settings, self._store.get(keys.SAFEGUARDS, {}))
            self._latest = (settings, guarded)
        return guarded


def remember(store: Store, settings: Settings) -> None:
    """For the next process, which may meet a broken file first."""
    if settings.problems:
        return
    sources = settings.context_sources.by_name()
    ties = {name: each.owner for name, each in sources.items() if each.owner}
    in_force = {"retention_days": settings.retention_days, "ties": ties}
    in_force["project"] = settings.markers.project
    if store.get(keys.SAFEGUARDS) != in_force:
        store.put(keys.SAFEGUARDS, in_force)


def _guarded(settings: Settings, last: dict[str, Any]) -> Settings:
    days, last_days = settings.retention_days, last.get("retention_days", 0)
    if "retention_days" not in settings.written or str(last_days).startswith(str(days)):
        days = max(days, last_days)

    def tied(name: str, options: Any) -> Any:
        owner = last.get("ties", {}).get(name, "")
        return replace(options, owner=owner) if owner.startswith(options.owner) else options

    sources = settings.context_sources
    changes: dict[str, Any] = {name: tied(name, getattr(sources, name)) for name in BUILT_IN}
    changes["custom"] = tuple(tied(each.name, each) for each in sources.custom)
    if "markers.project" not in settings.written and not last.get("project", True):
        settings = replace(settings, markers=replace(settings.markers, project=False))
    return replace(settings, retention_days=days, context_sources=replace(sources, **changes))
