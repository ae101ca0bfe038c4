import os
import sqlite3
import subprocess
import sys

import pytest

from hermes_attune import Attune, Turn
from hermes_attune.store import Store, StoreError, journal, keys

ANGRY = "this stupid thing still won't compile, I've been at this for hours"
DAY = 86_400
WRITER = """
import sys
from hermes_attune import Attune, Turn
attune = Attune(home=sys.argv[1])
for n in range(10**9):
    attune.prepare(Turn("hello", turn_id=str(n)))
    print(n, flush=True)
"""
UNDER_A_SIZE_LIMIT = """
import resource, sys
from hermes_attune import Attune, Turn
attune = Attune(home=sys.argv[1])
_, most = resource.getrlimit(resource.RLIMIT_FSIZE)
attune.prepare(Turn("hello"))
resource.setrlimit(resource.RLIMIT_FSIZE, (1, most))
print(sum("Local time" in attune.prepare(Turn("hello")).note for _ in range(20)))
resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
attune.prepare(Turn("hello"))
"""


@pytest.fixture
def path(home):
    return home / "attune" / "attune.db"


def rows(path):
    """The journal's size, from a file that must be whole."""
    with sqlite3.connect(path) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return database.execute("SELECT count(*) FROM turns").fetchone()[0]


def test_the_file_is_private_versioned_and_in_wal_mode(home, path):
    Attune(home=home).prepare(Turn("hello"))
    store = Store(path)
    assert store.read("PRAGMA journal_mode") == [("wal",)]
    assert store.read("PRAGMA user_version") == [(2,)]
    if os.name == "posix":
        assert {file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == {0o600}


def test_no_message_text_is_stored_beyond_the_cues(home, path):
    attune = Attune(home=home)
    attune.prepare(Turn(f"{ANGRY}. The vault is kept in Quillhaven, behind the bakery."))
    stored = b"".join(file.read_bytes() for file in path.parent.iterdir())
    assert b"frustration" in stored
    assert b"quillhaven" not in stored.lower()


def test_forgetting_leaves_no_trace_in_the_files(home, path):
    Attune(home=home).prepare(Turn(ANGRY))
    assert Store(path).forget("local") == 1
    assert b"frustration" not in b"".join(file.read_bytes() for file in path.parent.iterdir())


def test_a_locked_store_costs_no_turn_and_loses_no_row(home, path):
    attune = Attune(home=home)
    attune.prepare(Turn("hello"))
    other = sqlite3.connect(path, isolation_level=None)
    other.execute("BEGIN EXCLUSIVE")
    assert all(attune.prepare(Turn(ANGRY)).signals for _ in range(5))
    other.execute("COMMIT")
    attune.prepare(Turn("hello"))
    assert rows(path) == 7


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_full_disk_costs_no_turn_and_loses_no_row(home, path):
    command = [sys.executable, "-c", UNDER_A_SIZE_LIMIT, home]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "the store is unavailable" in done.stderr
    assert done.stdout.split() == ["20"]
    assert rows(path) == 22


def test_a_read_only_store_costs_no_turn(home, path, monkeypatch):
    Attune(home=home).prepare(Turn("hello"))
    connect = sqlite3.connect
    with monkeypatch.context() as patch:  # file modes do not bind root
        patch.setattr(
            sqlite3,
            "connect",
            lambda file, uri=False, **more: connect(f"file:{file}?mode=ro", uri=True, **more),
        )
        assert Attune(home=home).prepare(Turn(ANGRY)).signals
        with pytest.raises(StoreError, match="readonly"):
            Store(path).update(keys.MOOD, lambda _: 1)


def test_a_store_that_cannot_be_made_costs_no_turn(home):
    (home / "attune").write_text("a file where the folder should be")
    assert Attune(home=home).prepare(Turn(ANGRY)).signals


def test_a_corrupt_file_is_set_aside_and_a_new_one_takes_over(home, path):
    path.parent.mkdir()
    path.write_bytes(b"not a database" * 1000)
    assert Attune(home=home).prepare(Turn(ANGRY)).signals
    (aside,) = path.parent.glob("attune.db.corrupt-*[0-9]")
    assert aside.read_bytes() == b"not a database" * 1000
    assert rows(path) == 1


def test_a_store_from_a_later_release_is_left_alone(home, path):
    path.parent.mkdir()
    with sqlite3.connect(path) as database:
        database.execute("PRAGMA user_version = 99")
    assert Attune(home=home).prepare(Turn(ANGRY)).signals
    with pytest.raises(StoreError, match="update the plugin"):
        Store(path).forget()
    assert not list(path.parent.glob("*corrupt*"))


def test_a_process_killed_while_writing_keeps_every_finished_turn(home, path):
    finished = 0
    for turns in (3, 40, 150):
        with subprocess.Popen(
            [sys.executable, "-c", WRITER, home], stdout=subprocess.PIPE
        ) as writer:
            finished += sum(bool(writer.stdout.readline()) for _ in range(turns))
            writer.kill()
        assert rows(path) >= finished
    assert finished == 193


def test_retention_drops_old_turns_only(home, path):
    attune, start = Attune(home=home, settings={"retention_days": 2}), 1_800_000_000
    for hour in range(120):
        attune.prepare(Turn("hello", now=start + hour * 3600))
    assert [entry.at for entry in journal.since(Store(path), 0)] == [
        start + hour * 3600 for hour in range(71, 120)
    ]


@pytest.mark.parametrize("jump_s", [-400 * DAY, 400 * DAY])
def test_a_clock_that_jumps_and_comes_back_costs_no_turn_and_no_history(home, path, jump_s):
    attune, start = Attune(home=home), 1_800_000_000
    for offset in (0, 1, jump_s, jump_s + 1, 2, 3):
        briefing = attune.prepare(Turn(ANGRY, now=start + offset))
        assert briefing.signals
        assert not [reason for reason in briefing.dropped.values() if "failed" in reason]
    kept = {entry.at - start for entry in journal.since(Store(path), 0)}
    assert kept >= {0, 1, 2, 3}
    assert rows(path) >= 4


def test_after_a_long_absence_old_turns_go_within_the_hour(home, path):
    start = 1_800_000_000
    for offset in (0, 90 * DAY, 90 * DAY + 3600):
        Attune(home=home).prepare(Turn("hello", now=start + offset))
    assert min(entry.at for entry in journal.since(Store(path), 0)) == start + 90 * DAY
