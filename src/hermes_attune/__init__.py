"""Prepare each turn of a Hermes Agent conversation before the model reads it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .briefing import Briefing
    from .engine import Attune
    from .signals.standalone import build_nudge_prefix, detect_signals
    from .sources.protocol import ContextSource
    from .turn import Turn

__version__ = "0.1.0"
__all__ = ["Attune", "Briefing", "ContextSource", "Turn", "build_nudge_prefix", "detect_signals"]

# Hermes imports this package on every start, so nothing is loaded until it is used.
_MODULES = {
    "Attune": ".engine",
    "Briefing": ".briefing",
    "ContextSource": ".sources.protocol",
    "Turn": ".turn",
    "build_nudge_prefix": ".signals.standalone",
    "detect_signals": ".signals.standalone",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
