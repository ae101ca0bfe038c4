"""Wording the causes of a note, for `explain` and `why`."""

from collections.abc import Mapping, Sequence


def describe_causes(
    signals: Mapping[str, float],
    topics: Mapping[str, float],
    cues: Mapping[str, Sequence[str]],
    dropped: Mapping[str, str],
) -> list[str]:
    lines = []
    for kind, scores in (("state", signals), ("topic", topics)):
        for name, score in scores.items():
            quoted = ", ".join(f'"{cue}"' for cue in cues.get(name, ()))
            lines.append(f"{kind}: {name} {score:.2f}" + (f", from {quoted}" if quoted else ""))
    return lines + [f"left out: {name}: {reason}" for name, reason in dropped.items()]
