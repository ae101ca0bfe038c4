"""Reaching into Hermes, whose inner names move from one release to the next."""

import logging
import sys
from importlib import import_module
from typing import Any

logger = logging.getLogger(__name__)
_missing: set[tuple[str, str]] = set()


def find(module: str, name: str) -> Any:
    """The named object, or None if this Hermes does not have it."""
    if (module, name) in _missing:
        return None
    try:
        loaded = sys.modules.get(module)
        # Importing again is slow, but waits for a module that another thread is still loading.
        return getattr(loaded if hasattr(loaded, name) else import_module(module), name)
    except Exception as error:
        logger.debug("attune: no %s.%s: %s", module, name, error)
        _missing.add((module, name))
        return None


def call(module: str, name: str, *args: Any, default: Any = None, **kwargs: Any) -> Any:
    """The named function's result, or `default` if it is missing or fails."""
    function = find(module, name)
    if function is None:
        return default
    try:
        return function(*args, **kwargs)
    except Exception as error:
        logger.debug("attune: %s.%s failed: %s", module, name, error)
        return default
