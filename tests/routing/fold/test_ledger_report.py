"""The ledger against real bills, and `report` and `doctor` on top of it."""

import json
import sqlite3
import time
from contextlib import closing
from datetime import UTC

import pytest
from folding_kit import FOLD, SEARCH, TODO, folded, metered, toolbox_of

from hermes_attune.cli.report import doctor_checks
from hermes_attune.core.speaker import LOCAL_SPEAKER
from hermes_attune.routing.cost import ledger, records
from hermes_attune.routing.cost.frequent_tools import often_used
from hermes_attune.routing.cost.pricing import Request, Sizes, Tariff, price
from hermes_attune.routing.cost.records import Called, Origin, Sent
from hermes_attune.routing.fold import toolbox
from hermes_attune.services.profile import Profile
from hermes_attune.store import Store

RECALL = "what did we say about kombucha in our earlier conversations?"
TOOLS = {"terminal": 5_000, "cronjob": 8_000, "todo": 1_000}


def billed(hermes, mode, turns, caching, **options):
    """Play turns of (text, tool calls or None). When folded, `todo` is held and called again."""
    hermes.set(routing={**FOLD, "mode": mode}, context_sources={"time": False})
    with metered(hermes, caching=caching) as bills:
        for text, calls in turns:
            repeats = 2 if calls is TODO and mode == "narrow" else 1
            hermes.script(*[calls] * repeats if calls else ())
            hermes.say(text, session=f"{hermes.session}-{mode}", **options)
    return sum(bills)


def reported(hermes, turns, caching, **options):
    """The billed difference between a whole and a folded conversation, and the ledger's figure."""
    whole = billed(hermes, "off", turns, caching, **options)
    difference = whole - billed(hermes, "narrow", turns, caching, **options)
    return difference, ledger.summary(hermes.profile().store, 0).saving


def test_the_reported_saving_is_the_billed_difference(hermes):
    turns = [("hello", None), ("go on", TODO), (RECALL, None), *[("thanks", None)] * 7]
    difference, saving = reported(hermes, turns, caching=True)
    assert min(difference, saving.note_tokens, saving.held_call_tokens) > 0
    assert saving.net_tokens == pytest.approx(difference, rel=0.03)


@pytest.mark.parametrize("caching", [True, False])
def test_a_loss_is_reported_as_one(hermes, caching):
    turns = [("hello " * 3_000, None), ("go on", TODO), ("thanks", None)]
    difference, saving = reported(hermes, turns, caching, enabled_toolsets=["todo"])
    assert difference < 0
    assert saving.net_tokens == pytest.approx(difference, rel=0.03)
    (check,) = doctor_checks(hermes.profile())
    assert check.status == "warn" and "losing" in check.detail


def test_a_cache_miss_that_unfolding_caused_is_charged_to_routing(hermes):
    totals = []
    for first_mode in ("off", "narrow"):
        with metered(hermes) as bills:
            for mode in (first_mode, first_mode, "observe" if first_mode == "narrow" else "off"):
                hermes.set(routing={**FOLD, "mode": mode}, context_sources={"time": False})
                hermes.say("hello " * 2_000, session=hermes.session + first_mode)
        totals.append(sum(bills))
    saving = ledger.summary(hermes.profile().store, 0).saving
    assert saving.lost_cache_tokens > 0
    assert saving.net_tokens == pytest.approx(totals[0] - totals[1], rel=0.1)


def test_a_tool_that_every_conversation_uses_stops_being_folded(hermes):
    hermes.set(routing=FOLD)
    for number in range(6):
        hermes.script(*[TODO, TODO] * (number < 5), *[SEARCH] * (number == 0))
        hermes.say("hello", session=f"{hermes.session}-{number}")
        assert ("todo" in folded(hermes.requests[-1])) is (number < 5)
    assert "session_search" in folded(hermes.requests[-1])


def record(store, session, *rows, turn="t"):
    for row in rows:
        records.record(store, Origin(session, f"{session}{turn}", LOCAL_SPEAKER), row)


def test_a_frequent_tool_stays_folded_where_that_is_still_cheaper():
    store, tools = Store(None), toolbox_of(**TOOLS)
    for session in "abcdef":
        steps = [Sent(step=n, list_chars=tools.chars, fresh_tokens=5_000 + n) for n in range(1, 9)]
        record(store, session, *steps, Called("cronjob", step=7), Called("todo", step=1))
    assert often_used(store, tools) == ["todo"]


def test_pricing_by_hand():
    requests = [Request(1_000), Request(2_000, calls=["a"]), Request(3_000, calls=["a"])]
    tariff, sizes = Tariff(0.1, 1, output=0), {"a": Sizes(saved=500, manual=520)}
    assert price(requests, 1_000, {}, tariff).cost == 2_000 + (200 + 1_000) + (300 + 1_000)
    bill = price(requests, 1_000, sizes, tariff)
    assert bill.cost == 1_500 + (150 + 1_000) + (250 + 520 + 480) + (350 + 1_000)
    assert bill.holds == 1
    announced = [requests[0], Request(2_000, calls=["a"], predicted=["a"]), requests[2]]
    assert price(announced, 1_000, sizes, tariff).holds == 0
    assert price([*requests, Request(900, calls=["a"])], 1_000, sizes, tariff).holds == 2


