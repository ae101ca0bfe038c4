"""Adding packages to the environment that Hermes runs in."""

import importlib.util
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from . import compat

_OWN_FOLDER = Path("attune", "packages")


def install_command(home: Path, requirements: Sequence[str]) -> list[str] | None:
    """None if there is no installer to run. Hermes' own installer leaves uv, and no pip."""
    target = _target(home)
    arguments = [*(["--target", target] if target else []), *requirements]
    root = home.parent.parent if home.parent.name == "profiles" else home
    own_uv = shutil.which("uv", path=os.pathsep.join([str(home / "bin"), str(root / "bin")]))
    if not own_uv and importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip", "install", *arguments]
    if uv := own_uv or compat.uv_launcher("uv") or shutil.which("uv"):
        return [str(uv), "pip", "install", "--python", sys.executable, *arguments]
    return None


def find_added_packages(home: Path) -> None:
    """Make them importable. They come last, so that Hermes' own versions win."""
    for folder in (str(home / _OWN_FOLDER), os.environ.get("HERMES_LAZY_INSTALL_TARGET", "")):
        if folder and folder not in sys.path and Path(folder).is_dir():
            sys.path.append(folder)


def notice_installed(home: Path) -> None:
    find_added_packages(home)
    importlib.invalidate_caches()


def _target(home: Path) -> str:
    """Docker's environment is read-only, and newer Hermes builds its own anew on each update."""
    managed = str(home / _OWN_FOLDER) if importlib.util.find_spec("pm") else ""
    return os.environ.get("HERMES_LAZY_INSTALL_TARGET", "").strip() or managed
