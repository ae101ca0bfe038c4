"""A conversation with the real `hermes` command, in a scratch home."""

import json
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...formats.messages import text_of
from . import scratch
from .stand_in import Body, StandIn

TIMEOUT_S = 240


class HermesFailed(Exception):
    """The message has the end of what Hermes printed."""


class Conversation:
    """Each message starts a new Hermes process that resumes the session, as a user's would."""

    def __init__(self, root: Path, model: StandIn, config: Mapping[str, Any]) -> None:
        self.home = root / "hermes-home"
        self._model = model
        self._session: list[str] = []
        scratch.prepare_home(self.home)
        whole = {**config, **scratch.offline_config(model.url)}
        (self.home / "config.yaml").write_text(json.dumps(whole, default=str), encoding="utf-8")

    def send(self, text: str) -> list[Body]:
        """The requests that the agent made for this message. Raises HermesFailed."""
        before = len(self._model.requests)
        printed = self.run("chat", "-Q", "-q", text, *self._session)
        session = re.search(r"session_id: (\S+)", printed)
        requests = [request for request in self._model.requests[before:] if request.get("stream")]
        if not session or not requests:
            raise HermesFailed(f"no request reached the model: {printed[-400:]}")
        self._session = ["--resume", session[1]]
        return requests

    def run(self, *arguments: str) -> str:
        """What the command printed. Raises HermesFailed."""
        try:
            done = subprocess.run(
                [sys.executable, "-m", "hermes_cli.main", *arguments],
                env=scratch.bare_environment(self.home),
                cwd=self.home.parent,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                timeout=TIMEOUT_S,
            )
        except subprocess.TimeoutExpired:
            raise HermesFailed(f"Hermes did not finish within {TIMEOUT_S} s") from None
        if done.returncode:
            raise HermesFailed(f"Hermes exited with {done.returncode}: {done.stdout[-400:]}")
        return done.stdout


def newest_message(request: Body) -> str:
    written = [each for each in request["messages"] if each["role"] == "user"]
    return text_of(written[-1]["content"])


def extends(later: Body, earlier: Body) -> bool:
    """Whether `later` opens with all of `earlier`, byte for byte, as a prompt cache needs."""
    shared = len(earlier["messages"])
    opening = [later.get("tools"), later["messages"][:shared]]
    return json.dumps(opening) == json.dumps([earlier.get("tools"), earlier["messages"]])
