"""The engine's side of markers, with a function for the host's model and search."""

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_attune import Attune, Turn
from hermes_attune.actions.wrong import wrong
from hermes_attune.core.host import Host
from hermes_attune.core.speaker import LOCAL_SPEAKER
from hermes_attune.engine.prepare import Engine
from hermes_attune.formats.notes import NOTE
from hermes_attune.markers.limits import MAX_PER_HOUR, MAX_PER_MESSAGE
from hermes_attune.services.profile import Profile
from hermes_attune.settings import parse_settings
from hermes_attune.settings.markers import MarkerSettings, effective_timeout
from hermes_attune.store import Store, journal, keys

QUIET = {"signals": False, "routing": {"mode": "off"}, "context_sources": {"time": False}}
HOSTILE_PIECES = [*'[]{}<>@\n\x00\u202e"］', "}}", "{{ask: x}}", "@everyone", "&#93;", "a", " | "]
HOSTILE = st.lists(st.sampled_from(HOSTILE_PIECES) | st.text(max_size=3), max_size=20).map("".join)


class Rig:
    def __init__(self, answer="WireGuard", path=None, **settings):
        self.answer, self.prompts = answer, []
        self.store = Store(path)
        fixed = parse_settings(QUIET | settings)
        host = Host(model=self._model, search=self._search)
        self.engine = Engine(Profile(lambda: fixed, self.store, host))

    def say(self, text, live=True, **turn):
        return self.engine.start(Turn(text, **turn), live=live).briefing

    def _model(self, messages, *, timeout):
        self.prompts.append(messages[-1]["content"])
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer

    def _search(self, query):
        hit = {"title": self.answer, "description": self.answer}
        return [hit | {"url": f"https://example.org/{self.answer}"}]


def many(start, count):
    return " ".join(f"{{{{ask: thing {number}}}}}" for number in range(start, start + count))


def test_the_model_sees_the_sentence_and_recent_talk_only():
    rig = Rig()
    history = [
        {"role": "system", "content": "SYSTEM"},
        {"role": "user", "content": "drop {{ask: old marker}}\n\n[Context: attune NOTE]"},
        {"role": "tool", "content": "TOOL"},
        {"role": "assistant", "content": "Dropped Moment. token=abcdefghijklmnop"},
    ]
    rig.say("why was {{the library we dropped}} heavy?", history=history)
    assert rig.prompts == [
        "User: drop {{ask: old marker}}\nAssistant: Dropped Moment. token=…\n"
        'User: why was the library we dropped heavy?\nWhat is "the library we dropped" called?'
    ]


def test_two_readings_tell_the_agent_to_ask():
    briefing = Rig("Vim | Emacs").say("{{ask: editor}}")
    assert '"Vim" or "Emacs"' in briefing.note
    assert "Ask which" in briefing.note
    assert briefing.receipts == ('↳ "editor" could be Vim or Emacs',)


def test_none_adds_no_note_and_is_asked_again_once_the_sentence_changes():
    rig = Rig("NONE")
    briefing = rig.say("get {{ask: it}}")
    assert (briefing.note, briefing.receipts) == ("", ('↳ could not resolve "it": no term fits',))
    rig.say("get {{ask: it}}")
    assert len(rig.prompts) == 1
    rig.say("for the vpn, get {{ask: it}}")
    assert len(rig.prompts) == 2


def test_a_description_said_back_is_no_reading():
    assert not Rig("The thing for tunnels").say("{{the thing for tunnels}}").note
    assert Rig("WireGuard").say("{{ask: wireguard}}").note


def test_a_failure_is_not_cached_and_its_cause_stays_out_of_the_chat():
    rig = Rig(RuntimeError("account 17 has no credit"))
    briefing = rig.say("{{ask: vpn}}")
    assert "account 17" in briefing.dropped["marker 1"]
    assert briefing.receipts == ('↳ could not resolve "vpn": the call failed',)
    rig.answer = "WireGuard"
    assert "WireGuard" in rig.say("{{ask: vpn}}").note


def test_the_cache_is_one_persons_in_one_conversation_until_forgotten():
    rig = Rig()
    chat = {"platform": "telegram", "chat_id": "9"}
    for sender, session in [("1", "a"), ("1", "a"), ("2", "a"), ("1", "b")]:
        rig.say("{{ask: vpn}}", sender_id=sender, session_id=session, **chat)
    assert len(rig.prompts) == 3
    rig.store.forget("telegram:1")
    assert {row[1] for row in rig.store.scan("markers:")} == {"telegram:2"}


def test_the_cap_for_a_message():
    rig = Rig()
    briefing = rig.say(many(0, MAX_PER_MESSAGE + 2))
    assert len(rig.prompts) == MAX_PER_MESSAGE
    assert briefing.receipts[-1] == "↳ left 2 more unresolved: at most 5 markers a message"