def test_summary_by_day_and_toolset():
    now = [86_400.0]
    store = Store(None, clock=lambda: now[0])
    record(store, "a", Sent(fresh_tokens=900, saved_chars=400), Sent())
    record(
        store,
        "a",
        Called("patch", "file", 1, True, True),
        Called("read_file", "file", 2, True, True),
    )
    now[0] *= 2
    record(store, "b", Sent(fresh_tokens=900, note_chars=40), Called("patch", "file", 1, True))
    record(store, "unjudged", Called("patch", "file", 1))
    summary = ledger.summary(store, 0, zone=UTC)
    assert summary.days == (ledger.Day("1970-01-02", 1, 100), ledger.Day("1970-01-03", 1, -10))
    assert summary.misses == (ledger.Misses("file", turns=2, missed=1, held=0),)
    assert summary.usage.requests_without_counts == 1
    assert ledger.summary(store, now[0]).saving.net_tokens == -10


def write_history(hermes, home, tool, text="hello", count=6):
    """Have Hermes itself store conversations in `home`, each of which calls `tool` once."""
    call = {"id": "c", "type": "function", "function": {"name": tool, "arguments": "{}"}}
    hermes.execute(
        "from pathlib import Path; from hermes_state import SessionDB\n"
        f"db = SessionDB(Path({str(home / 'state.db')!r}))\n"
        f"for id in map(str, range({count})):\n"
        "    db.create_session(id, 'cli')\n"
        f"    db.append_message(id, 'user', {text!r})\n"
        f"    db.append_message(id, 'assistant', '', tool_calls=[{call!r}])\n"
        "    db.append_message(id, 'tool', 'done', tool_call_id='c')\n"
        "    db.append_message(id, 'assistant', 'Done.')\n"
        "db.close()"
    )


@pytest.fixture
def known_tools(home):
    with closing(Profile.at(home).store) as store:
        toolbox.remember(store, toolbox_of(**TOOLS), "cli", 30)


def test_report_replays_history_and_recommends_narrow(hermes, home, known_tools, command):
    write_history(hermes, home, "terminal")
    before = (home / "state.db").read_bytes()
    code, output = command("report", "--json")
    report = json.loads(output)
    saved_tokens = sum(each.saved_chars for each in toolbox_of(**TOOLS).folds.values()) / 4
    assert code == 0
    assert report["estimated_replay"]["outcomes"][1]["net_tokens"] == round(6 * 2 * saved_tokens)
    assert report["recommendation"]["mode"] == "narrow"
    _, text = command("report")
    assert "6 earlier conversations (estimated)" in text and "misses" not in text
    assert "hermes attune set routing.mode narrow" in text
    assert (home / "state.db").read_bytes() == before


def test_report_advises_against_folding_that_would_lose(hermes, home, known_tools, command):
    write_history(hermes, home, "todo", text="hello " * 9_000)
    report = json.loads(command("report", "--json")[1])
    assert report["estimated_replay"]["outcomes"][1]["dearer_conversations"] == 6
    assert report["estimated_replay"]["often_used"] == ["todo"]
    assert "6 of 6 turns" in command("report")[1]
    assert report["recommendation"]["mode"] == "observe"


def test_report_on_the_day_of_installing_asks_hermes_for_its_tools(hermes):
    hermes.set(routing={"mode": "off"})
    hermes.say("hello")
    printed = hermes.execute(
        "import contextlib, io; from hermes_attune import cli\n"
        "from hermes_attune.services import profile as w\n"
        "with contextlib.redirect_stdout(io.StringIO()) as out:\n"
        "    cli.run(['report', '--json'], 'attune', lambda: w.Profile.at(w.default_home()))\n"
        "result = out.getvalue()"
    )
    report = json.loads(printed)
    assert report["usage"]["requests"] == 0
    assert report["estimated_replay"]["outcomes"][1]["net_tokens"] != 0
    assert not hermes.refused


def test_report_says_when_folding_is_losing(home, command, configure):
    configure(routing=FOLD)
    with closing(Profile.at(home).store) as store:
        folded_request = {"fresh_tokens": 9_000, "saved_chars": 400}
        record(store, "a", Sent(**folded_request), Sent(**folded_request, repeat=True))
    _, text = command("report")
    assert "-8,900" in text and "Folding is losing" in text
    assert "hermes attune set routing.mode observe" in text


def test_report_with_nothing_to_read(home, command):
    code, text = command("report")
    assert code == 0 and "No request was recorded" in text and "needs 5 conversations" in text
    assert list(home.iterdir()) == []


def test_report_names_a_history_that_it_cannot_read(home, command):
    (home / "state.db").write_bytes(b"not a database" * 99)
    code, text = command("report")
    assert code == 0 and "No replay: cannot read Hermes' history" in text


def test_report_fails_on_a_ledger_that_it_cannot_read(home, known_tools, command):
    with closing(sqlite3.connect(home / "attune" / "attune.db")) as database:
        database.execute("PRAGMA user_version = 99")
    code, text = command("report")
    assert code == 1 and "update the plugin" in text


def test_report_keeps_to_its_days(home, command):
    with closing(Store(home / "attune" / "attune.db", lambda: time.time() - 3 * 86_400)) as store:
        record(store, "a", Sent(fresh_tokens=7))
    for days, tokens in ((2, 0), (4, 7)):
        assert (
            json.loads(command("report", "--json", "--days", days)[1])["usage"]["input_tokens"]
            == tokens
        )


@pytest.mark.parametrize(
    "option", ["--days=0", "--days=x", "--cached-price=2", "--cached-price=nan"]
)
def test_report_refuses_a_wrong_option(command, option):
    code, text = command("report", option)
    assert code == 2 and "number from" in text


def test_doctor_names_a_mistyped_pin(home, known_tools, configure):
    configure(routing={**FOLD, "pinned": ["cronjobs", "todo"]})
    mode, pin = doctor_checks(Profile.at(home))
    assert (mode.status, pin.status) == ("ok", "warn")
    assert "did you mean cronjob?" in pin.detail
