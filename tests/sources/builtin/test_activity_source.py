import os

import pytest

from hermes_attune.core.errors import SourceError
from rig.services.bench import NOW
from rig.services.repositories import commit, edit, git, repository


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
    unasked = bench.poll(source, project)
    assert "branch fix/größe" in unasked
    bench.now += 600
    edit(project / "notes.txt", bench.now)
    assert bench.poll(source, project) == unasked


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
    assert "on branch main: no commits" in bench.poll(source, repository(tmp_path / "new"))
    git(project, "switch", "-c", "other")
    commit(project, "Theirs")
    git(project, "switch", "--detach", "main")
    commit(project, "Ours")
    git(project, "merge", "other", check=False)
    assert "on a detached HEAD, in the middle of a merge" in bench.poll(source, project)
    git(project, "worktree", "add", str(tmp_path / "second"), "main")
    assert "second on branch main: last" in bench.poll(source, tmp_path / "second")


def test_named_repositories_are_read_once_each(bench, project, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setenv("GIT_DIR", str(repository(tmp_path / "unrelated") / ".git"))
    assert bench.poll(bench.source("activity"), bench.home) is None
    source = bench.source("activity", repositories=[str(project)])
    assert bench.poll(source, bench.home) == bench.poll(source, project)
    assert bench.poll(source, project).count("Add the parser") == 1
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
