"""Markers about the person's own project, in real git repositories."""

import os
import re
import threading

import pytest
from test_marker_resolution import Rig

from hermes_attune.actions.wrong import wrong
from hermes_attune.core.speaker import LOCAL_SPEAKER
from hermes_attune.hermes.probe.stand_in import REPLY
from hermes_attune.markers.project.definitions import definitions
from hermes_attune.services.git import Repository
from rig.services.repositories import git, repository, working_in

MARKER = "speed up {{that function that retries uploads}}"
PUSH = '''def push_with_backoff(blob):
    """Attempt the upload again. api_key = hunter2 or ghp_16C7e42F292c6912E7710c838347Ae178B4a"""
    return "BODY"
'''
FILES = {
    "net/push.py": PUSH,
    "app/[id]/page.tsx": "// Shows one invoice.\nexport default function InvoicePage() {\n}\n",
    ".gitignore": "build/\n",
}
LEFT = "no match in the project, so it is left to the agent"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def make_project(folder):
    write(repository(folder), FILES)
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Start")
    return folder


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "shop")


@pytest.mark.parametrize(
    "answer", ["P1", "**P1**", "P1: push_with_backoff in net/push.py", "`push_with_backoff()`"]
)
def test_the_answer_is_a_name_and_its_path(project, answer):
    briefing = Rig(answer).say(MARKER, cwd=str(project / "app"))
    assert 'probably means "push_with_backoff" in "net/push.py"' in briefing.note
    assert briefing.receipts[0].endswith("as `push_with_backoff` in `net/push.py`")


@pytest.mark.parametrize("answer", ["retry_upload", "NONE", "P19", "net/retry.py"])
def test_a_name_that_is_not_there_is_left_to_the_agent(project, answer):
    briefing = Rig(answer).say(MARKER, cwd=str(project))
    assert briefing.note == ""
    assert briefing.receipts[0].endswith(LEFT)


def test_no_candidate_costs_no_call(project):
    rig = Rig()
    assert rig.say("{{the class that juggles zebras}}", cwd=str(project)).receipts[0].endswith(LEFT)
    assert not rig.prompts


def test_a_renamed_function_is_not_served_from_the_cache(project):
    rig = Rig("P1")
    rig.say(MARKER, cwd=str(project))
    write(project, {"net/push.py": PUSH.replace("push_with_backoff", "resend")})
    assert '"resend" in' in rig.say(MARKER, cwd=str(project)).note


@pytest.mark.parametrize(
    "text", ["{{the nginx thing for uploads}}", "{{the long bone in the thigh}}"]
)
def test_a_general_term_is_asked_for_as_it_is_elsewhere(project, text):
    inside, outside = Rig(), Rig()
    assert inside.say(text, cwd=str(project)).note == outside.say(text).note != ""
    assert inside.prompts == outside.prompts


def test_a_library_function_need_not_be_in_the_project(project):
    text = "{{the python function that retries uploads}}"
    assert 'means "tenacity.retry" (a' in Rig("tenacity.retry").say(text, cwd=str(project)).note


def test_only_names_paths_and_masked_comments_of_shareable_files_are_sent(project, tmp_path):
    leak = "# Retries uploads.\ndef retry_upload_{}(): pass\n".format
    names = (
        "build/a.py",
        "build/forced.py",
        "secrets.py",
        ".env",
        "dump.txt",
        "new.py",
        "upload.key",
    )
    write(project, {name: leak(number) for number, name in enumerate(names)})
    write(project, {"retry_uploads.py": leak("binary") + "\0"})
    write(tmp_path, {"elsewhere.py": leak("linked")})
    (project / "link.py").symlink_to(tmp_path / "elsewhere.py")
    git(project, "add", "-f", "build/forced.py", "retry_uploads.py", "link.py", "upload.key")
    rig = Rig("P1")
    rig.say(MARKER, cwd=str(project))
    (prompt,) = rig.prompts
    paths = set(re.findall(r"(?m)^P\d+: (?:\S+ in )?(\S+)", prompt))
    assert paths == {"net/push.py", "new.py"}
    assert "Attempt the upload again" in prompt
    assert not re.search("hunter2|ghp_|BODY", prompt)


@pytest.mark.parametrize(
    ("settings", "turn"),
    [
        ({"markers": {"project": False}}, {}),
        ({}, {"platform": "telegram", "sender_id": "2", "chat_type": "dm"}),
        ({}, {"platform": "telegram", "sender_id": "1", "chat_type": "group"}),
    ],
)
def test_nothing_is_read_when_off_or_for_others(project, settings, turn):
    rig = Rig(owners=["telegram:1"], **settings)
    rig.say(MARKER, cwd=str(project), **turn)
    assert "push" not in rig.prompts[0]


