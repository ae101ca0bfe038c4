"""Real Hermes with the plugin, against a stand-in model on loopback, in a temporary home."""

import sys
import tempfile
import textwrap
from pathlib import Path

from hermes_attune.hermes.probe.conversation import Conversation, extends, newest_message
from hermes_attune.hermes.probe.stand_in import REPLY, Body, StandIn

MESSAGES = (
    "this stupid thing still won't compile, I've been at this for hours",
    "set up {{the nginx thing for websockets}}",
)
STAND_IN_TERM = "WebSocket proxy"


def answer(request: Body) -> str:
    """A request without tools is the plugin asking what a marker means."""
    return REPLY if request.get("tools") else STAND_IN_TERM


def show(heading: str, text: str) -> None:
    print(f"\n{heading}\n{textwrap.indent(text.strip(), '    ')}", flush=True)


def main() -> int:
    print("Running Hermes against a stand-in model, whose answers are fixed. No key is needed.")
    with tempfile.TemporaryDirectory() as root, StandIn(answer) as model:
        hermes = Conversation(Path(root), model, {"plugins": {"enabled": ["attune"]}})
        requests = []
        for message in MESSAGES:
            show("You type:", message)
            requests += hermes.send(message)
            show("The model receives:", newest_message(requests[-1]))
            if message == MESSAGES[0]:
                show("`hermes attune why` says:", hermes.run("attune", "why"))
    stable = extends(requests[-1], requests[0])
    print(f"\nSystem prompt, tools and history byte-identical in the second request: {stable}")
    return 0 if stable else 1


if __name__ == "__main__":
    sys.exit(main())
