"""The `plugins.entries.attune.settings` block of Hermes' config.yaml, validated."""

from dataclasses import dataclass, field, replace

from .fields import KeyPath, Problem, integer, list_of, person, section, setting
from .markers import MarkerSettings
from .proactive import ProactiveSettings
from .routing import RoutingSettings
from .rules import RuleSettings
from .signals import SignalSettings, parse_signals
from .sources import SourcesSettings

MAX_RETENTION_DAYS = 3_650


@dataclass(frozen=True)
class Settings:
    budget_chars: int = setting(2_000, integer(0, 9_000))
    owners: tuple[str, ...] = setting((), list_of(person))
    retention_days: int = setting(30, integer(1, MAX_RETENTION_DAYS), if_wrong=MAX_RETENTION_DAYS)
    signals: SignalSettings = setting(SignalSettings(), parse_signals)
    rules: RuleSettings = setting(RuleSettings(), section(RuleSettings))
    markers: MarkerSettings = setting(
        MarkerSettings(), section(MarkerSettings), if_wrong=MarkerSettings(project=False)
    )
    context_sources: SourcesSettings = setting(SourcesSettings(), section(SourcesSettings))
    routing: RoutingSettings = setting(RoutingSettings(), section(RoutingSettings))
    proactive: ProactiveSettings = setting(ProactiveSettings(), section(ProactiveSettings))
    problems: tuple[Problem, ...] = ()
    written: frozenset[str] = field(default=frozenset(), compare=False)
    """The dotted keys that were given a valid value."""


UNREAD = Settings(retention_days=MAX_RETENTION_DAYS)
"""For settings that cannot be read at all, on the strength of which nothing is deleted."""


def parse_settings(raw: object) -> Settings:
    """Never raises: each wrong value keeps its default and is listed in `problems`."""
    place = KeyPath()
    settings = place.attempt(section(Settings), {} if raw is None else raw) or UNREAD
    problems = (replace(each, key=each.key or "settings") for each in place.problems)
    return replace(settings, problems=tuple(problems), written=frozenset(place.written))
