import pytest

from hermes_attune.core.speaker import Speaker
from hermes_attune.core.turn import Turn
from hermes_attune.store import Store, journal
from hermes_attune.store.schema import TURN_KINDS

TURNS = 2 * journal.SEARCHED_TURNS + 500
NOTES = {1: "Привет 100%", 2_500: "привет", TURNS: "ПРИВЕТ"}
DETAILS = {
    2: {"dropped": {"marker 1": "no results"}, "items": ["marker correction"]},
    3: {"dropped": {"source mail": "failed: no host"}, "items": ["marker 1"]},
    4: {"cues": {"persists": ["还是不行"]}, "items": ["nudge:persists"]},
}


@pytest.fixture(scope="module")
def store():
    store = Store(None)
    for number in range(1, TURNS + 1):
        speaker = Speaker(f"p{number % 2}", f"c{number % 3}", False, False, False)
        turn = Turn("", session_id=str(number))
        journal.record(store, turn, speaker, NOTES.get(number, ""), DETAILS.get(number, {}))
    return store


@pytest.mark.parametrize(
    ("who", "kind", "words", "ids"),
    [
        ((), "", "привет", [TURNS, 2_500, 1]),
        ((), "", "% привет", [1]),
        ((), "", "不行", [4]),
        ((), "", "items", []),
        ((), "markers", "", [3]),
        ((), "failed", "HOST", [3]),
        ((), "persists", "", [4]),
        (("p1", "c1"), "noted", "", [1]),
        (("p0", "c0"), "", "", list(range(TURNS, 0, -6))),
    ],
)
def test_following_the_pages_finds_each_turn_once(store, who, kind, words, ids):
    found, before = journal.find(store, 2, None, who, kind, words)
    while before:
        more, before = journal.find(store, 2, before, who, kind, words)
        found += more
    assert [entry.id for entry in found] == ids


@pytest.mark.parametrize("kind", TURN_KINDS)
def test_each_kind_is_read_from_its_index(store, kind):
    query = f"SELECT * FROM turns WHERE {TURN_KINDS[kind]} AND id < 9 ORDER BY id DESC"
    assert f"turns_{kind}" in store.read(f"EXPLAIN QUERY PLAN {query}")[0][3]


def test_every_speaker_comes_once_with_their_latest_session(store):
    latest = {(f"p{n % 2}", f"c{n % 3}", str(n)) for n in range(TURNS - 5, TURNS + 1)}
    assert sorted(journal.speakers(store)) == sorted(latest)