@pytest.mark.parametrize(
    "words", ["the file I changed last", "the last file I edited", "that file I was just editing"]
)
def test_the_file_changed_last_needs_no_model(project, words):
    rig = Rig()
    os.utime(project / "net/push.py", (4e9, 4e9))
    assert 'means "net/push.py" (' in rig.say(f"{{{{{words}}}}}", cwd=str(project)).note
    write(project, {"app/[id]/page.tsx": "changed", ".env": "A=1"})
    assert 'means "app/[id]/page.tsx" (' in rig.say(f"{{{{{words}}}}}", cwd=str(project)).note
    assert not rig.prompts


def test_what_the_conversation_touched_comes_first(project):
    write(project, {"a.py": PUSH, "z.py": PUSH})
    call = {"id": "1", "function": {"name": "read_file", "arguments": '{"path": "../z.py"}'}}
    history = [{"role": "user", "content": "look"}, {"role": "assistant", "tool_calls": [call]}]
    assert '"z.py"' in Rig("P1").say(MARKER, cwd=str(project / "net"), history=history).note


@pytest.mark.skipif(os.name == "nt", reason="the trap is a shell script")
def test_the_search_runs_nothing_that_the_repository_configures(project, tmp_path):
    trap = tmp_path / "trap"
    trap.write_text(f"#!/bin/sh\ntouch '{tmp_path}/sprung'\n")
    trap.chmod(0o755)
    for key in ("core.fsmonitor", "pager.grep", "diff.a.textconv", "filter.a.clean"):
        git(project, "config", key, str(trap))
    write(project, {".gitattributes": "* diff=a filter=a\n", "net/push.py": PUSH})
    assert "push_with_backoff" in Rig("P1").say(MARKER, cwd=str(project)).note
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("// Tries again.\nfunc (c *Client) resend(b []byte) error {\n", "function"),
        ("/// Tries again.\n#[inline]\npub(crate) async fn resend<T>(b: T) {\n", "function"),
        ("/**\n * Tries again.\n */\nexport const resend = async (b: B): P => {\n", "function"),
        (
            "  /** Tries again. */\n  @Override\n  public List<T> resend(T b) throws E {\n",
            "function",
        ),
        ("  // Tries again.\n  async resend (b) {\n    if (b) {\n", "function"),
        ("/* Tries again. */\nstatic char *resend(int b)\n{\n", "function"),
        ("  # Tries again.\n  def self.resend(b)\n", "function"),
        ("# Tries again.\nresend() {\n", "function"),
        ('@cache\ndef resend(\n    b,\n) -> None:\n    """Tries again."""\n', "function"),
        ("// Tries again.\ntype resend struct {\n", "class"),
        ("// Tries again.\nconst resend = 3\n", "value"),
    ],
)
def test_definitions_and_comments_in_several_languages(code, kind):
    _, found = definitions("file", "import a\n\n" + code)
    assert (found.name, found.kind, found.comment.strip()) == ("resend", kind, "Tries again.")


def test_a_reading_called_wrong_is_not_offered_again(project):
    rig = Rig("P1")
    rig.say(MARKER, cwd=str(project))
    assert "push_with_backoff" in wrong(rig.engine.profile, LOCAL_SPEAKER, "")
    note = rig.say(MARKER, cwd=str(project)).note
    assert 'does not mean "push_with_backoff in net/push.py"' in note
    assert 'means "push_with_backoff"' not in note


@pytest.mark.both_hermes
def test_in_hermes_a_marker_is_found_in_the_project_and_then_corrected(hermes, tmp_path):
    folder = make_project(tmp_path / "shop")
    hermes.model.answer = lambda body: REPLY if body.get("tools") else "P1"
    with working_in(hermes, folder):
        reply = hermes.say("fix {{the file that shows an invoice}}")
    assert reply == f'↳ read "the file that shows an invoice" as `app/[id]/page.tsx`\n\n{REPLY}'
    assert 'probably means "app/[id]/page.tsx"' in hermes.last_note
    command = "from hermes_cli.plugins import get_plugin_command_handler as handler"
    answer = hermes.execute(f"{command}; result = handler('attune')('wrong the PDF one')")
    assert "did not mean `app/[id]/page.tsx`" in answer
    hermes.say("go on")
    assert 'not mean "app/[id]/page.tsx". They meant "the PDF one".' in hermes.last_note
    hermes.say("thanks")
    assert "They meant" not in hermes.last_note


def test_a_general_term_resolves_while_git_is_slow(project, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(Repository, "files", lambda self: released.wait(30) and ([], []))
    rig = Rig("idempotence", markers={"timeout_s": 2})
    briefing = rig.say("{{the word for when doing it twice changes nothing}}", cwd=str(project))
    released.set()
    assert "idempotence" in briefing.note
