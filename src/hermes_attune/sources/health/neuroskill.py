"""NeuroSkill's HTTP API: the app up to 0.0.85, and the daemon from 0.0.88."""

import contextlib
import json
import os
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypedDict
from urllib.parse import urlsplit

from ...core.errors import SourceError
from ...core.host import Host
from ...services.http import Refused, Reply, Service, Unreachable, is_loopback, with_secrets
from ...settings.sources import NEUROSKILL_TOKEN
from ...text.json_fields import at, number, records
from ...text.phrases import plain
from ..response_cache import Kept

USUAL_ADDRESSES = ("127.0.0.1:18444", "127.0.0.1:8375")
"""The daemon's, then the older app's."""
SCORES = ("focus", "engagement", "relaxation", "cognitive_load", "drowsiness", "mood")
STATUS_S = 10
HISTORY_S = 600
MAX_AGE_S = 60
WEEK_S = 7 * 86_400
MAX_LABEL_DISTANCE = 0.5
"""The older app always gives the nearest labels, however unlike the query they are."""


class Status(TypedDict):
    scores: dict[str, float]
    """From 0 to 100, and `hr` in beats a minute. Empty unless they are live."""
    absence: str
    """Why there are no scores."""


class NeuroSkill:
    def __init__(self, url: str, host: Host, kept: Kept) -> None:
        daemon = host.secret("SKILL_DAEMON_ADDR") or USUAL_ADDRESSES[0]
        usual = [f"http://{each}" for each in (daemon, *USUAL_ADDRESSES[1:])]
        self._services = [
            Service(
                "NeuroSkill",
                address,
                token=host.secret(NEUROSKILL_TOKEN).strip() or _daemon_token(address),
                fix=f"put an admin token in {NEUROSKILL_TOKEN}",
                max_mb=8,
            )
            for address in ([with_secrets(url, host)] if url else usual)
        ]
        self._kept = kept
        self._identity = [(each.url, each.token) for each in self._services]

    def status(self, now: float) -> Status:
        return self._kept.get((self._identity, "status"), STATUS_S, lambda _: self._status(now))

    def sleep(self, now: float) -> dict[str, float]:
        """Seconds of `light`, `deep` and `rem` sleep in the last 24 hours."""
        summary = self._history("sleep", "summary", start_utc=int(now) - 86_400, end_utc=int(now))
        n1, n2, n3, rem = (
            number(at(summary, "epoch_secs"), 0.0) * number(at(summary, f"{stage}_epochs"), 0.0)
            for stage in ("n1", "n2", "n3", "rem")
        )
        return {"light": n1 + n2, "deep": n3, "rem": rem}

    def compare(self, now: float) -> dict[str, list[float]]:
        """Each score's mean in the week before last and in the last week, where both have one."""
        start, middle, end = (int(now) - weeks * WEEK_S for weeks in (2, 1, 0))
        times = {"a_start_utc": start, "a_end_utc": middle, "b_start_utc": middle, "b_end_utc": end}
        deltas = self._history("compare", "deltas", **times)
        pairs = {name: [number(at(deltas, name, side), 0.0) for side in "ab"] for name in SCORES}
        # A week with no recording has means of zero, which is no rise or fall.
        return {name: pair for name, pair in pairs.items() if min(pair) > 0}

    def labels(self, word: str) -> list[tuple[str, float]]:
        """Text and time. One word, since the daemon matches substrings."""

        def load(before: object) -> list[tuple[str, float]]:
            return [
                (plain(each["text"]), number(each.get("created_at"), 0.0))
                for each in records(self._ask("search_labels", query=word, k=3).get("results"))[:3]
                if each.get("text") and number(each.get("distance"), 0.0) <= MAX_LABEL_DISTANCE
            ]

        return self._kept.get((self._identity, "labels", word), HISTORY_S, load)

    def add_label(self, text: str) -> None:
        """The same label at most once in 10 minutes."""
        self._kept.get(("label", text), HISTORY_S, lambda _: bool(self._ask("label", text=text)))

    def _history(self, command: str, part: str, **times: int) -> Any:
        def load(before: object) -> Any:
            reply = self._ask(command, **times)
            return reply.get(part) or at(reply, "insights", part)  # as the older app nests it

        return self._kept.get((self._identity, command, part), HISTORY_S, load)

    def _status(self, now: float) -> Status:
        try:
            reply = self._ask("status")
        except Refused as error:
            if error.status != 403:
                raise
            # A token that may not send commands may still read the scores. Only their time shows
            # that the headset is on.
            scores = self._request("/v1/activity/latest-bands").json()
            state = "connected" if _taken_at(scores) is not None else "disconnected"
            reply = {"device": {"state": state}, "scores": scores}
        return _live(reply, now)

    def _ask(self, command: str, **arguments: object) -> dict[str, Any]:
        # A failed command is a 400 from the older app, and a 200 from the daemon.
        reply = self._request(
            "/",
            method="POST",
            headers={"Content-Type": "application/json"},
            body=json.dumps({"command": command, **arguments}),
            allow=(400,),
        ).mapping()
        if reply.get("ok") is not True:
            cause = plain(reply.get("error"), 100) or "no reason given"
            raise SourceError(f"NeuroSkill's {command} failed: {cause}")
        return reply

    def _request(self, path: str, **options: Any) -> Reply:
        for service in self._services:
            with contextlib.suppress(Unreachable):
                return service.request(path, **options)
        raise Unreachable("NeuroSkill cannot be reached; start it, or set health.neuroskill_url")


def _live(reply: dict[str, Any], now: float) -> Status:
    """The older app keeps giving its last scores after the headset is taken off."""
    given, contacts = reply.get("scores"), reply.get("signal_quality")
    found = {name: number(at(given, name), -1.0) for name in SCORES}
    scores = {name: score for name, score in found.items() if 0 <= score <= 100}
    taken_at = _taken_at(given)
    if at(reply, "device", "state") != "connected":
        return Status(scores={}, absence="the headset is not connected")
    if not any(scores.values()) or (taken_at is not None and abs(now - taken_at) > MAX_AGE_S):
        return Status(scores={}, absence="the headset has no current reading")
    if isinstance(contacts, list):
        poor = sum(each in ("poor", "no_signal") for each in contacts)
        if poor * 2 > len(contacts):
            return Status(scores={}, absence="the headset's signal is too poor to use")
    if (pulse := number(at(given, "hr"), 0.0)) > 0:
        scores["hr"] = pulse
    return Status(scores=scores, absence="")


def _taken_at(scores: object) -> float | None:
    if (digits := at(scores, "epoch_timestamp")) is None:
        return number(at(scores, "timestamp"), None)
    try:
        return datetime.strptime(str(digits), "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return 0.0


def _daemon_token(address: str) -> str:
    """The token that the daemon leaves for programs on its machine. It goes to no other."""
    if not is_loopback(urlsplit(address).hostname or ""):
        return ""
    if sys.platform == "darwin":
        folder = Path.home() / "Library" / "Application Support"
    else:
        variable = "APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME"
        folder = Path(os.environ.get(variable) or Path.home() / ".config")
    try:
        return (folder / "skill" / "daemon" / "auth.token").read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeError):
        return ""
