"""The real `hermes` command in a throwaway home, which talks to the stand-in model alone."""

import json
import os
import re
import site
import subprocess
import sys
import time
import tomllib
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from ...formats.messages import text_of
from .stand_in import Body, StandIn

TIMEOUT_S = 240
MODEL = "stand-in"
_CONTEXT_TOKENS = 200_000
_INHERITED = (
    "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONPATH",
    "HERMES_BUNDLED_PLUGINS", "HERMES_LAZY_INSTALL_TARGET",
)  # fmt: skip


class HermesFailed(Exception):
    """The message has the end of what Hermes printed."""


class Conversation:
    """Each message starts a new Hermes process that resumes the session, as a user's would."""

    def __init__(self, root: Path, model: StandIn, config: Mapping[str, Any]) -> None:
        self.home = root / "hermes-home"
        self._model = model
        self._session: list[str] = []
        prepare_home(self.home)
        whole = {**config, **offline_config(model.url)}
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
                env=bare_environment(self.home),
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


def offline_config(model_url: str) -> dict[str, Any]:
    """Settings that point Hermes at the stand-in and stop its side calls and review forks."""
    config = tomllib.loads(Path(__file__).with_name("offline.toml").read_text(encoding="utf-8"))
    model = {"default": MODEL, "base_url": f"{model_url}/v1", "context_length": _CONTEXT_TOKENS}
    return config | {"model": config["model"] | model}


def prepare_home(home: Path) -> None:
    """Hermes has fetches with no off switch; fresh caches keep it from making them."""
    try:
        version = metadata.version("hermes-agent")
    except metadata.PackageNotFoundError:
        version = ""
    caches = {
        ".update_check": {"ts": time.time(), "behind": 0, "ver": version},
        "models_dev_cache.json": {MODEL: {"models": {}}},
        "cache/plugin-catalog.json": {"entries": [], "removed": []},
        "cache/openrouter_model_metadata.json": {MODEL: {"context_length": _CONTEXT_TOKENS}},
    }
    for name, content in caches.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps(content), encoding="utf-8")


def bare_environment(home: Path) -> dict[str, str]:
    """No keys, so that Hermes has no other provider to fall back on."""
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
        "HOME": str(home.parent),
        "USERPROFILE": str(home.parent),
        "HERMES_HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),  # where `pip install --user` put Hermes
        "PYTHONUTF8": "1",
        "TERM": "xterm",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
