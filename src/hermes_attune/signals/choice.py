"""Which of the states that fired get a nudge."""

from collections.abc import Collection, Mapping

MAX_NUDGES = 2
# What it costs to ignore a state, dearest first. A user's own states come before all of these.
_RANK = (
    "stop",
    "ignored",
    "persists",
    "urgency",
    "frustration",
    "overwhelm",
    "anxiety",
    "confusion",
    "fatigue",
    "deep_work",
    "learning",
    "exploration",
    "celebration",
)
_WANT_LESS = ("urgency", "overwhelm", "fatigue", "deep_work")
_WANT_MORE = ("learning", "exploration")
_CONFLICTS = {
    *(frozenset((less, more)) for less in _WANT_LESS for more in _WANT_MORE),
    *(frozenset((each, "celebration")) for each in ("frustration", "persists", "ignored")),
    frozenset(("ignored", "frustration")),
    frozenset(("deep_work", "celebration")),
    frozenset(("deep_work", "confusion")),
}


def choose(
    states: Collection[str], withheld: Mapping[str, str] = {}
) -> tuple[list[str], dict[str, str]]:
    """The states to nudge for, in order, and the others with the reason."""
    if "stop" in states:  # every other nudge, a user's own included, may urge work
        return ["stop"], {state: "conflicts with stop" for state in states if state != "stop"}
    chosen: list[str] = []
    passed_over: dict[str, str] = {}
    for state in sorted(states, key=lambda state: _RANK.index(state) if state in _RANK else -1):
        rival = next((each for each in chosen if frozenset((each, state)) in _CONFLICTS), None)
        if state in withheld:
            passed_over[state] = withheld[state]
        elif rival:
            passed_over[state] = f"conflicts with {rival}"
        elif len(chosen) == MAX_NUDGES:
            passed_over[state] = f"at most {MAX_NUDGES} nudges a turn"
        else:
            chosen.append(state)
    return chosen, passed_over
