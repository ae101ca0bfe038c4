"""A conversation as exchanges, read alike from Hermes' live history and from state.db."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, overload

from ..core.calls import ToolCall
from .calls import read_call, with_result
from .messages import Message, is_summary, text_of
from .notes import SentNotes, last_note_in, without_notes
from .wrappers import unwrap


class Step(NamedTuple):
    """One answer of the model, and so one request."""

    calls: list[ToolCall]
    at: float
    context_chars: int
    """The size of the messages that the request carried. Known only from state.db."""

    @property
    def tools(self) -> list[str]:
        """Those that ran, in order."""
        return [call.name for call in self.calls if call.status != "held"]


class Exchange:
    """A user message and what the agent did about it. Each part is parsed when it is asked for."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self._messages = messages
        # A history may open in the middle of a job.
        self._opening = messages[0] if messages[0].get("role") == "user" else {}
        self.answered = len(messages) > 1 and bool(self._opening)

    @property
    def text(self) -> str:
        """The message as Hermes has it, with its wrappers and attachments."""
        return text_of(self._opening.get("content"))

    @cached_property
    def typed(self) -> str:
        """What the person sent. Empty if no person wrote the turn."""
        return unwrap(self.text) or ""

    @property
    def note(self) -> str:
        """Hermes merges an unanswered message with the next one, and drops its note."""
        sent = self._opening.get("api_content") or self._opening.get("content")
        return last_note_in(text_of(sent)) if self.answered else ""

    @property
    def at(self) -> float:
        return _time_of(self._messages[0])

    @property
    def ended_at(self) -> float:
        """0 if Hermes gave its messages no times."""
        return _time_of(self._messages[-1])

    @cached_property
    def said(self) -> list[str]:
        """All that the agent wrote to the person."""
        texts = (text_of(each.get("content")) for each in self._from("assistant"))
        return [said for text in texts if (said := without_notes(text).strip())]

    @property
    def reply(self) -> str:
        return self.said[-1] if self.said else ""

    @cached_property
    def steps(self) -> list[Step]:
        steps: list[Step] = []
        for message in self._messages:
            role = message.get("role")
            entries = message.get("tool_calls")
            # Hermes may merge its summary into a message that makes calls.
            if role == "assistant" and (entries or not is_summary(text_of(message.get("content")))):
                calls = map(read_call, entries if isinstance(entries, list | tuple) else ())
                size = message.get("context_chars", 0)
                steps.append(Step(list(filter(None, calls)), _time_of(message), size))
            elif role == "tool":
                steps = steps or [Step([], _time_of(message), 0)]
                _pair(steps[-1].calls, message)
        return steps

    @cached_property
    def calls(self) -> list[ToolCall]:
        return [call for step in self.steps for call in step.calls]

    @property
    def tools(self) -> tuple[str, ...]:
        """Those that ran, each once."""
        return tuple(dict.fromkeys(name for step in self.steps for name in step.tools if name))

    def _from(self, role: str) -> Iterator[Message]:
        return (each for each in self._messages if each.get("role") == role)


class Transcript(Sequence[Exchange]):
    """Of messages in the Chat Completions shape, oldest first."""

    def __init__(self, messages: Sequence[Message] = ()) -> None:
        starts = [at for at, each in enumerate(messages) if not at or each.get("role") == "user"]
        self._exchanges = [Exchange(messages[a:b]) for a, b in pairwise([*starts, len(messages)])]

    @overload
    def __getitem__(self, at: int) -> Exchange: ...
    @overload
    def __getitem__(self, at: slice) -> list[Exchange]: ...
    def __getitem__(self, at: int | slice) -> Exchange | list[Exchange]:
        return self._exchanges[at]

    def __len__(self) -> int:
        return len(self._exchanges)

    def __iter__(self) -> Iterator[Exchange]:
        return iter(self._exchanges)

    @cached_property
    def notes(self) -> SentNotes:
        return SentNotes(note for each in self._exchanges if (note := each.note))

    @cached_property
    def answered_turns(self) -> int:
        """A /retry, an /undo or a message that got no answer leaves this number where it was."""
        return sum(each.answered for each in self._exchanges)


def _pair(calls: list[ToolCall], result: Message) -> None:
    """Give a result to its call: by id, else in order. One whose call is gone stands alone."""
    waiting = [at for at, call in enumerate(calls) if call.status == "pending"]
    own = [at for at in waiting if calls[at].id == result.get("tool_call_id")]
    if not waiting:
        calls.append(ToolCall(str(result.get("name") or result.get("tool_name") or "")))
    at = (own or waiting or [-1])[0]
    calls[at] = with_result(calls[at], text_of(result.get("content")))


def _time_of(message: Message) -> float:
    stamp = message.get("timestamp")
    return stamp if isinstance(stamp, int | float) else 0.0
