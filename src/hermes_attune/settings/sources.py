"""The `context_sources` section."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from .custom_sources import CustomOptions, parse_custom
from .fields import KeyPath, boolean, integer, mapping_of, number, section, setting, text
from .service_sources import (
    ActivityOptions,
    CalendarOptions,
    HealthOptions,
    NotificationsOptions,
    SystemOptions,
    WeatherOptions,
)
from .source_options import SourceOptions

BUILT_IN = (
    "time", "system", "activity", "calendar", "weather",
    "health", "notifications", "skills", "recall",
)  # fmt: skip
STEP_SOURCES = {"time": "clock", "skills": "skills", "recall": "recall.step"}
"""These read the conversation, so each is a step of the engine, in the package named here."""


@dataclass(frozen=True)
class TimeOptions(SourceOptions):
    gap_minutes: float = setting(60.0, number(1, 10_080))
    """A silence this long is stated, with the time."""

    private: ClassVar[bool] = False


@dataclass(frozen=True)
class SkillsOptions(SourceOptions):
    mapping: Mapping[str, str] = setting({}, mapping_of(text))
    """A skill's name by state or topic. It wins over matching by description."""
    private: bool = setting(True, boolean)
    """The agent writes skills from its owner's work, so they may hold personal details."""


@dataclass(frozen=True)
class RecallOptions(SourceOptions):
    private: ClassVar[bool] = True


def _custom(value: object, place: KeyPath) -> tuple[CustomOptions, ...]:
    return parse_custom(value, place, taken=BUILT_IN)


@dataclass(frozen=True)
class SourcesSettings:
    time: TimeOptions = setting(TimeOptions(enabled=True), section(TimeOptions, switch=True))
    system: SystemOptions = setting(SystemOptions(), section(SystemOptions, switch=True))
    activity: ActivityOptions = setting(ActivityOptions(), section(ActivityOptions, switch=True))
    calendar: CalendarOptions = setting(CalendarOptions(), section(CalendarOptions, switch=True))
    weather: WeatherOptions = setting(WeatherOptions(), section(WeatherOptions, switch=True))
    health: HealthOptions = setting(HealthOptions(), section(HealthOptions, switch=True))
    notifications: NotificationsOptions = setting(
        NotificationsOptions(), section(NotificationsOptions, switch=True)
    )
    skills: SkillsOptions = setting(SkillsOptions(), section(SkillsOptions, switch=True))
    recall: RecallOptions = setting(RecallOptions(), section(RecallOptions, switch=True))
    attempts: bool = setting(True, boolean)
    """Whether attempts that were reported as failed are listed once the request lacks them."""
    custom: tuple[CustomOptions, ...] = setting((), _custom)
    asked_wait_s: float = setting(3.0, number(0, 10))
    """How long a turn waits for the sources that its message asks about."""
    unasked_wait_s: float = setting(0.3, number(0, 10))
    """How long it waits for all the others together."""
    max_fetches: int = setting(8, integer(1, 100))
    """How many calls to other programs and services one message may trigger."""

    def by_name(self) -> dict[str, SourceOptions]:
        """Every source's options, whether it is on or off."""
        built_in = {name: getattr(self, name) for name in BUILT_IN}
        return built_in | {options.name: options for options in self.custom}


parse_sources = section(SourcesSettings)
