"""From a message's states to its nudges."""

from ..core.briefing import Contribution, Item, Priority
from ..core.signals import Signals
from ..services.context import TurnContext
from ..settings.patterns import first_match
from ..settings.signals import SignalSettings
from ..text.safe import quote_safe
from . import detector, mood
from .choice import choose
from .feedback import NUDGE_PREFIX, marked_wrong
from .nudges import CHANGE_APPROACH, NUDGES

MAX_CUE_CHARS = 40


def steer(context: TurnContext) -> Contribution:
    """Topics are read even when nudges are off."""
    settings = context.settings.signals
    before = mood.recall(context)
    reading = detector.read(
        context.words,
        # In a shared conversation the earlier turns may be somebody else's.
        history=() if context.speaker.shared else context.transcript,
        shout_habit=before.shout_habit,
        marked_wrong=marked_wrong(context.store, context.speaker),
    )
    states, topics, cues = dict(reading.states), dict(reading.topics), dict(reading.cues)
    own_states = {name: own.patterns for name, own in settings.custom.items() if own.nudge}
    for fired, own in ((states, own_states), (topics, settings.topics)):
        for name, patterns in own.items():
            if (cue := first_match(patterns, context.words)) is not None:
                fired[name], cues[name] = 1.0, [cue]
    shown: dict[str, float] = {}
    part = Contribution()
    if settings.enabled and "all" not in settings.disabled:
        shown = {name: p for name, p in states.items() if name not in settings.disabled}
        part.dropped = {
            NUDGE_PREFIX + name: "turned off in signals.disabled"
            for name in states
            if name in settings.disabled
        }
        _add_nudges(part, shown, settings, before)
        mood.remember(context, before, before.after(shown, reading.shouted))
    quoted = {
        name: [quote_safe(cue, MAX_CUE_CHARS) for cue in found]
        for name, found in cues.items()
        if name in shown or name in topics
    }
    part.signals = Signals(shown, topics, cues=quoted)
    return part


def _add_nudges(
    part: Contribution, states: dict[str, float], settings: SignalSettings, before: mood.Mood
) -> None:
    chosen, passed_over = choose(states)
    part.dropped |= {NUDGE_PREFIX + name: reason for name, reason in passed_over.items()}
    for state in chosen:
        own = settings.custom.get(state)
        if own and own.nudge:
            nudge = own.nudge
        elif state == "frustration" and before.persisting:
            nudge, part.trace["escalated"] = CHANGE_APPROACH, True
        else:
            nudge = NUDGES[state]
        part.items.append(Item(NUDGE_PREFIX + state, nudge, Priority.NUDGE))
