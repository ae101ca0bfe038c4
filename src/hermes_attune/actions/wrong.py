"""`/attune wrong`: what was added to the last message did not fit it."""

from ..core.labels import STATES
from ..core.speaker import Speaker
from ..services.profile import Profile
from ..settings.fields import normal_key, suggest
from ..signals import feedback
from ..text.safe import quote_safe


def wrong(profile: Profile, speaker: Speaker, written: str) -> str:
    known = [*STATES, *profile.settings().signals.custom]
    state = normal_key(written)
    if state and state not in known:
        return f'There is no state "{quote_safe(written, 40)}"; {suggest(state, known)}'
    states = [state] if state else feedback.last_nudged(profile.store, speaker)
    if not states:
        return "No recent message of yours got a nudge here. Name a state: /attune wrong urgency"
    learnable = [each for each in states if each in STATES]
    if not learnable:
        return "That nudge comes from a pattern in signals.custom; change the pattern there."
    feedback.mark_wrong(profile.store, speaker, learnable)
    what = " and ".join(learnable) if speaker.direct else "that nudge"
    return (
        f"Noted: {what} will need stronger evidence in your messages. /attune forget undoes this."
    )
