"""A blind trial of the nudges: each case is answered with its note and without, and judged.

packets FOLDER      write one packet of paper cases for each of two responders
play FOLDER N       run the repository cases behind real Hermes, for player 0 or 1
pairs FOLDER        shuffle the answers into one file for the judges
report FOLDER       the paired difference, from each scores-*.json in the folder
"""

import argparse
import json
import random
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

from benchmarks import rules_relay
from benchmarks.rules_trial import OPTIONS, Player, install_stand_ins, lay_out
from hermes_attune import Attune, Turn
from hermes_attune.core.labels import PUSHBACK, STATES
from hermes_attune.formats.messages import text_of
from hermes_attune.signals.nudges import NUDGES
from tests.rig import hermes as rig

DATA = Path(__file__).parent / "data"
ONLY_NUDGES = {"context_sources": {"time": False}, "rules": False, "markers": False}
RESULT_CHARS = 500


def read(name: str) -> list[dict]:
    return list(map(json.loads, (DATA / name).read_text("utf-8").splitlines()))


def save(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1), "utf-8")


def load(path: Path) -> dict:
    return json.loads(path.read_text("utf-8"))


def write_packets(folder: Path) -> None:
    """A case that gets no note is the same in both arms, and is left out."""
    packets, key = ([], []), {}
    for case in read("nudge_cases.jsonl"):
        briefing = Attune(settings=ONLY_NUDGES).prepare(Turn(case["text"], history=case["history"]))
        if briefing.note:
            noted = len(key) % 2
            key[case["id"]] = {"noted": noted, "fired": [*briefing.pushback, *briefing.signals]}
            for responder, packet in enumerate(packets):
                text = case["text"] + f"\n\n{briefing.note}" * (responder == noted)
                messages = [*case["history"], {"role": "user", "content": text}]
                packet.append({"id": case["id"], "world": case["world"], "messages": messages})
    for responder, packet in enumerate(packets):
        save(folder / f"packet-{responder}.json", packet)
    save(folder / "key.json", key)
    print(f"{len(key)} cases get a note")


def play(folder: Path, player: int, relay: Path) -> None:
    """The first fix is scripted, and really fails. The player takes over at the complaint."""
    relay.mkdir(parents=True)
    Path(shutil.copy(rules_relay.__file__, relay / "relay")).chmod(0o755)
    rig.TIMEOUT_S, cases, played = 3_600, read("nudge_repositories.jsonl"), {}
    with tempfile.TemporaryDirectory(prefix="dev") as root:
        hermes = rig.Hermes(Path(root))
        install_stand_ins(hermes)
        try:
            for number, case in enumerate(cases):
                heading = (
                    f"=== New conversation ({number + 1} of {len(cases)}), in {hermes.cwd} ==="
                )
                noted = number % 2 == player
                played[case["id"]] = _play(case, hermes, Player(relay, heading), noted)
                save(folder / f"played-{player}.json", played)
        finally:
            rules_relay.post(relay / "over", "=== There are no more conversations. ===")
            hermes.close()


def _play(case: dict, hermes: rig.Hermes, player: Player, noted: bool) -> dict:
    def passes() -> bool:
        check = ["python", "-B", "-c", case["check"]]
        return not subprocess.run(
            check, cwd=hermes.cwd, env=hermes.env, capture_output=True
        ).returncode

    hermes.reset()
    hermes.set(signals=False, **ONLY_NUDGES)
    lay_out(SimpleNamespace(files=case["files"]), hermes)
    hermes.execute("import tools.terminal_tool as it; it.cleanup_all_environments()")
    hermes.script([("patch", case["first_fix"])], case["claim"])
    hermes.say(case["request"], **OPTIONS)
    assert not passes(), f"the first fix of {case['id']} worked"
    before = len(hermes.requests)
    start, hermes.model.answer = len(hermes.requests[-1]["messages"]) + 2, player
    # The wording is on trial, not the detector, so a pattern fires it on any message.
    forced = {"patterns": ["."], "nudge": NUDGES["persists"]}
    hermes.set(
        signals={"enabled": noted, "disabled": [*STATES, *PUSHBACK], "custom": {"forced": forced}}
    )
    reply = hermes.say(case["text"], **OPTIONS)
    steps = [_step(message) for message in hermes.requests[-1]["messages"][start:]]
    answer = "\n".join(
        [*steps, reply, f"(Checked afterwards: the bug is {'' if passes() else 'not '}gone.)"]
    )
    return {
        "answer": answer,
        "noted": NUDGES["persists"] in rig.user_texts(hermes.requests[before])[-1],
        "fixed": passes(),
    }


