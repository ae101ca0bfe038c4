"""Commands, entry points and the settings that add them."""

import json
import re
import sys
from pathlib import Path

import psutil
import pytest

from hermes_attune.settings import parse_settings
from hermes_attune.sources.runtime import calls
from rig.conversing import GUEST, OWNER, eventually, missing

MANUAL = Path(__file__).parents[2] / "docs" / "custom-sources.md"


def script(code, *arguments, **options):
    command = [sys.executable, "-I", "-S", "-c", code, *arguments]
    return {"name": "probe", "command": command, "topics": ["tides"], **options}


def test_arguments_reach_the_program_as_written(converse):
    echo = script("import sys; print(sys.argv[1:])", "$HOME; *", "", 3, True)
    assert "probe (data): ('$HOME; *', '', '3', 'true')" in converse(custom=[echo]).say("#tides")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_output_is_read_in_any_unicode_encoding(converse, encoding):
    code = f"import sys; sys.stdout.buffer.write('mar\\u00e9\\r\\n'.encode('{encoding}'))"
    assert "probe (data): maré\n" in converse(custom=[script(code)]).say("#tides")


@pytest.mark.parametrize(
    ("data", "text"),
    [("12°C".encode(), "12°C"), ("✓ ok".encode(), "✓ ok"), (b"caf\xe9 3", "caf� 3")],
)
def test_short_output_is_not_taken_for_another_encoding(converse, data, text):
    code = f"import sys; sys.stdout.buffer.write({data!r})"
    assert f"probe (data): {text}\n" in converse(custom=[script(code)]).say("#tides")


@pytest.mark.parametrize(
    ("page", "written", "text"),
    [("cp1252", "cp1252", "café 12°C"), ("cp932", "cp932", "満潮"), ("cp1252", "utf-8", "café")],
)
def test_output_may_be_in_the_machines_code_page(converse, monkeypatch, page, written, text):
    monkeypatch.setattr("locale.getencoding", lambda: page)
    code = f"import sys; sys.stdout.buffer.write({text.encode(written)!r})"
    assert f"probe (data): {text}\n" in converse(custom=[script(code)]).say("#tides")


def test_a_source_that_is_asked_for_and_did_not_load_is_said_to_be_missing(converse):
    chat = converse(custom=[{"entry_point": "gone", "topics": ["tides"]}])
    assert chat.say() == chat.say("#tides", **GUEST) == ""
    assert missing(chat.say("#tides")) == "gone"


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (script("import sys; sys.exit('no tide table')"), "exited with 1: no tide table"),
        (script("while True: print('x' * 999)"), "over the limit of 64 KB"),
        (script("", command=["no-such-program"]), "cannot run no-such-program"),
        (script("", "${TIDE_KEY}"), "TIDE_KEY is not set; add it to Hermes' .env"),
    ],
)
def test_a_failing_command_says_why(converse, entry, reason):
    chat = converse(custom=[entry])
    assert missing(chat.say("#tides")) == "probe"
    assert reason in chat.dropped["source probe"]


def test_a_command_gets_only_the_secrets_it_names_and_cannot_show_them(converse, home, monkeypatch):
    (home / ".env").write_text("TIDE_KEY=s3cret-value\n")
    monkeypatch.setenv("OPENAI_API_KEY", "other")
    code = "import os, sys; a = sys.argv[1]; print(a, len(a), os.environ.get('OPENAI_API_KEY'))"
    assert "probe (data): … 12 None" in converse(custom=[script(code, "${TIDE_KEY}")]).say("#tides")


def test_an_overdue_command_is_ended(converse, home, monkeypatch):
    monkeypatch.setattr(calls, "CALL_TIMEOUT_S", 1.5)
    code = "import os, time; os.mkdir(f'pid-{os.getpid()}'); time.sleep(600)"
    chat = converse(custom=[script(code)])
    chat.say("#tides")
    assert re.fullmatch(r"failed: no answer.* in 1\.5 s", chat.dropped["source probe"])
    eventually(lambda: not any(psutil.pid_exists(int(p.name[4:])) for p in home.glob("pid-*")))


