"""What the resolver's model is asked. Measure a change with benchmarks/marker_resolver.py."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ..formats.transcript import Exchange
from ..text.ends import clipped
from ..text.safe import without_secrets
from .parser import Marker

RECENT_MESSAGES = 4
MESSAGE_CHARS = 400


@cache
def _prompt() -> dict[str, Any]:
    import tomllib

    return tomllib.loads((Path(__file__).parent / "words" / "prompt.toml").read_text("utf-8"))


def build_prompt(
    marker: Marker, conversation: Sequence[str] = (), hints: Sequence[str] = ()
) -> list[dict[str, str]]:
    """`hints` are lines that go just before the question."""
    messages = [{"role": "system", "content": _prompt()["instructions"]}]
    for each in _prompt()["examples"]:
        example = Marker("ask", each["query"], each["sentence"])
        messages.append({"role": "user", "content": _question(example, each.get("before", ()))})
        messages.append({"role": "assistant", "content": each["answer"]})
    return [*messages, {"role": "user", "content": _question(marker, conversation, hints)}]


def offering(candidates: Sequence[str]) -> list[str]:
    """Hints that ask for a choice among these labelled names of the project."""
    return [_prompt()["candidates"], *candidates, _prompt()["choosing"]] if candidates else []


def recent_conversation(history: Sequence[Exchange]) -> list[str]:
    """The last few things said, oldest first. No tool output, notes or system text."""
    said = [
        (role, text)
        for each in history[-2 * RECENT_MESSAGES :]
        for role, texts in (("User", [each.typed]), ("Assistant", each.said))
        for text in filter(None, texts)
    ]
    return [f"{role}: {_abridged(text)}" for role, text in said[-RECENT_MESSAGES:]]


def _abridged(text: str) -> str:
    # Secrets are masked before the last cut, which could part one from its label.
    reach, half = MESSAGE_CHARS * 4, MESSAGE_CHARS // 2
    line = " ".join(without_secrets(clipped(text, reach, reach)).split())
    return line if len(line) <= MESSAGE_CHARS else f"{line[:half]} … {line[3 - half :]}"


def _question(marker: Marker, conversation: Sequence[str], hints: Sequence[str] = ()) -> str:
    lines = list(conversation)
    if marker.sentence.strip("_ .?"):
        lines.append(f"User: {without_secrets(marker.sentence).replace('___', marker.query, 1)}")
    return "\n".join([*lines, *hints, f'What is "{marker.query}" called?'])
