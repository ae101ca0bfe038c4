"""What people chose outlasts a locked or damaged store, and what they erase stays erased."""

import os
import sqlite3
import time

import pytest

from hermes_attune import Attune, Turn
from hermes_attune.plugin.engines import Engines
from hermes_attune.store import Store, journal, keys
from hermes_attune.store.database import _open_databases

as_root = pytest.mark.skipif(getattr(os, "geteuid", lambda: 1)() != 0, reason="needs root")


@pytest.fixture
def path(home):
    return home / "attune" / "attune.db"


def note(home, text="hello"):
    attune = Attune(home=home)
    try:
        return attune.prepare(Turn(text)).note
    finally:
        attune.close()


def close_every_store():
    for each in list(_open_databases):
        each.close()


def test_a_mute_applies_while_the_store_is_locked(home, path, command):
    command("mute")
    close_every_store()
    other = sqlite3.connect(path, isolation_level=None)
    other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
    attune = Attune(home=home)
    assert attune.prepare(Turn("hello")).dropped == {"everything": "muted in this chat"}
    other.close()
    attune.close()


def test_choices_outlast_a_store_of_which_nothing_can_be_read(home, path, command):
    store = Store(path)
    store.put(keys.TIMEZONE, "Asia/Tokyo", person="local")
    note(home, "From now on, never push without asking me.")
    command("mute")
    close_every_store()
    path.write_bytes(b"not a database" * 1000)
    assert note(home) == ""
    assert "set aside" in command("doctor")[1]
    command("unmute")
    assert "Asia/Tokyo" in note(home)
    assert "never push without asking me" in command("rules")[1]


def test_choices_are_salvaged_from_a_damaged_store_that_has_no_copy(home, path, command):
    note(home)
    command("mute")
    close_every_store()
    (home / "attune" / "choices.db").unlink()
    with sqlite3.connect(path) as database:
        (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'turns'")
        (size,) = database.execute("PRAGMA page_size").fetchone()
    database.close()
    with path.open("r+b") as file:
        file.seek((page[0] - 1) * size)
        file.write(b"\xff" * size)
    command("why")
    assert list(path.parent.glob("*.corrupt-*"))
    assert note(home) == ""


def test_forget_reaches_the_copy_of_the_choices(home, path, command):
    Store(path).put(keys.TIMEZONE, "Asia/Tokyo", person="local")
    command("mute")
    command("forget")
    assert b"Tokyo" not in b"".join(file.read_bytes() for file in path.parent.iterdir())


def test_forget_says_what_is_left_in_a_damaged_store(home, path, command):
    path.parent.mkdir()
    path.write_bytes(b"not a database" * 1000)
    note(home)
    assert "left in a damaged store" in command("forget")[1]
    assert "left in" not in command("forget", "--all")[1]
    assert not list(path.parent.glob("*.corrupt-*"))


def test_forget_says_what_is_left_in_the_log_while_another_process_reads(home, path, command):
    attune = Attune(home=home)
    attune.prepare(Turn("hello"))
    reader = sqlite3.connect(path, isolation_level=None)
    reader.executescript("BEGIN")
    reader.execute("SELECT * FROM turns").fetchall()
    assert "left in its log" in command("forget")[1]
    reader.execute("COMMIT")
    assert "left in" not in command("forget")[1]
    assert b"Local time" not in b"".join(file.read_bytes() for file in path.parent.iterdir())


def test_a_turn_that_waited_behind_a_lock_is_forgotten_too(home, path, command):
    attune = Attune(home=home)
    attune.prepare(Turn("hello"))
    other = sqlite3.connect(path, isolation_level=None)
    other.execute("BEGIN EXCLUSIVE")
    attune.prepare(Turn("hello"))
    attune.prepare(Turn("hello", platform="telegram", sender_id="2"))
    other.execute("COMMIT")
    command("forget")
    attune.prepare(Turn("hello", turn_id="afterwards"))
    kept = [(entry.person, entry.turn_id) for entry in journal.since(Store(path), 0)]
    assert kept == [("telegram:2", ""), ("local", "afterwards")]


@pytest.mark.parametrize("person", ["", " "])
def test_forget_refuses_an_empty_person(home, path, command, person):
    note(home)
    assert command("forget", "--person", person)[0] == 1
    assert len(journal.since(Store(path), 0)) == 1


def test_an_unknown_profile_is_not_taken_for_the_active_one():
    with pytest.raises(LookupError):
        Engines(None).engine("no-such-profile")


@pytest.mark.parametrize("told_by", ["config.yaml", "state.db"])
def test_the_journal_mode_follows_hermes(home, path, told_by):
    note(home)
    if told_by == "state.db":
        sqlite3.connect(home / told_by).executescript("CREATE TABLE sessions (id)")
    else:
        (home / told_by).write_text("database: {journal_mode: DELETE}")
    note(home)
    database = sqlite3.connect(path)
    assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)
    assert (
        database.execute("SELECT count(*) FROM turns WHERE at < ?", [time.time()]).fetchone()[0]
        == 2
    )


@as_root
def test_root_leaves_every_file_with_the_homes_owner(home, command):
    (home / "config.yaml").write_text("model: x\n")
    for each in (home, home / "config.yaml"):
        os.chown(each, 4321, 4321)
    assert command("set", "budget_chars", "900")[0] == command("mute")[0] == 0
    assert {each.stat().st_uid for each in home.rglob("*")} == {4321}
