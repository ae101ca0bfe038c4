"""What each state asks of the reply.

A nudge steers the work on one message. It never names the mood, which models say back to the
user, and never suggests rest or doing less. Measure a change of wording with
``benchmarks/nudge_effect.py`` before shipping it.
"""

NUDGES: dict[str, str] = {
    "frustration": "Treat what was already tried as ruled out. Go straight to a different fix.",
    "confusion": "Explain it in plain words, one idea at a time, with one small example.",
    "urgency": "Put the command or answer in the first line. Add only what is needed to use it.",
    "fatigue": "Do the legwork: give one complete, ready-to-use answer in few words.",
    "learning": "Say why it works as well as how, and define each new term.",
    "exploration": "Lay out a few distinct options and the trade-off of each.",
    "celebration": "Confirm the result in a few words, then build on it.",
    "anxiety": "Say what could be lost, how to check first and how to undo it.",
    "overwhelm": "Pick the one thing to do first and say how to start it, without a list.",
    "deep_work": "Answer exactly what was asked, tersely, with no asides.",
}

CHANGE_APPROACH: str = (
    "The fixes so far have not worked. Question the assumption they share, "
    "and find the cause by another route before changing anything else."
)
"""Replaces the frustration nudge when that state persists."""
