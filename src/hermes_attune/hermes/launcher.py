"""Run by Hermes' cron for the attune plugin. `hermes attune proactive off` removes it.

Hermes sends whatever this prints to the user, and any failure too. So it prints only alerts,
keeps its errors in attune/launcher.log, and always exits 0. It is copied into Hermes' scripts
folder, from where a plugin cannot be imported, so it uses the standard library alone.
"""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

MESSAGE_PREFIX = "attune-message: "
"""Marks the tick's one line among whatever Hermes and other plugins print."""
ERROR_LOG = "launcher.log"
KEPT_ERRORS = 20
TIMEOUT_S = 100
# Not `-m`: a second import of the module would choose the profile again, without our flag.
_HERMES = "import sys; from hermes_cli.main import main; sys.exit(main())"


def launch(home: Path) -> str:
    # Without a profile's name, Hermes would switch to whichever one is active.
    profile = [] if home.parent.name == "profiles" else ["--profile", "default"]
    done = subprocess.run(
        [sys.executable, "-c", _HERMES, *profile, "attune", "tick", "--scheduled"],
        env={**os.environ, "HERMES_HOME": str(home)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=TIMEOUT_S,
    )
    for line in done.stdout.split("\n"):
        if line.startswith(MESSAGE_PREFIX):
            return str(json.loads(line.removeprefix(MESSAGE_PREFIX)))
    # Each Hermes words it differently, but an unknown command is a usage error that names it.
    plugin_is_off = done.returncode == 2 and "'attune'" in done.stderr
    if done.returncode and not plugin_is_off:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise RuntimeError(f"exit code {done.returncode}: {last_line}")
    return ""


def journal(home: Path, error: Exception) -> None:
    log = home / "attune" / ERROR_LOG
    earlier = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
    line = f"{time.time():.0f} {' '.join(str(error).split())[:300]}"
    log.parent.mkdir(mode=0o700, exist_ok=True)
    log.write_text("\n".join([*earlier, line][-KEPT_ERRORS:]) + "\n", encoding="utf-8")


def main() -> None:
    home = Path(__file__).absolute().parent.parent
    try:
        sys.stdout.buffer.write(launch(home).encode("utf-8", "replace"))
    except Exception as error:
        with contextlib.suppress(Exception):
            journal(home, error)


if __name__ == "__main__":
    main()