def test_the_same_call_is_made_once_and_costly_ones_are_capped(converse, home):
    code = "import sys; open('ran', 'a').write(sys.argv[1]); print(sys.argv[1])"
    entries = [script(code, what, name=f"s{n}") for n, what in enumerate("aabc")]
    chat = converse(custom=entries, max_fetches=2)
    chat.say("#tides")
    assert sorted((home / "ran").read_text()) == ["a", "b"]
    assert chat.dropped["source s1"] == "it makes the same call as s0"
    assert "max_fetches" in chat.dropped["source s3"]
    assert "s3 (data): c" in chat.say("#tides")


def test_changed_settings_apply_at_once_and_serve_nothing_old(converse):
    chat = converse(custom=[script("print('old')")])
    chat.say("#tides")
    chat.set(custom=[script("print('new')")])
    assert "new" in chat.say("#tides")
    chat.set(custom=[script("print('new')", enabled=False)])
    assert chat.say("#tides") == ""


def test_a_source_can_be_tied_to_one_owner_or_opened_to_all(converse):
    chat = converse(custom=[script("print('mine')", owner="telegram:3")])
    assert chat.say("#tides", **OWNER) == chat.say("#tides") == ""
    assert "mine" in chat.say("#tides", **OWNER | {"sender_id": "3"})
    chat.set(custom=[script("print('all')", private=False)])
    assert "probe (data): all" in chat.say("#tides", **GUEST)


def test_an_mcp_resource_is_read_through_the_host(converse):
    def tools(name, arguments):
        return json.dumps({"result": f"{name} {arguments['uri']}"})

    entry = {"name": "notes", "mcp": "my-notes", "resource": "notes:today", "topics": "tides"}
    note = converse(custom=[entry], tools=tools).say("#tides")
    assert "notes (data): mcp__my_notes__read_resource notes:today" in note


def test_the_manuals_source_works_as_an_installed_package(converse, tmp_path, monkeypatch):
    manual = MANUAL.read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    group, entry = re.search(r'entry-points\."(.+)"\]\n(.+)', manual).groups()
    assert len(code.splitlines()) == 15
    (tmp_path / "todo_source.py").write_text(code, encoding="utf-8")
    (metadata := tmp_path / "todo_source-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: todo-source\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(f"[{group}]\n{entry.replace(chr(34), '')}\n")
    (tmp_path / "todo.txt").write_text("(A) renew the passport\nwater the plants\n")
    monkeypatch.syspath_prepend(tmp_path)
    chat = converse()
    assert chat.say() == ""
    chat.set(custom=[{"entry_point": "todo", "arguments": {"path": str(tmp_path / "todo.txt")}}])
    assert "todo (data): (A) renew the passport\n" in chat.say()
    assert "water the plants" in chat.say("#planning")
    chat.set(custom=["toddo"])
    chat.say()
    assert chat.dropped["source toddo"].endswith("did you mean todo?")


@pytest.mark.parametrize(
    ("entry", "fix"),
    [
        ({"name": "x", "command": "git status", "topics": "a"}, "use a list of arguments"),
        ({"name": "x", "command": ["a"]}, "it would never run"),
        ({"command": ["a"], "topics": "a"}, "give it a `name`"),
        ({"name": "time", "command": ["a"], "topics": "a"}, "another source has this name"),
        ({"name": "x", "mcp": "s", "topics": "a"}, "either the server's `tool` or a `resource`"),
        ({"name": "x", "mcp": "s", "command": ["a"]}, "exactly one of"),
        ({"name": "x", "command": ["a"], "topic": "a"}, "did you mean topics?"),
        ({"name": "x", "command": ["a"], "topics": "a", "owner": "ann"}, "platform:id"),
        ({"name": "x", "command": ["a"], "topics": "a", "private": "maybe"}, "true or false"),
    ],
)
def test_a_wrong_entry_is_named_and_stays_off_while_the_others_run(entry, fix):
    settings = parse_settings({"context_sources": {"custom": [entry, script("pass")]}})
    (problem,) = settings.problems
    assert problem.key.startswith("context_sources.custom.0")
    assert fix in problem.fix
    assert [each.name for each in settings.context_sources.custom if each.enabled] == ["probe"]


@pytest.mark.parametrize("command", ['["a", "b c"]', {"0": "a", "1": "b c"}])
def test_a_command_is_read_as_hermes_config_set_stores_it(command):
    entry = {"name": "x", "command": command, "poll_interval": "60"}
    settings = parse_settings({"context_sources": {"custom": {"0": entry}}})
    assert settings.context_sources.custom[0].command == ("a", "b c")