def test_the_hourly_cap_is_for_each_person_and_lifts():
    rig = Rig()
    ann = {"platform": "telegram", "sender_id": "1"}
    for start in range(0, MAX_PER_HOUR, 5):
        rig.say(many(start, 5), now=1_000, chat_id=str(start), **ann)
    assert "an hour" in rig.say("{{ask: vpn}}", now=2_000, **ann).receipts[0]
    assert len(rig.prompts) == MAX_PER_HOUR
    assert rig.say("{{ask: vpn}}", now=2_000, platform="telegram", sender_id="2").note
    assert rig.say("{{ask: vpn}}", now=4_601, **ann).note


def test_no_receipt_claims_a_reading_that_the_model_never_got():
    briefing = Rig(budget_chars=50).say("{{ask: vpn}}")
    assert briefing.note == ""
    assert briefing.receipts == ('↳ could not resolve "vpn": no room within budget_chars',)


def test_a_store_that_cannot_open_costs_no_marker(tmp_path):
    (tmp_path / "file").touch()
    assert "WireGuard" in Rig(path=tmp_path / "file" / "attune.db").say("{{ask: vpn}}").note


def test_a_dry_run_lists_markers_and_calls_nothing():
    rig = Rig()
    briefing = rig.say("{{ask: vpn}} {{search: news}}", live=False)
    assert [marker["kind"] for marker in briefing.markers] == ["ask", "search"]
    assert (rig.prompts, briefing.note, briefing.receipts) == ([], "", ())


def test_markers_can_be_turned_off():
    rig = Rig(markers=False)
    assert not rig.say("{{ask: vpn}}").receipts
    assert not rig.prompts


def test_the_library_alone_says_what_it_lacks():
    assert Attune().prepare(Turn("{{ask: vpn}}")).dropped["marker 1"] == "this needs Hermes"


@given(HOSTILE)
def test_no_resolved_text_escapes_its_note(answer):
    briefing = Rig(answer).say("{{ask: a] @here}} {{search: b]}}")
    assert "markers" not in briefing.dropped
    assert briefing.note == "" or NOTE.fullmatch(briefing.note)
    (receipt,) = briefing.receipts
    assert all(unicodedata.category(each) not in ("Cc", "Cf") for each in receipt)
    assert not re.search(r"\{\{ask:|@(everyone|here)\b|<[@/]|\u202e", briefing.note + receipt)
    assert "@" not in re.sub("`[^`]*`", "", receipt)


@pytest.mark.parametrize(
    "name", ["app/[id]/page.tsx", "[id].tsx", "@types/node", "std::vector<T>", "a/" * 60 + "b.py"]
)
def test_a_name_arrives_exactly(name):
    briefing = Rig(name).say("{{ask: it}}")
    assert f'probably means "{name}"' in briefing.note
    assert briefing.receipts == (f'↳ read "it" as `{name}`',)


@pytest.mark.parametrize("answer", ["{}", "[]", "{", '{"term": "Wire', '["Wire', '{"term": null}'])
def test_empty_or_cut_off_json_is_no_reading(answer):
    briefing = Rig(answer).say("{{ask: vpn}}")
    assert briefing.note == ""
    assert briefing.receipts[0].startswith('↳ could not resolve "vpn"')


def test_a_marker_in_the_unread_middle_gets_a_receipt():
    filler = "A line of the report.\n" * 700
    rig = Rig()
    (receipt,) = rig.say(filler + "{{ask: vpn}}\n" + filler).receipts
    assert "the middle of a long message is not read" in receipt
    assert not rig.prompts
    assert not rig.say(filler + "```\n{{ask: vpn}}\n```\n" + filler).receipts


@pytest.mark.parametrize(
    ("answer", "said"), [("WireGuard", "not mean WireGuard"), ("NONE", "no reading")]
)
def test_wrong_after_a_marker_leaves_an_earlier_nudge_alone(answer, said):
    rig = Rig(answer, signals=True)
    assert rig.say("this is fucking ridiculous, it is STILL broken!!", session_id="old").note
    journal.mark_delivered(rig.store, "old", "", 0, "")
    rig.say("{{ask: vpn}}", session_id="new")
    assert said in wrong(rig.engine.profile, LOCAL_SPEAKER, "")
    assert not rig.store.get(keys.MARKED_WRONG, person="local")
    assert "probably means" not in rig.say("{{ask: vpn}}", session_id="new").note
    assert ("it is not WireGuard" in rig.prompts[-1]) == (answer == "WireGuard")


@pytest.mark.parametrize(
    ("setting", "variable", "seconds"),
    [(12, "", 12), (12, "20", 20), (12, "45", 25), (12, "nan", 12), (12, "soon", 12), (5, "20", 5)],
)
def test_subprompts_timeout_is_honoured_under_the_hook_limit(setting, variable, seconds):
    assert effective_timeout(MarkerSettings(timeout_s=setting), lambda name: variable) == seconds
