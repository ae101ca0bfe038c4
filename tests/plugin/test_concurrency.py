import subprocess
import sys

from benchmarks import concurrency
from hermes_attune.store import Store, journal

WRITER = """
import sys
from concurrent.futures import ThreadPoolExecutor
from hermes_attune import Attune, Turn
attune = Attune(home=sys.argv[1])
def converse(n):
    for turn in range(3):
        attune.prepare(Turn("hello", session_id=str(n), turn_id=f"{n}.{turn}"))
with ThreadPoolExecutor(16) as pool:
    list(pool.map(converse, range(int(sys.argv[2]), 200, 4)))
"""


def test_parallel_conversations_keep_their_own_notes_receipts_and_manuals(fresh_hermes):
    assert concurrency.run(fresh_hermes, conversations=8, processes=1, threads=8) == []


def test_four_processes_that_start_on_one_new_store_lose_no_row(home):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, home, str(n)]) for n in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    entries = journal.since(Store(home / "attune" / "attune.db"), 0)
    expected = [f"{n}.{turn}" for n in range(200) for turn in range(3)]
    assert sorted(entry.turn_id for entry in entries) == sorted(expected)
