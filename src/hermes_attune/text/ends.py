"""Cutting the middle out of a long message, which bounds the work on it."""

HEAD_CHARS = 12_000
TAIL_CHARS = 4_000
GAP = "\n\n"
_FENCES = ("```", "~~~", '"""')
_SLACK_CHARS = 20
"""Room for what a cut adds, so that a text is never cut twice."""


def ends_of(text: str) -> str:
    """The start and the end, in whole lines, each inside a code fence if it was inside one."""
    if len(text) <= HEAD_CHARS + TAIL_CHARS + _SLACK_CHARS:
        return text
    head, tail = text[:HEAD_CHARS], text[-TAIL_CHARS:]
    if "\n" in head[HEAD_CHARS // 2 :]:
        head = head.rpartition("\n")[0]
    if "\n" in tail.rstrip():
        tail = tail.partition("\n")[2]
    closing, opening = _open_fence(text, len(head)), _open_fence(text, len(text) - len(tail))
    return f"{head}\n{closing}".rstrip() + GAP + f"{opening}\n{tail}".lstrip("\n")


def clipped(text: str, head: int, tail: int) -> str:
    """The start and the end, cut anywhere."""
    return text if len(text) <= head + tail else f"{text[:head]}\n{text[-tail:]}"


def _open_fence(text: str, at: int) -> str:
    # Looking for one character is many times faster than counting.
    used = (fence for fence in _FENCES if text.find(fence[0], 0, at) >= 0)
    return next((fence for fence in used if text.count(fence, 0, at) % 2), "")
