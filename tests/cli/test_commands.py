import codecs
import io
import json
import subprocess
import sys

import pytest
import yaml

from hermes_attune import Attune, Turn
from hermes_attune.actions import slash
from hermes_attune.cli import COMMANDS
from hermes_attune.core.speaker import Speaker
from hermes_attune.services.profile import Profile
from hermes_attune.store import journal

ANGRY = "this stupid thing still won't compile, I've been at this for hours"
LINES = json.dumps({"text": ANGRY, "id": 1}) + "\n" + '{"text": "où est le café"}\n'


def say(home, text, sender="", chat_type="dm"):
    """A turn whose note is then seen in a request."""
    who = {"platform": "telegram", "sender_id": sender, "chat_id": chat_type} if sender else {}
    attune = Attune(home=home)
    briefing = attune.prepare(Turn(text, session_id="s", turn_id="t", chat_type=chat_type, **who))
    journal.mark_delivered(Profile.at(home).store, "s", "t", 0, "")
    attune.close()
    return briefing


def send(home, arguments, sender="1", chat_type="dm"):
    speaker = Speaker(
        f"telegram:{sender}", f"telegram:{chat_type}", False, chat_type == "dm", False
    )
    return slash.answer(Profile.at(home), speaker, arguments)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(command, name):
    code, printed = command(name, "--help")
    assert code == 0
    assert f"usage: hermes attune {name}" in printed


def test_a_mistyped_command_is_named(command):
    code, printed = command("docter")
    assert code == 2
    assert "did you mean doctor?" in printed


def test_explain_shows_the_note_and_causes_and_stores_nothing(command, home):
    code, printed = command("explain", ANGRY)
    assert code == 0
    assert "[Context: " in printed and "state: frustration" in printed
    assert list(home.iterdir()) == []


def test_arguments_are_read_as_utf8_under_an_ascii_locale(command):
    escaped = "naïve".encode().decode("ascii", "surrogateescape")
    command("set", "signals.topics.own", escaped)
    assert 'topic: own 1.00, from "naïve"' in command("explain", f"a {escaped} question")[1]


def test_jsonl_gives_one_object_a_line_in_order(command, tmp_path):
    marker = json.dumps({"text": "set up {{the nginx thing for websockets}}"})
    (tmp_path / "in").write_text(f'{LINES}{{broken\n[1]\n{{"text": "a", "history": 3}}\n{marker}\n')
    code, printed = command("explain", "--jsonl", tmp_path / "in")
    angry, calm, *errors, marked = map(json.loads, printed.splitlines())
    assert code == 0
    assert list(angry) == ["signals", "topics", "markers", "route", "note", "pushback", "rules"]
    assert list(angry["route"]) == ["category", "confidence", "toolsets", "tools"]
    assert "frustration" in angry["signals"] and calm["signals"] == {}
    assert [error["error"][:7] for error in errors] == ["line 3:", "line 4:", "line 5:"]
    assert marked["markers"] == [{"kind": "ask", "query": "the nginx thing for websockets"}]


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + LINES.encode(),
        LINES.encode("utf-16"),
        LINES.replace("\n", "\r\n\r\n").encode(),
        LINES.replace('"text"', '"Text"').strip().encode(),
    ],
    ids=["bom", "utf-16", "crlf and blank lines", "letter case"],
)
def test_jsonl_reads_standard_input_however_it_was_saved(command, monkeypatch, configure, data):
    configure(context_sources={"time": False})

    def explain(raw):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
        return command("explain", "--jsonl", "-")

    assert explain(data) == explain(LINES.encode())


def test_jsonl_names_a_missing_file(command):
    code, printed = command("explain", "--jsonl", "nowhere.jsonl")
    assert code == 1
    assert "cannot read nowhere.jsonl" in printed


def test_why_counts_only_what_reached_a_request(command, home):
    assert "No turn" in command("why")[1]
    note = Attune(home=home).prepare(Turn(ANGRY)).note
    assert "not seen in any request" in command("why")[1]
    assert note not in command("why")[1]
    note = say(home, ANGRY).note
    assert f"{len(note)} characters reached the model:\n\n{note}" in command("why")[1]


def test_mute_lasts_through_forget_until_unmute(command, home):
    command("mute")
    command("forget")
    assert say(home, ANGRY).note == ""
    assert say(home, ANGRY, sender="1").note
    command("unmute")
    assert say(home, ANGRY).note


def test_forget_erases_one_person_or_everyone(command, home):
    for sender in ("", "1", "2"):
        say(home, ANGRY, sender)

    def people():
        return {entry.person for entry in journal.page(Profile.at(home).store, 9)}

    assert "hermes sessions delete" in command("forget")[1]
    assert people() == {"telegram:1", "telegram:2"}
    command("forget", "--person", "telegram:1")
    assert people() == {"telegram:2"}
    command("forget", "--all")
    assert people() == set()


def test_slash_commands_reach_only_the_senders_own_data_in_this_chat(home):
    say(home, ANGRY, "1")
    say(home, ANGRY, "1", "group")
    assert "frustration" in send(home, "why")
    assert "frustration" not in send(home, "why", chat_type="group")
    assert "No turn" in send(home, "why", sender="2")
    assert "Erased 0" in send(home, "forget", sender="2")
    assert "Erased 1" in send(home, "forget", chat_type="group")
    assert "frustration" in send(home, "why")


