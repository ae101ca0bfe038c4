"""`/attune wrong`: what was added to the last message did not fit it."""

from ..core.labels import PUSHBACK, STATES
from ..core.speaker import Speaker
from ..services.profile import Profile
from ..settings.fields import normal_key, suggest
from ..signals import feedback
from ..store import journal
from ..text.safe import quote_safe

_TURNS_BACK = 20


def wrong(profile: Profile, speaker: Speaker, written: str) -> str:
    known = [*STATES, *PUSHBACK, *profile.settings().signals.custom]
    state = normal_key(written)
    turn = _last_steered(profile, speaker)
    if turn and state not in known and _has_marker(turn):
        from ..markers.corrections import correct

        if answer := correct(profile.store, speaker, turn, written):
            return answer
        if not _has_nudge(turn):
            return "That marker got no reading. Describe it again, with more detail."
    if state and state not in known:
        return f'There is no state "{quote_safe(written, 40)}"; {suggest(state, known)}'
    states = [state] if state else feedback.last_nudged(profile.store, speaker) if turn else []
    if not states:
        return "No recent message of yours got a nudge here. Name a state: /attune wrong urgency"
    learnable = [each for each in states if each in (*STATES, *PUSHBACK)]
    if not learnable:
        return "That nudge comes from a pattern in signals.custom; change the pattern there."
    feedback.mark_wrong(profile.store, speaker, learnable)
    what = " and ".join(learnable) if speaker.direct else "that nudge"
    return (
        f"Noted: {what} will need stronger evidence in your messages. /attune forget undoes this."
    )


def _last_steered(profile: Profile, speaker: Speaker) -> journal.Entry | None:
    """The latest turn with a marker or a nudge, in the latest conversation."""
    turns = journal.of_speaker(profile.store, speaker.person, speaker.chat, _TURNS_BACK)
    own = (turn for turn in turns if turn.session_id == turns[0].session_id)
    return next((turn for turn in own if _has_marker(turn) or _has_nudge(turn)), None)


def _has_marker(turn: journal.Entry) -> bool:
    return "marker 1" in (*turn.details.get("items", ()), *turn.details.get("dropped", ()))


def _has_nudge(turn: journal.Entry) -> bool:
    names = turn.details.get("items", ())
    return turn.delivered and any(name.startswith(feedback.NUDGE_PREFIX) for name in names)
