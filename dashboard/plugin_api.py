"""Hermes' dashboard loads this file alone, with no package, so it loads ours by its path."""

import importlib
import importlib.util
import sys
from pathlib import Path

_PACKAGE = "hermes_attune_dashboard"
_SOURCE = Path(__file__).resolve().parent.parent / "src" / "hermes_attune" / "__init__.py"

_spec = importlib.util.spec_from_file_location(_PACKAGE, _SOURCE)
if _spec is None or _spec.loader is None:
    raise ImportError(f"cannot load {_SOURCE}")
sys.modules[_PACKAGE] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(sys.modules[_PACKAGE])

router = importlib.import_module(f"{_PACKAGE}.plugin.dashboard").router
