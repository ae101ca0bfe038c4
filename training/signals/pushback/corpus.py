"""Turns of real conversations, and messages that teach the words of push-back."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from hermes_attune.core.labels import PUSHBACK
from hermes_attune.signals.attempts import errors_in
from hermes_attune.signals.pushback import LANES
from hermes_attune.text.files import read_text
from hermes_attune.text.own_words import own_words

from ..corpus import Row, real_turns, records, written_rows
from ..fit import FOLDS

HERE = Path(__file__).parent
_TOOLS = {"edit": "patch", "run": "terminal", "read": "read_file", "search": "search_files"}
_ALL = frozenset(LANES) - {"failed", "clear"}


@dataclass(frozen=True)
class Case:
    text: str
    history: list[dict]
    labels: frozenset[str]
    unsure: frozenset[str]
    source: str
    lang: str

    @property
    def without_calls(self) -> list[dict]:
        """The history as a caller that keeps only the text would give it."""
        return [each for each in self.history if each["role"] != "tool" and each["content"]]


def conversations(data: Path) -> Iterator[Case]:
    for conversation in records(data / "conversations" / "coding_agents.jsonl"):
        history: list[dict] = []
        source, lang = conversation["source"], conversation["lang"]
        for turn in conversation["turns"]:
            labels, unsure = _names(turn["kinds"]), _names(turn["unsure"])
            yield Case(turn["user"], history, labels, unsure, source, lang)
            history = history + exchange(turn["user"], turn["reply"], turn["actions"])


def _names(kinds: list[str]) -> frozenset[str]:
    return frozenset("frustration" if kind == "annoyed" else kind for kind in kinds)


def exchange(request: str, reply: str, actions: list[str]) -> list[dict]:
    messages: list[dict] = [{"role": "user", "content": request}]
    for action in actions:
        kind, _, target = action.partition(": ")
        function = {"name": _TOOLS.get(kind, target), "arguments": json.dumps({"target": target})}
        messages.append(
            {"role": "assistant", "content": "", "tool_calls": [{"function": function}]}
        )
        messages.append({"role": "tool", "content": "ok"})
    return [*messages, {"role": "assistant", "content": reply}]


def written() -> Iterator[Row]:
    """Model-written. A line `# labels` holds for the messages under it."""
    for path in sorted(HERE.glob("rows/*.txt")):
        labels: set[str] = set()
        for number, line in enumerate(read_text(path, max_mb=1).strip().split("\n")):
            if line.startswith("# "):
                labels = set(line[2:].split(",")) - {"calm"}
                if labels - _ALL:
                    raise ValueError(f"{path} has the unknown label {min(labels - _ALL)!r}")
                continue
            # A complaint about conduct may or may not say that something is broken.
            judged = _ALL - {"trouble"} if labels == {"ignored"} else _ALL
            said = frozenset(labels | {"trouble"} if "persists" in labels else labels)
            if "persists" in labels:
                said |= {"failed"}
            if labels != {"trouble"}:
                judged |= {"failed"}
            group = f"{path.stem}/{number}"
            yield Row(line, said, judged, path.stem[:2], "pushback", group, "train")


def dialogues() -> Iterator[Case]:
    """Model-written. Each `label: message` answers the `> request | reply | action` above it."""
    for path in sorted(HERE.glob("dialogues/*.txt")):
        history, source = [], ""
        for number, line in enumerate(read_text(path, max_mb=1).strip().split("\n")):
            if line.startswith("> "):
                request, reply, action = line[2:].split(" | ")
                history = exchange(request, reply, [] if action == "none" else [f"{action}: it"])
                source = f"{path.stem}/{number}"
                continue
            label, _, text = line.partition(": ")
            if label not in {*_ALL, "calm"}:
                raise ValueError(f"{path} has the unknown label {label!r}")
            labels = frozenset({label} - {"calm"})
            yield Case(text.replace("\\n", "\n"), history, labels, frozenset(), source, path.stem)
    for case in written_cases(HERE / "cases.jsonl"):
        unjudged = {"confirmed", "trouble"} if "persists" not in case.labels else ()
        yield replace(case, labels=case.labels & _ALL, unsure=frozenset(unjudged))


def written_cases(path: Path) -> Iterator[Case]:
    """Labelled for push-back and frustration alone."""
    for number, row in enumerate(records(path)):
        labels, source = frozenset(row["labels"]), f"{path.stem}/{number}"
        yield Case(row["text"], row["history"], labels, frozenset(), source, row["lang"])


def from_dialogues() -> Iterator[Row]:
    for case in dialogues():
        labels, judged = case.labels, _ALL | {"failed"}
        if "persists" in labels:  # mostly it is the history that makes it so
            labels, judged = labels | {"trouble", "failed"}, judged - {"persists"}
        elif "ignored" in labels:
            judged -= {"trouble"}
        judged -= case.unsure
        yield Row(case.text, labels, judged, case.lang, "dialogue", case.source, "train")


def from_conversations(cases: list[Case]) -> Iterator[Row]:
    by_size = [source for source, _ in Counter(case.source for case in cases).most_common()]
    for case in cases:
        labels, judged = case.labels & _ALL, set(PUSHBACK) - case.unsure
        if case.history and "persists" in judged:
            judged |= {"failed"}
        if "persists" in case.labels:
            labels |= {"trouble", "failed"}
            judged |= {"trouble", "confirmed"}
            if errors_in(case.text, own_words(case.text))[1]:  # the words may say nothing
                judged -= {"persists", "trouble", "failed"}
        elif case.history and not case.labels and not case.unsure:
            judged |= {"trouble"}
        fold = by_size.index(case.source) % FOLDS
        yield Row(
            case.text,
            labels,
            frozenset(judged),
            case.lang,
            "conversation",
            case.source,
            "train",
            fold,
        )


def from_states(data: Path, cases: list[Case]) -> Iterator[Row]:
    """The state detector's messages. Those with no annoyance or debugging hold no push-back."""
    real = {
        row["text"]: row["source"]
        for name in ("random", "mined", "unlabelled")
        for row in records(data / "signals" / f"agent_turns_{name}.jsonl")
    }
    everyone = list(conversations(data))
    turns = {case.text for case in everyone}
    left_out = {case.source for case in everyone} - {case.source for case in cases}
    for row in (*written_rows("train", "dev"), *real_turns(data, "train", "dev")):
        if real.get(row.text) in left_out or row.text in turns:
            continue
        if "debugging" in row.judged and not row.labels & {"frustration", "debugging", "confusion"}:
            judged = _ALL - {"confirmed"} if "celebration" in row.labels else _ALL | {"failed"}
            if real.get(row.text, "").startswith("github:"):  # many report a fault all the same
                judged = frozenset({"ignored", "stop"})
            yield Row(row.text, frozenset(), judged, row.lang, "calm", row.group, "train")
