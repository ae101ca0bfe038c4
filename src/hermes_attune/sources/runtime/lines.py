"""How a source's answer reads in the note, and whether the model has seen it already."""

from collections.abc import Callable, Sequence

from ...text.phrases import span

MAX_UNASKED_CHARS = 400
SHORTEST_DUPLICATE = 24
ITEM_PREFIX = "source "
FOR_THIS = ", for this message"
FOR_EARLIER = ", for an earlier message"


def labelled(name: str, text: str, purpose: str = "", age_s: float | None = None) -> str:
    age = "" if age_s is None else f", {span(age_s)} old"
    return f"{name} (data{purpose}{age}): {text}"


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def is_news(
    notes: Sequence[str],
    name: str,
    text: str,
    *,
    triggered: bool,
    covered_by: Callable[[str], str | None] = lambda answer: None,
) -> bool:
    """Only the latest line of its kind counts, so a value that changes back is sent again.

    `covered_by` gives the unasked text, if any, that an answer to a question stood for.
    """
    lead = f"\n{name} (data"
    for note in reversed(notes):
        if lead not in note:
            continue
        for line in note[:-1].split(lead)[1:]:
            label, _, said = line.partition("\n")[0].partition("): ")
            answered = label.startswith(", for ")
            if answered and not triggered and (polled := covered_by(said)) is not None:
                said, answered = polled, False
            # Unasked text is cut shorter than the same text was when it was asked for.
            if said == text or (text.endswith("…") and said.startswith(text[:-1])):
                return False
            if answered == triggered:
                return True
    return True
