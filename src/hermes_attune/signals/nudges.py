"""What each state and each kind of push-back asks of the reply.

The reader is an agent with tools, and the detector may be wrong. So a nudge never names the mood,
hands work back, drops a task or hides a warning, and it makes sense outside programming.
"""

NUDGES: dict[str, str] = {
    "stop": (
        "Where they say to stop or wait, take no action that they have not just asked for. "
        "Say briefly where things stand."
    ),
    "ignored": (
        "Check the last turn against what they asked. Put right what went against it, "
        "then keep to exactly that request. No long apology."
    ),
    "persists": (
        "If the last attempt did not work, get evidence of the cause before changing more. "
        "Call it fixed only once you have seen it work; otherwise say what is unverified."
    ),
    "frustration": "Answer what they ask directly, with no filler and no long apology.",
    "confusion": (
        "Find the exact point that is unclear and explain that, at their level, "
        "with a small example if one helps."
    ),
    "urgency": (
        "Lead with the action or answer, with no introduction. Keep any warning of real harm."
    ),
    "fatigue": (
        "Finish what was asked yourself and leave them nothing to assemble. "
        "Keep the reply short, with any warning of real harm."
    ),
    "learning": "Do what was asked, then say briefly why it works, at their level.",
    "exploration": (
        "Do what was asked. Where they want ideas, give a few different ones with their trade-offs."
    ),
    "celebration": "Acknowledge good news in a few words and carry on with anything they asked.",
    "anxiety": (
        "Do what was asked with care. Be plain about what you know or checked and what you did "
        "not, with no empty reassurance."
    ),
    "overwhelm": (
        "Do everything that you were asked to do. "
        "Of what is left for them, put one next step first and keep the others short."
    ),
    "deep_work": "Do exactly what was asked and reply tersely. Keep any warning of real harm.",
}

FAILED_IN_A_ROW = (
    "By their messages, {count} attempts in a row have failed: question what those had in common."
)
"""Follows the `persists` nudge from the second failure on."""
