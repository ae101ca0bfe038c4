import os
import time

import pytest

from hermes_attune import Attune, Turn
from hermes_attune.core.errors import SourceError
from rig.services.bench import NOW
from rig.services.repositories import commit, edit, git, repository, working_in


@pytest.fixture
def project(tmp_path):
    folder = repository(tmp_path / "widgets")
    commit(folder, "Add the parser", NOW - 3 * 86_400)
    return folder


def test_branch_commits_and_changes_are_read_from_a_subfolder(bench, project):
    git(project, "switch", "-c", "fix/größe", at=NOW - 7_200)
    commit(project, "Handle {{empty}} input]", NOW - 7_200)
    edit(project / "notes.txt", NOW - 120)
    edit(project / "neu ü.py", NOW - 60)
    (project / "empty").mkdir()
    source = bench.source("activity")
    assert bench.ask(source, cwd=project / "empty") == (
        "Repository widgets on branch fix/größe: 2 changed files (neu ü.py, notes.txt); recent"
        ' commits "Handle ((empty)) input)" (2 hours ago), "Add the parser" (3 days ago).'
    )
    assert bench.poll(source, project) is None  # Hermes' system prompt has all that
    source = bench.source("activity", repositories=[str(project)])
    unasked = bench.poll(source, bench.home)
    assert "branch fix/größe" in unasked
    bench.now += 600
    edit(project / "notes.txt", bench.now)
    assert bench.poll(source, bench.home) == unasked


def test_a_stretch_runs_from_the_last_long_break_and_outlives_overwritten_files(bench, project):
    for minutes in (300, 130, 95, 60):
        commit(project, f"Step {minutes}", NOW - minutes * 60)
    edit(project / "notes.txt", NOW - 20 * 60)
    assert bench.ask(bench.source("activity"), cwd=project).startswith("Working for 2 h 10 min.")
    for _ in range(4):
        bench.now += 20 * 60
        edit(project / "notes.txt", bench.now)
        text = bench.poll(bench.source("activity"), project)
    assert text.startswith("Working for over 3 hours.")
    bench.now += 50 * 60
    assert "Working" not in bench.ask(bench.source("activity"), cwd=project)


def test_unusual_states_are_named(bench, project, tmp_path):
    source = bench.source("activity")
    assert "main: no uncommitted changes; no commits" in bench.ask(
        source, cwd=repository(tmp_path / "new")
    )
    git(project, "switch", "-c", "other")
    commit(project, "Theirs")
    git(project, "switch", "--detach", "main")
    commit(project, "Ours")
    git(project, "merge", "other", check=False)
    assert "on a detached HEAD, in the middle of a merge" in bench.ask(source, cwd=project)
    assert bench.poll(source, project) == "The repository is in the middle of a merge."
    git(project, "worktree", "add", str(tmp_path / "second"), "main")
    assert "second on branch main: no" in bench.ask(source, cwd=tmp_path / "second")


def test_named_repositories_are_read_once_each(bench, project, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setenv("GIT_DIR", str(repository(tmp_path / "unrelated") / ".git"))
    assert bench.poll(bench.source("activity"), bench.home) is None
    source = bench.source("activity", repositories=[str(project)])
    assert bench.poll(source, bench.home).count("Add the parser") == 1
    assert bench.ask(source, cwd=project).count("Add the parser") == 1
    with pytest.raises(SourceError, match="is not a git repository"):
        bench.poll(bench.source("activity", repositories=["~/gone"]))


@pytest.mark.skipif(os.name == "nt", reason="the trap is a shell script")
def test_nothing_that_a_repository_configures_runs_and_nothing_is_written(bench, project, tmp_path):
    sprung, trap = tmp_path / "sprung", project / ".git/hooks/post-index-change"
    trap.parent.mkdir(exist_ok=True)
    trap.write_text(f"#!/bin/sh\ntouch '{sprung}'\n")
    trap.chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "filter.A.b.clean", "gpg.program", "diff.external"):
        git(project, "config", key, str(trap))
    git(project, "config", "filter.A.b.required", "true")
    git(project, "config", "log.showSignature", "true")
    (project / ".gitattributes").write_text("* filter=A.b\n")
    os.utime(project / "notes.txt", (NOW, NOW))

    def files():
        return {path: path.stat().st_mtime_ns for path in project.rglob("*")}

    before = files()
    assert "1 changed file (.gitattributes)" in bench.ask(bench.source("activity"), cwd=project)
    assert not sprung.exists()
    assert files() == before
    git(project, "status", check=False)
    assert sprung.exists()


def test_missing_git_is_an_error(bench, project, monkeypatch):
    monkeypatch.setenv("PATH", str(bench.home))
    with pytest.raises(SourceError, match="git is not installed"):
        bench.poll(bench.source("activity"), project)


def test_being_behind_the_upstream_is_said_unasked(bench, project, tmp_path):
    git(tmp_path, "clone", str(project), "clone", at=NOW - 86_400)
    commit(project, "Theirs")
    git(tmp_path / "clone", "fetch")
    assert bench.poll(bench.source("activity"), tmp_path / "clone") == (
        "The repository is 1 commit behind its upstream as last fetched."
    )


def test_a_commit_made_while_the_agent_was_idle_is_news_for_the_owner_alone(project):
    commit(project, "The agent's own", NOW - 900)
    commit(project, "By hand", NOW - 300)
    history = [
        {"role": role, "content": "hi", "timestamp": NOW - 600} for role in ("user", "assistant")
    ]
    attune = Attune(settings={"context_sources": {"activity": True}})
    turn = {"cwd": str(project), "history": history, "now": NOW}
    note = attune.prepare(Turn("go on", **turn)).note
    in_group = attune.prepare(Turn("go on", platform="telegram", chat_type="group", **turn)).note
    attune.close()
    assert 'git "commit: By hand"' in note
    assert "agent's own" not in note
    assert "By hand" not in in_group


@pytest.mark.both_hermes
def test_in_hermes_only_what_changed_since_the_last_reply_is_sent(hermes, tmp_path):
    folder = repository(tmp_path / "shop")
    commit(folder, "Add the parser", time.time() - 86_400)
    hermes.set(context_sources={"activity": True})
    with working_in(hermes, folder):
        hermes.say("hello")
        assert "parser" not in hermes.last_note
        edit(folder / "[id].tsx", time.time())
        hermes.say("go on")
        assert "1 changed file ([id].tsx)" in hermes.last_note
        hermes.say("and more")
        assert "repository" not in hermes.last_note
