"""What the sources add to Hermes' hook.

    python -m benchmarks.sources

Two profiles, the default one and one with all nine sources on and warm, take turns on the same
conversation. Services are stand-ins on loopback; the history and the skills are generated.
"""

import asyncio
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from types import SimpleNamespace
from typing import NamedTuple

from benchmarks.recall import Language, write_history
from hermes_attune import Attune, Turn
from hermes_attune.plugin.hooks import Hooks
from hermes_attune.store import journal

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from rig.services.everything import every_source

ROUNDS = 40
HISTORY_MESSAGES = 10_000
SKILLS = 80
EARLIER_TURNS = 10
MESSAGES = {
    "calm": (
        "rename the helper and update its callers",
        "add a column for the delivery date to the orders table",
        "ok, go ahead",
        "convert this list to a markdown table",
        "what is the capital of Mongolia?",
    ),
    "asks a source": (
        "what's on my calendar today?",
        "is it going to rain this afternoon?",
        "why is my laptop so slow?",
        "did CI pass on my pull request?",
        "how did I sleep last night?",
    ),
    "shows a state": (
        "are you kidding me, the avatar upload to the staging bucket crashes with the same error",
        "I'm confused, why does the parser drop the last row?",
        "this is urgent, the checkout page is down for customers",
        "I'm exhausted, just give me the command to restart nginx",
        "I'm new to Rust, teach me how lifetimes work",
    ),
}


class Cost(NamedTuple):
    cpu_ms: float
    """Of every thread."""
    clock_ms: float
    """It shows any wait, but on a busy machine also the time given to other programs."""


class Profile:
    def __init__(self, home: Path, sources: dict) -> None:
        block = {"attune": {"settings": {"context_sources": sources}}}
        (home / "config.yaml").write_text(json.dumps({"plugins": {"entries": block}}))
        self.home, self.hooks, self.history = home, Hooks(None), []

    def hook(self, text: str, *, keep: bool = False, session: str = "s") -> Cost:
        os.environ["HERMES_HOME"] = str(self.home)
        message = {"role": "user", "content": text}
        history = [*self.history, message]
        started, cpu_before = time.perf_counter(), time.process_time()
        added = self.hooks.before_turn(
            user_message=text, conversation_history=history, platform="cli", session_id=session
        )
        elapsed, cpu = time.perf_counter() - started, time.process_time() - cpu_before
        if keep:
            message["api_content"] = f"{text}\n\n{(added or {}).get('context', '')}"
            self.history = [*history, {"role": "assistant", "content": "Done."}]
        return Cost(1000 * cpu, 1000 * elapsed)

    def details(self, count: int) -> list[dict]:
        os.environ["HERMES_HOME"] = str(self.home)
        store = self.hooks.engines.engine().profile.store
        return [entry.details for entry in journal.page(store, count)]


def install_skills(home: Path, language: Language) -> None:
    for _ in range(SKILLS):
        folder = home / "skills" / "-".join(language.say(2))
        folder.mkdir(exist_ok=True)
        description = " ".join(language.say(12))
        (folder / "SKILL.md").write_text(f"---\ndescription: {description}\n---\nSteps.")


def report(kind: str, pairs: list[tuple[Cost, Cost]]) -> None:
    before, after = (
        Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*pairs, strict=True)
    )
    print(
        f"{kind}: CPU {before.cpu_ms:.2f} ms by default and {after.cpu_ms:.2f} with all nine,"
        f" {after.cpu_ms / before.cpu_ms:.2f} times;"
        f" {after.clock_ms / before.clock_ms:.2f} by the clock"
    )


def compare(default: Profile, full: Profile) -> None:
    for text in (text for texts in MESSAGES.values() for text in texts):
        full.hook(text)
        default.hook(text)
        time.sleep(0.5)
    for profile in (default, full):
        for _ in range(EARLIER_TURNS):
            profile.hook("ok, go ahead", keep=True)
    for kind, texts in MESSAGES.items():
        report(kind, [(default.hook(t), full.hook(t)) for _ in range(ROUNDS) for t in texts])
    pairs = [
        (default.hook(text, session=str(number)), full.hook(text, session=str(number)))
        for number in range(ROUNDS)
        for text in MESSAGES["shows a state"]
    ]
    report("shows a state, in words new to the conversation", pairs)
    count = ROUNDS * sum(map(len, MESSAGES.values()))
    clock = median(each["timings_ms"]["source time"] for each in default.details(count))
    print(f"of the default hook, the clock takes {clock:.2f} ms")
    reasons = {why for each in full.details(count) for why in each["dropped"].values()}
    if failures := [why for why in reasons if why.startswith("failed")]:
        raise SystemExit(f"Not every source worked: {failures}")


def slow_sources_ms(count: int, *, blocking: bool) -> float:
    """A first turn, with every source taking 200 ms."""

    def source(number: int) -> object:
        async def poll() -> str:
            time.sleep(0.2) if blocking else await asyncio.sleep(0.2)
            return f"reading {number}"

        return SimpleNamespace(name=f"s{number}", poll_interval=60, poll=poll)

    attune = Attune(sources=map(source, range(count)))
    started = time.perf_counter()
    note = attune.prepare(Turn("ok, go ahead")).note
    elapsed = time.perf_counter() - started
    attune.close()
    if note.count("reading") != count:
        print(f"only {note.count('reading')} of {count} arrived in one run")
    return 1000 * elapsed


def main() -> None:
    with tempfile.TemporaryDirectory() as root:
        homes = [Path(root, name) for name in ("default", "full")]
        for home in homes:
            home.mkdir()
        os.environ["HERMES_HOME"] = str(homes[1])
        os.environ["TERMINAL_CWD"] = str(Path(root, "widgets"))
        with every_source(homes[1], Path(root)) as services:
            # The history holds the messages' words, so that recall has real work to do.
            language = Language(1, " ".join(MESSAGES["shows a state"]).split())
            write_history(homes[1] / "state.db", HISTORY_MESSAGES, language)
            install_skills(homes[1], language)
            profiles = Profile(homes[0], {}), Profile(homes[1], services.settings)
            compare(*profiles)
            profiles[1].hooks.engines.engine().close()
    for blocking in (False, True):
        one, twenty = (
            median(slow_sources_ms(count, blocking=blocking) for _ in range(7)) for count in (1, 20)
        )
        kind = "blocking" if blocking else "async"
        print(f"20 {kind} sources of 200 ms: {twenty:.0f} ms, {twenty / one:.2f} times one")


if __name__ == "__main__":
    main()
