"""The Hermes cron job that runs `tick`, and who reads what it prints."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ..core.speaker import identify
from ..core.turn import Turn
from ..formats.state_db import sessions_in_chat, turn_of
from ..text.files import create_private
from . import compat, launcher

JOB_NAME = "attune alerts"
SCRIPT = "attune_tick.py"
SCHEDULE = "every 5m"
NOWHERE = "local"
"""Hermes' name for a job whose output goes to no chat."""
_HEARTBEAT_S = 180

Job = Mapping[str, Any]
Chat = tuple[str, str]
"""A platform, and a chat's id there."""


CronUnavailable = compat.Missing


def jobs() -> list[Job]:
    every_job = compat.list_jobs(include_disabled=True)
    return [job for job in every_job if job.get("script") == SCRIPT]


def target_of(job: Job) -> str:
    deliver = job.get("deliver") or NOWHERE
    return ",".join(deliver) if isinstance(deliver, list) else str(deliver)


def register(home: Path, deliver: str) -> None:
    """Leave exactly one running job with this target. Raises CronUnavailable."""
    existing = jobs()
    for extra in existing[1:]:
        compat.remove_job(extra["id"])
    script = home / "scripts" / SCRIPT
    create_private(script)
    script.write_bytes(Path(launcher.__file__).read_bytes())
    if not existing:
        compat.create_job(
            None, SCHEDULE, name=JOB_NAME, deliver=deliver, script=SCRIPT, no_agent=True
        )
        return
    compat.update_job(existing[0]["id"], {"deliver": deliver})
    if not existing[0].get("enabled", True):
        compat.resume_job(existing[0]["id"])


def unregister(home: Path) -> bool:
    """Returns whether there was a job. Raises CronUnavailable."""
    script, found = home / "scripts" / SCRIPT, jobs()
    if script.exists() and not found:
        # Raises without Hermes' cron. A job left without its script would fail at every tick.
        compat.remove_job("")
    for job in found:
        compat.remove_job(job["id"])
    script.unlink(missing_ok=True)
    return bool(found)


def gateway_runs() -> bool:
    """Cron jobs fire only in a gateway."""
    if compat.get_running_pid():
        return True
    age = compat.get_ticker_heartbeat_age()
    return age is not None and age < _HEARTBEAT_S


def chats_of(deliver: str) -> list[Chat]:
    """Where Hermes would send a message with this target today."""
    targets = compat.resolve_delivery_targets({"deliver": deliver})
    if targets is not None:
        return [(str(each["platform"]).lower(), str(each["chat_id"])) for each in targets]
    written = (part.strip().partition(":") for part in deliver.split(","))
    return [(name.lower(), chat) for name, _, chat in written if name != NOWHERE]


def is_platform(name: str) -> bool:
    return bool(compat.is_known_delivery_platform(name))


def owner_of(chat: Chat, home: Path, owners: Collection[str]) -> str:
    """The owner whose one-to-one chat this is, or "" if that is not known."""
    platform, chat_id = chat
    # On Telegram such a chat has its user's id, so it is known before they have written.
    own = Turn("", platform=platform, sender_id=chat_id, chat_id=chat_id, chat_type="dm")
    seen = list(map(turn_of, sessions_in_chat(home, platform, chat_id)))
    speakers = (identify(turn, owners) for turn in [own, *(seen if len(seen) == 1 else [])])
    return next((speaker.person for speaker in speakers if speaker.private), "")
