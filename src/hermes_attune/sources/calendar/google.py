"""Google Calendar, through the script of Hermes' Google Workspace skill."""

import json
import os
import re
import sys
from pathlib import Path

from ...core.errors import SourceError
from ...services import process
from ...text.json_fields import instant, records
from ...text.phrases import plain, quoted
from .entries import Listing, Row, Window

MAX_EVENTS = 250
_NAME = "the Google Workspace skill"
# The skill prints no event's type, so a working location is known by the title Google gives it.
_WORKPLACE = re.compile(r"Home|Office|.+ \(Office\)|Zuhause|Büro|Casa|Oficina|Escritório")


def find_script(home: Path | None) -> Path | None:
    """None unless the skill is installed and signed in."""
    if home is None or not (home / "google_token.json").is_file():
        return None
    script = "google-workspace/scripts/google_api.py"
    skills = home / "skills"
    return next(iter([*skills.glob(script), *sorted(skills.glob(f"*/{script}"))]), None)


def read(script: Path, home: Path, window: Window) -> Listing:
    limits = ["--start", f"{window.first}T00:00:00Z", "--end", f"{window.last}T00:00:00Z"]
    done = process.run(
        _NAME,
        [sys.executable, str(script), "calendar", "list", *limits, "--max", str(MAX_EVENTS)],
        {**os.environ, "HERMES_HOME": str(home), "PYTHONIOENCODING": "utf-8"},
    )
    if done.code:
        lines = done.errors.strip().splitlines() or [f"exit code {done.code}"]
        cause = lines[-1] if "Traceback" in done.errors else lines[0]
        raise SourceError(f"{_NAME} failed: {plain(cause, 120)}; run its setup again")
    try:
        events = json.loads(done.output)
    except ValueError:
        events = None
    if not isinstance(events, list):
        raise SourceError(f"{_NAME} did not print a list of events; update the skill")
    listing = Listing(rows=[], problems=[])
    for event in records(events):
        title, start = event.get("summary") or "untitled", str(event.get("start"))
        end = str(event.get("end") or start)
        bare = "T" not in start and not (event.get("description") or event.get("location"))
        if event.get("status") == "cancelled" or (bare and _WORKPLACE.fullmatch(str(title))):
            continue
        if instant(start) is None or instant(end) is None:
            listing["problems"].append(f"{quoted(title, 40)} in Google Calendar has no valid time")
            continue
        kind = "tentative" if event.get("status") == "tentative" else "event"
        place = plain(event.get("location"), 40)
        listing["rows"].append(
            Row(title=plain(title), start=start, end=end, place=place, kind=kind)
        )
    if len(events) >= MAX_EVENTS:
        listing["problems"].append(f"only Google Calendar's first {MAX_EVENTS} events were read")
    return listing
