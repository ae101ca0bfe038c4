"""The last turn that could not be prepared at all. Not in the store, which may be the cause."""

import contextlib
import traceback
from pathlib import Path

from ..text.files import create_private
from . import compat

_FILE = Path("attune", "last-failure.txt")


def describe(error: Exception) -> str:
    """Only an import error's message is kept, less its path. Any other may quote the person."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    detail = f" ({str(error).partition(' (')[0]})" if isinstance(error, ImportError) else ""
    return (
        f"attune failed with {type(error).__name__}{detail} at "
        f"{Path(frame.filename).name}:{frame.lineno}. `hermes logs errors` has the details, and "
        "`hermes plugins update attune` may mend it."
    )


def record(error: Exception) -> None:
    if home := compat.get_hermes_home():
        with contextlib.suppress(OSError):
            create_private(home / _FILE)
            (home / _FILE).write_text(describe(error), encoding="utf-8")


def clear(home: Path) -> None:
    (home / _FILE).unlink(missing_ok=True)


def since(home: Path, moment: float) -> str:
    """What to tell the user, if a turn failed after this moment."""
    with contextlib.suppress(OSError):
        if (home / _FILE).stat().st_mtime > moment:
            cause = (home / _FILE).read_text(encoding="utf-8", errors="replace")
            return f"The last turn got no note: {cause}"
    return ""
