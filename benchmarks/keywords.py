"""The baseline: a few keyword patterns per state, searched in the lower-cased message."""

import re

PATTERNS = {
    "frustration": (
        r"\b(useless|ridiculous|argh|ffs|dammit|fed up|so annoyed)\b",
        r"\b(still (broken|failing|isn't|no luck))\b",
        r"\b(yet again|every time|won't (work|build|start))\b",
        r"\b(waste of time|had enough|giving up)\b",
    ),
    "confusion": (
        r"\b(confusing|can't (follow|make sense)|what do(es)? (you|that) mean)\b",
        r"\b(unclear|puzzled|no clue|baffled)\b",
    ),
    "urgency": (
        r"\b(emergency|urgently|time limit|by (noon|tonight|morning))\b",
        r"\b(quick|rush|at once|straight away|in a hurry)\b",
    ),
    "fatigue": (
        r"\b(weary|worn out|wiped ?out|knackered|no energy)\b",
        r"\b(up (since|all|half the) .{0,12}(night|morning|am))\b",
        r"\b(need sleep|eyes.{0,6}(hurt|closing|heavy))\b",
    ),
    "learning": (
        r"\b(learn|tutorial|newbie|novice|never used)\b",
        r"\b(understand|basics|step by step|show me how)\b",
    ),
    "exploration": (
        r"\b(options|suppose|how about|imagine|play around)\b",
        r"\b(alternatives?|suggestions?|other ways)\b",
    ),
    "celebration": (
        r"\b(that worked|at last|woohoo|amazing|we did it)\b",
        r"\b(success|perfect|works (now|great)|yay)\b",
    ),
    "anxiety": (
        r"\b(worry|uneasy|terrified|panic|risky)\b",
        r"\b(could (lose|wipe|delete)|is it .{0,15}(safe|dangerous))\b",
    ),
    "overwhelm": (
        r"\b(swamped|so (much|many)|where to (start|begin))\b",
        r"\b(all at once|buried under)\b",
    ),
    "deep_work": (
        r"\b(heads (down|in)|focused|concentrating|on a roll)\b",
        r"\b(no (interruptions|chatter)|in flow)\b",
    ),
}
# Compiled ahead, so that the detector is timed against the fastest form of this approach.
_COMPILED = {state: [re.compile(each) for each in group] for state, group in PATTERNS.items()}


def detect(text: str) -> dict[str, bool]:
    lowered = text.lower()
    return {
        state: any(pattern.search(lowered) for pattern in patterns)
        for state, patterns in _COMPILED.items()
    }