def test_forget_in_private_says_that_a_groups_data_remains(home):
    say(home, ANGRY, "1")
    say(home, "never use emojis", "1", "group")
    assert "in other chats remain" in send(home, "forget")
    assert "the rules" in send(home, "forget", chat_type="group")
    assert "in other chats remain" not in send(home, "forget")


def test_wrong_raises_one_persons_threshold_until_forget(home):
    assert "No recent message" in send(home, "wrong")
    say(home, ANGRY, "1")
    assert "frustration" in send(home, "wrong")
    for _ in range(12):
        send(home, "wrong frustration")
    assert "frustration" not in say(home, ANGRY, "1").signals
    assert "frustration" in say(home, ANGRY, "2").signals
    send(home, "forget")
    assert "frustration" in say(home, ANGRY, "1").signals


def test_set_keeps_comments_and_refuses_a_wrong_value(command, home):
    config = home / "config.yaml"
    config.write_text("# mine\nmodel: x  # too\n")
    for key, value in [("routing.mode", "off"), ("proactive.quiet_hours", "23:00-07:00")]:
        assert command("set", key, value)[0] == 0
    saved = config.read_text()
    assert saved.startswith("# mine\nmodel: x  # too\n")
    settings = Profile.at(home).settings()
    assert (settings.routing.mode, settings.proactive.quiet_hours.start.hour) == ("off", 23)
    code, printed = command("set", "routing.mode", "fast")
    assert code == 1
    assert "routing.mode = 'fast': use one of" in printed
    assert config.read_text() == saved


@pytest.mark.parametrize(("off", "on"), [("off", "on"), ("No", "yes"), ("0", "1")])
def test_switching_a_section_keeps_its_options_and_an_option_keeps_its_switch(
    command, home, configure, off, on
):
    configure(context_sources={"health": {"owner": "telegram:1"}}, owners=["telegram:1"])
    for key, value in [
        ("context_sources.health", off),
        ("context_sources.health", on),
        ("proactive", on),
        ("proactive.daily_cap", "5"),
        ("signals", off),
        ("signals.custom.x", '{patterns: [2024-13-45], nudge: "no"}'),
    ]:
        assert command("set", key, value)[0] == 0
    settings = Profile.at(home).settings()
    health = settings.context_sources.health
    assert (settings.problems, health.enabled, health.owner) == ((), True, "telegram:1")
    assert (settings.proactive.enabled, settings.proactive.daily_cap) == (True, 5)
    assert (settings.signals.enabled, settings.signals.custom["x"].nudge) == (False, "no")


def test_forget_in_a_group_leaves_what_was_set_elsewhere(home):
    send(home, "timezone Asia/Tokyo")
    send(home, "forget", chat_type="group")
    assert "Asia/Tokyo" in send(home, "timezone")
    assert "time zone included" in send(home, "forget")
    assert "Asia/Tokyo" not in send(home, "timezone")


def test_jsonl_answers_the_other_lines_when_one_is_not_utf8(command, tmp_path):
    (tmp_path / "in").write_bytes(LINES.encode("latin-1"))
    first, second = map(json.loads, command("explain", "--jsonl", tmp_path / "in")[1].splitlines())
    assert "frustration" in first["signals"]
    assert second == {"error": "line 2: not UTF-8 text; save the file as UTF-8"}


def test_uninstall_asks_first_and_removes_only_what_is_ours(command, home, monkeypatch):
    plugins = {"enabled": ["attune", "other"], "entries": {"attune": {"a": 1}, "other": {"b": 2}}}
    (home / "config.yaml").write_text(yaml.safe_dump({"model": "x", "plugins": plugins}))
    say(home, ANGRY)
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\ny\n"))
    assert command("uninstall")[0] == 1
    assert (home / "attune" / "attune.db").exists()
    assert command("uninstall")[0] == 0
    assert not (home / "attune").exists()
    assert yaml.safe_load((home / "config.yaml").read_text()) == {
        "model": "x",
        "plugins": {"enabled": ["other"], "entries": {"other": {"b": 2}}},
    }


def test_loading_the_plugin_imports_nothing_heavy():
    code = "import sys, hermes_attune.plugin.register; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "hermes_attune.plugin.register" in loaded
    assert not {"hermes_attune.engine.prepare", "sqlite3", "httpx", "ruamel", "asyncio"} & set(
        loaded
    )


def test_jsonl_reads_an_array_and_fails_when_it_can_read_nothing(command, configure, tmp_path):
    configure(context_sources={"time": False})

    def explain(text):
        (tmp_path / "in").write_text(text, encoding="utf-8")
        return command("explain", "--jsonl", tmp_path / "in")

    rows = list(map(json.loads, LINES.splitlines()))
    assert explain(json.dumps(rows)) == explain(json.dumps(rows, indent=2)) == explain(LINES)
    assert explain("text\nhello\n")[0] == 1


def test_a_brief_at_730_is_not_saved_as_ten_past_twelve(command, home):
    code, said = command("set", "proactive.brief", "730")
    assert code == 1 and 'use a time such as "07:30"' in said
    assert command("set", "proactive.brief", "7.30")[0] == 0
    assert f"{Profile.at(home).settings().proactive.brief:%H:%M}" == "07:30"
