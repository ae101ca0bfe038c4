"""Prepare each turn of a Hermes Agent conversation before the model reads it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .core.briefing import Briefing
    from .core.turn import Turn
    from .engine.prepare import Attune
    from .signals.standalone import build_nudge_prefix, detect_signals
    from .sources.protocol import ContextSource

__version__ = "0.1.0"
__all__ = ["Attune", "Briefing", "ContextSource", "Turn", "build_nudge_prefix", "detect_signals"]

# Hermes imports this package on every start, so nothing is loaded until it is used.
_MODULES = {
    "Attune": ".engine.prepare",
    "Briefing": ".core.briefing",
    "ContextSource": ".sources.protocol",
    "Turn": ".core.turn",
    "build_nudge_prefix": ".signals.standalone",
    "detect_signals": ".signals.standalone",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
