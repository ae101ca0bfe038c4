"""Telling the model which `/attune` command does what a message asks for. It cannot know."""

from collections.abc import Iterator

from ..core.briefing import Contribution, Item, Priority
from ..services.context import TurnContext
from .replies import WORDS

MAX_CHARS = 240
"""A longer message is about some other work."""
_LEAD = "If they mean this plugin's: only the user can do it, by sending "


def point_to_command(context: TurnContext) -> Contribution | None:
    if len(context.words) > MAX_CHARS or "/attune" in context.words:
        return None
    command = next(_commands(context), "")
    if not command or context.transcript.notes.have(command):
        return None
    return Contribution(items=[Item("command", f"{_LEAD}{command}.", Priority.ASKED)])


def _commands(context: TurnContext) -> Iterator[str]:
    words, settings = context.words.lower().replace("’", "'"), context.settings

    def says(*lists: str) -> bool:
        return all(WORDS.search(name, words) for name in lists)

    if context.speaker.private:
        if settings.proactive.brief and (says("brief", "stop") or says("brief", "change")):
            yield "`/attune brief off` to end the brief, or `/attune brief HH:MM` to move it"
        if settings.proactive.enabled and says("alerts", "stop", "yours"):
            yield "`/attune alerts off` to end the alerts, or `/attune snooze 2h` to pause them"
        if not settings.proactive.brief and says("every morning", "my day"):
            yield "`/attune brief HH:MM`, for the day's events and weather with no model call"
        if not settings.proactive.enabled and says("before meetings", "warn me"):
            yield "`/attune alerts on`, for an alert before each event of their calendar"
        if not settings.context_sources.calendar.enabled and says("my calendar", "connect"):
            yield "`/attune calendar URL`, with their calendar's private iCal address"
    if says("my zone"):
        yield "`/attune timezone TOWN`, which sets the zone of the times in these notes"
    if says("attune", "stop"):
        yield "`/attune mute` to end these notes; `/attune help` lists the other commands"
