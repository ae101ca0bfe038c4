"""Calling a built-in source directly, with a clock that the test moves."""

from datetime import UTC, datetime
from importlib import import_module
from inspect import signature
from zoneinfo import ZoneInfo

from hermes_attune.core.host import Host
from hermes_attune.services.profile import Profile
from hermes_attune.settings import parse_settings
from hermes_attune.sources.protocol import SourceTurn
from hermes_attune.store import Store

NOW = datetime(2026, 3, 2, 9, tzinfo=UTC).timestamp()
"""A Monday."""


class Bench:
    def __init__(self, home):
        self.home, self.now, self.zone = home, NOW, "UTC"
        self.store = Store(None, self.clock)

    def clock(self):
        return self.now

    def secrets(self, **values):
        write_secrets(self.home, **values)

    def source(self, name, **options):
        """As the registry builds it, from settings that must be valid."""
        settings = parse_settings({"context_sources": {name: options or True}})
        assert not settings.problems
        host = Host(self.home, timezone=lambda: self.zone)
        profile = Profile(lambda: settings, self.store, host)
        module = import_module(f"hermes_attune.sources.{name}")
        return module.Source(settings.context_sources.by_name()[name], profile)

    def poll(self, source, cwd=""):
        return self._call(source.poll, cwd=cwd)

    def ask(self, source, *topics, cwd="", room=1_200, words=""):
        zone = ZoneInfo(self.zone)
        turn = SourceTurn(words, words=words, now=self.now, zone=zone, cwd=str(cwd), room=room)
        return source.fetch(turn, dict.fromkeys(topics or source.topics, 0.9))

    def signal(self, source, *names):
        return self._call(source.on_signals, dict.fromkeys(names, True))

    def alerts(self, source, cwd=""):
        return list(self._call(source.alerts, self.now, cwd=cwd))

    def _call(self, method, *arguments, cwd=""):
        known = {"directory": str(cwd), "zone": ZoneInfo(self.zone)}
        takes = signature(method).parameters
        return method(*arguments, **{name: known[name] for name in known if name in takes})

    def stored(self):
        return str(self.store.scan(""))


def write_secrets(home, **values):
    lines = (f"{name}='{value}'\n" for name, value in values.items())
    (home / ".env").write_text("".join(lines), encoding="utf-8")
