"""Adding packages to the environment that Hermes runs in."""

import importlib
import importlib.util
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path


def install_command(home: Path, requirements: Sequence[str]) -> list[str] | None:
    """None if there is no installer to run.

    Hermes' own installer leaves uv in its home and no pip. Its Docker image is read-only, and
    names a folder for additions, which Hermes puts on its path when it starts.
    """
    target = os.environ.get("HERMES_LAZY_INSTALL_TARGET", "").strip()
    arguments = [*(["--target", target] if target else []), *requirements]
    folders = os.pathsep.join([str(home / "bin"), str(home.parent.parent / "bin")])
    own_uv = shutil.which("uv", path=folders if home.parent.name == "profiles" else home / "bin")
    if not own_uv and importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip", "install", *arguments]
    if uv := own_uv or shutil.which("uv"):
        return [uv, "pip", "install", "--python", sys.executable, *arguments]
    return None


def notice_installed() -> None:
    """Make what was just installed importable in this process."""
    target = os.environ.get("HERMES_LAZY_INSTALL_TARGET", "").strip()
    if target and target not in sys.path:
        sys.path.append(target)
    importlib.invalidate_caches()
