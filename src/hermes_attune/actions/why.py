"""The last turn's exact note, and its causes."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from ..core.speaker import Speaker
from ..hermes import failures
from ..services.profile import Profile
from ..services.zones import zone_for
from ..store import journal
from .rules import describe_rules


def describe_last_turn(profile: Profile, speaker: Speaker) -> str:
    latest = journal.page(profile.store, 1)
    if failure := failures.since(profile.home, latest[0].at if latest else 0):
        return failure
    entries = journal.of_speaker(profile.store, speaker.person, speaker.chat)
    if not entries:
        if trouble := profile.store.last_error:
            return f"The journal cannot be read{f': {trouble}' if speaker.private else '.'}"
        return "No turn of yours is recorded here."
    entry, details = entries[0], entries[0].details
    when = datetime.fromtimestamp(entry.at, zone_for(profile, speaker))
    lines = [f"Last turn: {when:%Y-%m-%d %H:%M:%S}, prepared in {details['elapsed_ms']:g} ms."]
    if not entry.note:
        lines.append("Nothing was added.")
    elif entry.delivered:
        lines += [
            f"This note of {len(entry.note)} characters reached the model:",
            "",
            entry.note,
            "",
        ]
    else:
        lines.append("A note was prepared, but it was not seen in any request to the model.")
    lines += describe_rules(profile, entry)
    if speaker.direct:
        lines += describe_causes(details if speaker.owner else _for_a_guest(details))
    else:
        lines.append("States and cues are shown only in a one-to-one chat.")
    return "\n".join(lines).strip()


def _for_a_guest(details: Mapping[str, Any]) -> Mapping[str, Any]:
    """Errors and wrong settings may name the owner's accounts, hosts and files."""
    dropped = {
        name: re.sub("(?s)(?<=failed): .*", "", reason)
        for name, reason in details["dropped"].items()
        if not name.startswith("setting ")
    }
    return {**details, "dropped": dropped}


def describe_causes(details: Mapping[str, Any]) -> list[str]:
    """From the fields of a Briefing, as the journal has them. Older entries lack some."""
    lines = []
    for kind, field in (("push-back", "pushback"), ("state", "signals"), ("topic", "topics")):
        for name, score in details.get(field, {}).items():
            causes = [f'"{cue}"' for cue in details.get("cues", {}).get(name, ())]
            because = ", ".join(causes + details.get("evidence", {}).get(name, []))
            lines.append(f"{kind}: {name} {score:.2f}" + (f", from {because}" if because else ""))
    return lines + [f"left out: {name}: {reason}" for name, reason in details["dropped"].items()]
