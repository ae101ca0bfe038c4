"""Real Hermes with the plugin, against a stand-in model on loopback, in a temporary home."""

import json
import sys
import tempfile
import textwrap
from pathlib import Path

from rig.hermes import REPLY, Hermes

RULE = "From now on use pnpm, never npm."
VAGUE = "this stupid thing still won't connect, set up {{the nginx thing for websockets}}"


def show(heading, text):
    print(f"\n{heading}\n{textwrap.indent(text.strip(), '    ')}", flush=True)


def keep_a_rule(hermes):
    show("You type:", RULE)
    hermes.script("Will do.")
    show("Hermes answers:", hermes.say(RULE, session="first"))


def hold_a_call(hermes):
    # There is no such folder, so nothing would be installed even if the call were to run.
    command = "cd web && npm install dayjs"
    hermes.script([("terminal", {"command": command})])
    hermes.say("Add dayjs to the web app.")
    show("In a new conversation, the model receives:", hermes.last_message)
    show("It tries all the same:", command)
    result = hermes.requests[-1]["messages"][-1]["content"]
    show("The call is held, and the model is told:", textwrap.fill(json.loads(result)["error"], 88))


def prepare_a_turn(hermes):
    # A request without tools is the plugin asking what the marker means.
    hermes.model.answer = lambda body: REPLY if body.get("tools") else "WebSocket proxy"
    show("You type:", VAGUE)
    hermes.say(VAGUE)
    show("The model receives:", hermes.last_message)


def main():
    print("Running Hermes against a stand-in model, whose answers are fixed. No key is needed.")
    with tempfile.TemporaryDirectory() as root:
        hermes = Hermes(Path(root))
        try:
            keep_a_rule(hermes)
            hold_a_call(hermes)
            prepare_a_turn(hermes)
        finally:
            hermes.close()
    before, after = hermes.requests[-2:]
    earlier = after["messages"][: len(before["messages"])]
    stable = (earlier, after["tools"]) == (before["messages"], before["tools"])
    print(f"\nSystem prompt, tools and history unchanged from the request before: {stable}")
    return 0 if stable else 1


if __name__ == "__main__":
    sys.exit(main())
