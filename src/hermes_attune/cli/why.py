"""`why`: the last turn's exact note, and its causes."""

import argparse
from datetime import datetime

from ..sources.zones import zone_of
from ..speaker import LOCAL_SPEAKER, Speaker
from ..store import journal
from ..workspace import Workspace
from .causes import describe_causes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "This shows the local user's turns. In a chat, send /attune why."


def run(args: argparse.Namespace, workspace: Workspace) -> int:
    print(describe_last_turn(workspace, LOCAL_SPEAKER))
    return 0


def describe_last_turn(workspace: Workspace, speaker: Speaker) -> str:
    entries = journal.of_speaker(workspace.store, speaker.person, speaker.chat)
    if not entries:
        trouble = workspace.store.last_error
        return (
            f"The journal cannot be read: {trouble}"
            if trouble
            else "No turn of yours is recorded here."
        )
    entry, details = entries[0], entries[0].details
    when = datetime.fromtimestamp(entry.at, zone_of(workspace, speaker.person))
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
    if speaker.direct:
        lines += describe_causes(
            details["signals"], details["topics"], details.get("cues", {}), details["dropped"]
        )
    else:
        lines.append("States and cues are shown only in a one-to-one chat.")
    return "\n".join(lines).strip()