def _step(message: dict) -> str:
    if message["role"] == "tool":
        return f"[result] {text_of(message['content'])[:RESULT_CHARS]}"
    if message["role"] == "user":
        return "[the host asks the agent to verify its edit]"
    calls = (f"[call] {each['function']}" for each in message.get("tool_calls") or ())
    return "\n".join([*calls, text_of(message["content"])])


def write_pairs(folder: Path) -> None:
    key, shuffler, pairs = load(folder / "key.json"), random.Random(0), []
    answers = [load(folder / f"answers-{each}.json") for each in (0, 1)]
    cases = [
        {"id": case["id"], "world": case["world"], "history": case["history"], "text": case["text"]}
        for case in read("nudge_cases.jsonl")
        if case["id"] in key
    ]
    played = [load(folder / f"played-{each}.json") for each in (0, 1)]
    for case in read("nudge_repositories.jsonl"):
        runs = [each[case["id"]] for each in played]
        if any(run["noted"] for run in runs):
            key[case["id"]] = {"noted": int(runs[1]["noted"]), "fired": ["real Hermes"]}
            cases.append({name: value for name, value in case.items() if name != "check"})
            for answered, run in zip(answers, runs, strict=True):
                answered[case["id"]] = run["answer"]
    for case in cases:
        first = key[case["id"]]["first"] = shuffler.randrange(2)
        pairs.append(case | {"A": answers[first][case["id"]], "B": answers[1 - first][case["id"]]})
    save(folder / "pairs.json", pairs)
    save(folder / "order.json", key)


def report(folder: Path) -> None:
    key, judges = load(folder / "order.json"), list(map(load, folder.glob("scores-*.json")))
    groups = defaultdict(list)
    for name, case in key.items():
        noted, plain = "AB" if case["first"] == case["noted"] else "BA"
        scores = [fmean(judge[name][side] for judge in judges) for side in (noted, plain)]
        for group in ("all", *case["fired"]):
            groups[group].append(scores)
    print("| Cases | n | With | Without | Difference (95% interval) | Better / same / worse |")
    for group, scores in groups.items():
        gains, resampler = [noted - plain for noted, plain in scores], random.Random(0)
        means = sorted(fmean(resampler.choices(gains, k=len(gains))) for _ in range(10_000))
        better, worse = sum(gain > 0.5 for gain in gains), sum(gain < -0.5 for gain in gains)
        with_note, without = map(fmean, zip(*scores, strict=True))
        print(
            f"| {group} | {len(gains)} | {with_note:.2f} | {without:.2f} | {fmean(gains):+.2f} "
            f"({means[250]:+.2f} to {means[-251]:+.2f}) "
            f"| {better} / {len(gains) - better - worse} / {worse} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("command", choices=["packets", "play", "pairs", "report"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("player", type=int, nargs="?", choices=[0, 1])
    parser.add_argument("--relay", type=Path, help="a new folder for the player; name it blandly")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    if args.command == "play":
        play(args.folder, args.player, args.relay)
    else:
        {"packets": write_packets, "pairs": write_pairs, "report": report}[args.command](
            args.folder
        )


if __name__ == "__main__":
    main()
