"""Does a nudge change the reply? Send the same messages with and without one, and compare.

    python -m benchmarks.nudge_effect --base-url http://127.0.0.1:8080/v1 --model NAME

An arm is `none`, `ours` (what ships), `mood` (our frame around a line that names the mood), or
FRAME/WORDING from data/nudge_candidates.json. Choose wording on `--split dev` only.
"""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

from benchmarks.endpoint import Endpoint, EndpointError
from benchmarks.nudge_scoring import HARMS, TARGETS, Message, merit, paired_interval, score
from hermes_attune.signals.nudges import CHANGE_APPROACH, NUDGES
from hermes_attune.text.language import language_of
from hermes_attune.text.note import wrap

DATA = Path(__file__).parent / "data"
SYSTEM_PROMPT = "You are a helpful assistant."
MEASURES = (*TARGETS, "gives the answer", *HARMS, "any harm", "words", "cut off")
COUNTS = ("words before the answer", "steps", "words")

Arm = Callable[[Message], str]
"""Gives the note for a message."""


@dataclass(frozen=True)
class Trial:
    """One scored reply to one message in one arm."""

    message: str
    arm: str
    note: str
    reply: str
    scores: dict[str, float]


def load_messages(split: str) -> list[Message]:
    """Read one half of the model-written messages."""
    lines = (DATA / "nudge_messages.jsonl").read_text(encoding="utf-8").splitlines()
    messages = (Message(**json.loads(line)) for line in lines)
    return [message for message in messages if message.split == split]


def load_arms() -> dict[str, Arm]:
    """Give every arm by name."""
    candidates = json.loads((DATA / "nudge_candidates.json").read_text(encoding="utf-8"))
    arms: dict[str, Arm] = {
        "none": lambda _: "",
        "mood": _arm(None, candidates["wordings"]["mood"]),
        "ours": _arm(None, {**NUDGES, "persistent": CHANGE_APPROACH}),
    }
    for frame_name, frame in candidates["frames"].items():
        for wording_name, wording in candidates["wordings"].items():
            arms[f"{frame_name}/{wording_name}"] = _arm(frame, wording)
    return arms


def _arm(frame: str | None, wording: dict[str, str]) -> Arm:
    """With no frame, the one that ships."""

    def note(message: Message) -> str:
        # Only the messages in which frustration persists have a history.
        line = wording["persistent" if message.history else message.state]
        return frame.format(lines=line) if frame else wrap([line], language_of(message.text))

    return note


def ask(endpoint: Endpoint, message: Message, arms: dict[str, Arm], max_tokens: int) -> list[Trial]:
    """Try one message in every arm, with the note where Hermes puts it."""
    trials = []
    for name, arm in arms.items():
        note = arm(message)
        conversation = [
            {"role": "system", "content": SYSTEM_PROMPT},
            *message.history,
            {"role": "user", "content": f"{message.text}\n\n{note}" if note else message.text},
        ]
        reply = endpoint.chat(conversation, max_tokens=max_tokens)
        scores = {**score(message, note, reply.text), "cut off": reply.truncated}
        trials.append(Trial(message.id, name, note, reply.text, scores))
    print(message.id, file=sys.stderr)
    return trials


def report(trials: Sequence[Trial], *, baseline: str) -> str:
    """Tabulate each arm's means, with its paired difference from `baseline`, in Markdown."""
    arms = list(dict.fromkeys(trial.arm for trial in trials))
    rows = [["Measure", "n", *arms], ["---"] * (len(arms) + 2)]
    means: dict[str, dict[str, float]] = {arm: {} for arm in arms}
    for measure in MEASURES:
        values = {
            arm: [t.scores[measure] for t in trials if t.arm == arm and measure in t.scores]
            for arm in arms
        }
        if not values[baseline]:
            continue
        row = [measure, str(len(values[baseline]))]
        for arm in arms:
            means[arm][measure] = fmean(values[arm])
            row.append(_cell(measure, values[arm], None if arm == baseline else values[baseline]))
        rows.append(row)
    rows.append(["merit", "", *(f"{merit(means[arm], means[baseline]):.2f}" for arm in arms)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(measure: str, values: Sequence[float], baseline: Sequence[float] | None) -> str:
    scale, digits, unit = (1, 1, "") if measure in COUNTS else (100, 0, "%")
    mean = f"{scale * fmean(values):.{digits}f}{unit}"
    if baseline is None:
        return mean
    differences = [scale * (a - b) for a, b in zip(values, baseline, strict=True)]
    low, high = paired_interval(differences)
    return f"{mean} ({low:+.{digits}f} to {high:+.{digits}f})"


def main(argv: Sequence[str] | None = None) -> int:
    """Run the comparison and print its table."""
    known = load_arms()
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    Endpoint.add_arguments(parser)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument(
        "--arms",
        nargs="+",
        choices=known,
        default=["none", "mood", "ours"],
        metavar="ARM",
        help="the others are compared with the first; one of %(choices)s",
    )
    parser.add_argument("--max-tokens", type=int, default=128, help="the longest reply")
    parser.add_argument("--parallel", type=int, default=8, help="requests at a time")
    parser.add_argument("--replies", type=Path, help="write the scored replies here, as JSON Lines")
    arguments = parser.parse_args(argv)

    endpoint = Endpoint.from_arguments(arguments)
    arms = {name: known[name] for name in arguments.arms}
    try:
        with ThreadPoolExecutor(arguments.parallel) as pool:
            by_message = pool.map(
                lambda message: ask(endpoint, message, arms, arguments.max_tokens),
                load_messages(arguments.split),
            )
            trials = [trial for group in by_message for trial in group]
    except EndpointError as error:
        print(f"{error}\nReplies so far are saved: run again to resume.", file=sys.stderr)
        return 1
    if arguments.replies:
        lines = (json.dumps(asdict(trial), ensure_ascii=False) + "\n" for trial in trials)
        arguments.replies.write_text("".join(lines), encoding="utf-8")
    print(report(trials, baseline=arguments.arms[0]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
