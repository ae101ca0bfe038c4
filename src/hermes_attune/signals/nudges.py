"""What each state asks of the reply.

A nudge steers the work on one message. It never names the mood, which models say back to the
user, and never suggests rest or doing less. Measure a change of wording with
``benchmarks/nudge_effect.py`` before shipping it.
"""

NUDGES: dict[str, str] = {
    "frustration": (
        "What was already tried is ruled out. Point to another likely cause and how to check it."
    ),
    "confusion": "Explain it in everyday words with one small example.",
    "urgency": "Give the command or answer first, with no introduction.",
    "fatigue": "Write out the finished result, ready to use.",
    "learning": "Explain how and why it works, defining any new terms.",
    "exploration": "Suggest a few different options, each with its trade-off.",
    "celebration": "Congratulate briefly, then suggest what could come next.",
    "anxiety": "Give the safest way to do it, with a check beforehand and a way to undo it.",
    "overwhelm": "Recommend a single task to do first, and describe it in two sentences.",
    "deep_work": "Answer exactly what was asked, tersely, with no asides.",
}

CHANGE_APPROACH: str = (
    "Change approach: suggest a different cause, and one test that would confirm it."
)
"""Replaces the frustration nudge when that state persists."""
