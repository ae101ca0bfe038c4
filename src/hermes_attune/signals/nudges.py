"""What each state and each kind of push-back asks of the reply.

The reader is an agent with tools, and the detector may be wrong. So a nudge never names the mood,
hands work back, drops a task or hides a warning, and it makes sense outside programming.
A call for brevity, or against apologies, made replies worse: measure a change of wording with
benchmarks/nudge_trial.py.
"""

NUDGES: dict[str, str] = {
    "stop": (
        "Where they say to stop or wait, take no action that they have not just asked for. "
        "Say briefly where things stand."
    ),
    "ignored": (
        "Check the last turn against what they asked. Own any slip in a sentence, put it right "
        "and check the result, then keep to exactly that request."
    ),
    "persists": (
        "If the last attempt did not work, get evidence of the cause before changing more. "
        "Call it fixed only once you have seen it work; otherwise say what is unverified."
    ),
    "frustration": "Deal fully with what they raise. If you got something wrong, say so plainly.",
    "confusion": (
        "Find the exact point that is unclear and explain that, at their level, "
        "with a small example if one helps."
    ),
    "urgency": (
        "Lead with the action or answer, with no introduction. Keep any warning of real harm."
    ),
    "fatigue": (
        "Do all that you safely can yourself, so that they have nothing to assemble. "
        "Keep any warning of real harm."
    ),
    "learning": "Do what was asked, and explain why it works, at their level.",
    "exploration": (
        "Do what was asked. Where they want ideas, make them differ, and say which you would pick."
    ),
    "celebration": "Acknowledge good news in a few words and carry on with anything they asked.",
    "anxiety": (
        "Check the facts that you can, lead with what they mean for this person, "
        "and make clear what happens next."
    ),
    "overwhelm": (
        "Do all that they asked, and as much of the remainder as you safely can yourself. "
        "Say first what matters most now."
    ),
    "deep_work": "Do exactly what was asked and reply tersely. Keep any warning of real harm.",
}

FAILED_IN_A_ROW = (
    "By their messages, {count} attempts in a row have failed: question what those had in common."
)
"""Follows the `persists` nudge from the second failure on."""
