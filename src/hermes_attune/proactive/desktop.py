"""A notification on this machine's desktop. The text is always an argument, never a script."""

import html
import os
import shutil
import sys

from ..core.errors import SourceError
from ..services import process

TITLE = "Hermes"
_APPLESCRIPT = (
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
)
_POWERSHELL = (
    "Add-Type -AssemblyName System.Windows.Forms, System.Drawing;"
    "$icon = New-Object System.Windows.Forms.NotifyIcon;"
    "$icon.Icon = [System.Drawing.SystemIcons]::Information; $icon.Visible = $true;"
    f"$icon.ShowBalloonTip(8000, '{TITLE}', $env:ATTUNE_ALERT, 'Info');"
    "Start-Sleep 4; $icon.Dispose()"
)


class NoDesktop(Exception):
    """The message says why nothing was shown."""


def notifier(platform: str = sys.platform) -> str:
    """The path of this system's program for notifications. Raises NoDesktop."""
    name = {"darwin": "osascript", "win32": "powershell"}.get(platform, "notify-send")
    # A service's PATH can be almost empty.
    if found := shutil.which(name) or shutil.which(name, path=os.defpath):
        return found
    raise NoDesktop(f"{name} is not installed; install it, or set proactive.desktop to false")


def notify(text: str, platform: str = sys.platform) -> None:
    """Raises NoDesktop."""
    arguments = {
        "darwin": ["-e", _APPLESCRIPT, TITLE, text],
        "win32": ["-NoProfile", "-NonInteractive", "-Command", _POWERSHELL],
        # notify-send reads backslash escapes in the body, and the desktop reads markup.
    }.get(platform, ["--", TITLE, html.escape(text, quote=False).replace("\\", "\\\\")])
    program = notifier(platform)
    try:
        done = process.run(program, [program, *arguments], {**os.environ, "ATTUNE_ALERT": text})
    except SourceError as error:
        raise NoDesktop(str(error)) from None
    if done.code:
        raise NoDesktop(f"{program} exited with {done.code}: {done.errors.strip()[:200]}")
