"""A scratch Hermes home with the plugin in it, and the ways to talk to it."""

import copy
import json
import re
import shutil
import subprocess
import sys
import threading
import uuid
from importlib.util import find_spec
from pathlib import Path

from hermes_attune.formats.messages import text_of
from hermes_attune.formats.notes import NOTE
from hermes_attune.hermes.probe import scratch
from hermes_attune.hermes.probe.stand_in import REPLY, StandIn
from hermes_attune.services.profile import Profile

from . import providers

HERE = Path(__file__).parent
REPOSITORY = HERE.parent.parent
TIMEOUT_S = 240
NEWER = find_spec("hermes_yaml") is not None
"""Whether this is the environment of `make test-newer`."""


def user_texts(request):
    """The text of each user message in a recorded request."""
    messages = request.get("messages") or request["input"]
    return [text_of(each["content"]) for each in messages if each.get("role") == "user"]


def notes_in(text):
    return NOTE.findall(text)


def merge(base, extra):
    for key, value in extra.items():
        both = isinstance(base.get(key), dict) and isinstance(value, dict)
        base[key] = merge(base[key], value) if both else value
    return base


class Hermes:
    """`say` and `chat` each keep one Hermes process alive; `run` starts a new one every time."""

    def __init__(self, root, python=sys.executable):
        self.python = str(python)
        # Under pytest, newer Hermes takes a home at `~/.hermes` for a real one, and refuses it.
        self.home, self.cwd = root / "hermes-home", root / "cwd"
        self.cwd.mkdir(parents=True)
        scratch.prepare_home(self.home)
        self.model = StandIn()
        self.model.renderers |= {"messages": providers.anthropic, "responses": providers.responses}
        self.output = root / "output.log"
        self.env = scratch.bare_environment(self.home) | {
            "PYTHONPATH": str(HERE / "guard"),
            "RIG_REFUSED": str(root / "refused.log"),
            "TELEGRAM_ALLOWED_USERS": "1,2,3",
            "TELEGRAM_HOME_CHANNEL": "100",
        }
        self._workers = {}
        self.reset()

    def reset(self):
        """A clean slate for the next test: default settings, an empty store, new conversations."""
        self.model.requests.clear()
        self.model.answer = lambda body: REPLY
        self.session, self.chat_id = f"s-{uuid.uuid4().hex[:10]}", str(uuid.uuid4().int % 10**9)
        self.config = scratch.offline_config(self.model.url) | {"plugins": {"enabled": ["attune"]}}
        self.configure({"web": {"cache_enabled": False}})
        self.output.write_bytes(b"")
        if (self.home / "attune" / "attune.db").exists():
            store = self.profile().store
            store.forget()
            store.delete_all("")
            store.close()

    def configure(self, extra):
        """Merge into Hermes' config.yaml."""
        text = json.dumps(merge(self.config, copy.deepcopy(extra)))
        draft = self.home / "config.draft"
        draft.write_text(text, encoding="utf-8")
        draft.replace(self.home / "config.yaml")

    def set(self, **settings):
        """Merge into the plugin's settings."""
        self.configure({"plugins": {"entries": {"attune": {"settings": settings}}}})

    def script(self, *answers):
        """Have the model give these answers to the agent's next requests, then the usual reply."""
        queue = list(answers)
        self.model.answer = lambda body: queue.pop(0) if queue and body.get("tools") else REPLY

    def profile(self):
        return Profile.at(self.home)

    @property
    def requests(self):
        """The agent's requests, without auxiliary calls."""
        return [request for request in self.model.requests if request.get("tools")]

    @property
    def last_message(self):
        return user_texts(self.requests[-1])[-1]

    @property
    def last_note(self):
        return "".join(notes_in(self.last_message))

    @property
    def refused(self):
        """Addresses beyond loopback that Hermes tried to reach."""
        log = Path(self.env["RIG_REFUSED"])
        return log.read_text(encoding="utf-8").split() if log.exists() else []

    def say(self, text, *, session=None, interrupt=False, **options):
        """One turn of an AIAgent, built with `options` on first use. Returns the reply."""
        flag, released, answer = self.cwd / uuid.uuid4().hex, threading.Event(), self.model.answer

        def think_until_interrupted(body):
            flag.touch()
            released.wait(60)
            # Not a reply: Hermes' abandoned thread would parse it while the next turn parses
            # its own, after which the process can read every Responses reply as empty.
            return 400

        if interrupt:
            self.model.answer = think_until_interrupted
        job = {"session": session or self.session, "text": text, "options": options}
        try:
            return self._ask("agent", do="say", interrupt_file=interrupt and str(flag), **job)
        finally:
            self.model.answer = answer
            released.set()

    def chat(self, text, *, user="1", name="Ann", event=None, **source):
        """One message through the gateway, as Telegram. Returns what the chat then shows."""
        source = {"chat_id": self.chat_id, "user_id": user, "user_name": name, **source}
        return self._ask("chat", do="chat", text=text, source=source, event=event or {})

    def execute(self, code, worker="agent"):
        """Run code beside worker.py's `agents` and `histories`. Returns its `result` variable."""
        return self._ask(worker, do="python", code=code)

    def run(self, *arguments, stdin="", check=True):
        """Run the `hermes` command."""
        done = subprocess.run(
            [self.python, "-m", "hermes_cli.main", *map(str, arguments)],
            input=stdin,
            env=self.env,
            cwd=self.cwd,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_S,
        )
        assert not (check and done.returncode), done.stdout[-3000:] + done.stderr[-3000:]
        return done

    def cli_turn(self, text, resume=None):
        """`hermes chat -Q -q`. Returns what it printed, and the session's id."""
        done = self.run("chat", "-Q", "-q", text, *(["--resume", resume] if resume else []))
        return done.stdout, re.search(r"session_id: (\S+)", done.stderr + done.stdout)[1]

    def install_as_folder(self, name="attune"):
        """Copy the plugin in as a clone would."""
        folder = self.home / "plugins" / name
        shutil.copytree(REPOSITORY / "src", folder / "src")
        for part in ("__init__.py", "plugin.yaml"):
            shutil.copy(REPOSITORY / part, folder)
        if (REPOSITORY / "dashboard").is_dir():
            shutil.copytree(REPOSITORY / "dashboard", folder / "dashboard")
        return folder

    def restart(self):
        """End the kept processes. The next `say` resumes its session from state.db."""
        for worker in self._workers.values():
            worker.stdin.close()
            try:
                worker.wait(10)
            except subprocess.TimeoutExpired:
                worker.kill()
                worker.wait()
            worker.stdout.close()
        self._workers.clear()

    def close(self):
        self.restart()
        self.model.__exit__()

    def _ask(self, name, **job):
        if name not in self._workers:
            with self.output.open("ab") as output:
                self._workers[name] = subprocess.Popen(
                    [self.python, "-P", str(HERE / "worker.py")],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=output,
                    env=self.env,
                    cwd=self.cwd,
                    encoding="utf-8",
                )
        worker = self._workers[name]
        print(json.dumps(job), file=worker.stdin, flush=True)
        watchdog = threading.Timer(TIMEOUT_S, worker.kill)
        watchdog.start()
        line = worker.stdout.readline()
        watchdog.cancel()
        if not line:
            del self._workers[name]
            raise AssertionError("Hermes ended:\n" + self.output.read_text("utf-8")[-3000:])
        answer = json.loads(line)
        assert "error" not in answer, answer["error"]
        return answer["result"]
