"""The `routing` section."""

from dataclasses import dataclass

from .fields import boolean, choice, list_of, number, setting, text


@dataclass(frozen=True)
class RoutingSettings:
    mode: str = setting("observe", choice("off", "observe", "hint", "narrow"))
    confidence_threshold: float = setting(0.72, number(0, 1))
    fallback: str = setting("full_surface", choice("full_surface", "fold"))
    pinned: tuple[str, ...] = setting((), list_of(text))
    fold_automated: bool = setting(False, boolean)
