"""Push-back, read from the words and from what the agent last did."""

import pytest

from hermes_attune import Attune, Turn, build_nudge_prefix, detect_signals
from hermes_attune.actions.why import describe_causes
from hermes_attune.formats.transcript import Transcript
from hermes_attune.signals.nudges import NUDGES
from hermes_attune.signals.pushback import outcome_of
from training.signals.pushback.corpus import exchange

REQUEST = "the export on the reports page downloads an empty csv"
CLAIMED = exchange(REQUEST, "The date check dropped the rows. I fixed it.", [])
EDITED = exchange(REQUEST, "Over to you.", ["edit: export.py"])
CHATTED = exchange("what is the capital of Peru", "Lima.", [])
TRACEBACK = "Traceback (most recent call last):\n  File \"export.py\", line 9\nKeyError: 'date'"
ONLY_NUDGES = {"context_sources": {"time": False}, "rules": {"enabled": False}}


def brief(text, history=(), signals=True, **turn):
    attune = Attune(settings={**ONLY_NUDGES, "signals": signals})
    return attune.prepare(Turn(text, history=history, **turn))


@pytest.mark.parametrize("history", [(), CLAIMED, EDITED], ids=["alone", "claimed", "edited"])
@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("still blank", "persists"),
        ("identical traceback as before", "persists"),
        ("el csv sigue vacío", "persists"),
        ("o arquivo continua vazio", "persists"),
        ("die Datei ist immer noch leer", "persists"),
        ("файл всё ещё пустой", "persists"),
        ("导出来还是空的", "persists"),
        ("まだ直っていません", "persists"),
        ("I told you to use pnpm", "ignored"),
        ("I didn't ask you to change the filter", "ignored"),
        ("我不是让你别动这个文件吗", "ignored"),
        ("stop, don't touch prod", "stop"),
        ("hold on hold on", "stop"),
        ("стоп, не надо", "stop"),
    ],
)
def test_plain_words_are_enough(text, kind, history):
    assert list(brief(text, history).pushback) == [kind]


@pytest.mark.parametrize("text", [TRACEBACK, "the export has the wrong rows in it"])
def test_a_report_counts_only_after_an_attempt(text):
    fired = [bool(brief(text, each).pushback) for each in ((), CHATTED, CLAIMED, EDITED)]
    assert fired == [False, False, True, True]


@pytest.mark.parametrize(
    "text",
    [
        "nope. nine customers went in and eight came out, and the one that dropped is the third",
        "I restarted everything twice, made a coffee, came back, and it's still the short file",
        "Thanks, but I get 12 rows for March. Could you have another look?",
        "gracias, pero me salen 12 filas, puedes revisarlo otra vez?",
    ],
)
def test_a_plain_phrase_after_a_claimed_fix_counts_in_a_message_of_any_length(text):
    assert "persists" in brief(text, CLAIMED).pushback


@pytest.mark.parametrize("text", ["has the webinar begun yet?", "is the site down?"])
def test_a_question_asked_again_is_no_failure(text):
    history = exchange(text, "Not yet.", ["run: date"])
    assert brief(text, history).pushback == {}


def test_an_interrupted_message_does_not_hide_the_attempt():
    assert brief(TRACEBACK, [*EDITED, {"role": "user", "content": "hm"}]).pushback


def test_what_was_done_for_others_in_a_shared_conversation_is_no_evidence():
    where = {"platform": "telegram", "sender_id": "2", "chat_id": "9"}
    assert brief(TRACEBACK, EDITED, **where).pushback
    assert not brief(TRACEBACK, EDITED, shared=True, **where).pushback


def test_odd_history_is_no_trouble():
    history = [{"role": "assistant", "content": None}, {"role": "tool"}, {}]
    assert not brief(TRACEBACK, history).dropped


@pytest.mark.parametrize(
    "text",
    [
        "nope, all fine",
        "no, you're right",
        "not bad at all",
        "nope, you're correct",
        "morning!",
        "¡buenos días!",
        "good evening!",
        "the backup finished",
        "ugh, the train is late again. find me a cafe nearby",
        "ugh it's snowing again, what should I cook",
        "I am still reading it",
        "thanks but I will do it later",
        "nope, I use excel",
        "I still need a pdf version too",
        "add an error message when there are no rows",
        "what was wrong with the date check?",
        "stop the staging server",
        "stop sending me those alerts",
        "never email my landlord without asking me",
        "can you also remove the totals row",
    ],
)
def test_these_get_no_note_even_after_a_fix(text):
    assert brief(text, CLAIMED).note == ""


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("this is shit", "frustration"),
        ("do it like I asked", "frustration"),
        ("this isn't helping", "frustration"),
        ("now it all works", "celebration"),
    ],
)
def test_swearing_and_plain_statements_are_found(text, state):
    assert detect_signals(text)[state]


def test_debugging_advice_goes_only_with_a_failed_attempt():
    calm = brief("still blank", CLAIMED)
    assert NUDGES["persists"] in calm.note and not calm.signals
    for text in ("I told you to use pnpm", "you are so annoying"):
        assert NUDGES["persists"] not in (note := brief(text, CLAIMED).note) and note


def test_no_other_nudge_goes_with_a_stop():
    text = "wtf, stop. I told you not to touch it and now I got paged"
    own = {"custom": {"on_call": {"patterns": ["paged"], "nudge": "Mitigate now."}}}
    briefing = brief(text, CLAIMED, own)
    assert {"stop", "ignored"} <= briefing.pushback.keys() and "on_call" in briefing.signals
    for note in (briefing.note, build_nudge_prefix(text)):
        (line,) = note.strip().split("\n")[1:-1]
        assert line.endswith(NUDGES["stop"])


def test_a_long_message_gets_no_nudge_to_teach():
    lesson = "I'm a beginner, teach me how this works."
    long = brief(f"{lesson} " + "The shop sells tea and cups in three towns. " * 5)
    assert NUDGES["learning"] in brief(lesson).note
    assert "learning" in long.signals and not long.note


def test_exploration_is_reported_but_steers_only_in_ones_own_words():
    ideas = "brainstorm some ideas with me, what are the options?"
    assert "exploration" in brief(ideas).signals and not brief(ideas).note
    own = {"custom": {"exploration": {"nudge": "Give five."}}}
    assert ": Give five.\n" in brief(ideas, signals=own).note
    assert NUDGES["exploration"] in build_nudge_prefix(ideas)


def test_a_faint_state_is_reported_but_gets_no_nudge():
    briefing = brief("it worked")
    assert "celebration" in briefing.signals and not briefing.note
    assert list(briefing.dropped.values()) == ["too faint to steer by"]
    assert NUDGES["celebration"] in build_nudge_prefix("it worked")


@pytest.mark.parametrize(
    "text",
    ["now it only has the header row", "the file is zero bytes", "теперь файл не открывается"],
)
def test_a_bare_symptom_counts_after_a_fix_and_not_after_talk(text):
    assert list(brief(text, CLAIMED).pushback) == ["persists"]
    assert not brief(text, CHATTED).pushback


def test_trouble_in_life_is_no_failed_attempt():
    assert not brief("my headache is still there, worse than yesterday", CHATTED).pushback


def test_advice_on_a_fault_is_an_attempt_though_it_claims_nothing():
    advised = exchange("why does my laptop not charge?", "Hold the power key for a minute.", [])
    assert "persists" in brief("did that, the light stays off", advised).pushback


def test_only_the_persons_words_are_quoted_as_cues():
    text = f"still failing\n\n{TRACEBACK}"
    briefing = brief(text, EDITED)
    assert all(cue in text for cue in briefing.cues["persists"])
    line = describe_causes(vars(briefing))[0]
    assert line.startswith("push-back: persists") and '"still failing"' in line
    assert line.endswith(", a pasted error, an attempt in the last turn")


def test_a_kind_can_be_turned_off_or_reworded():
    off = brief("still blank", CLAIMED, {"disabled": ["persists"]})
    assert (off.note, off.pushback) == ("", {})
    own = {"custom": {"Persists": {"nudge": "Bisect it."}}}
    assert ": Bisect it.\n" in brief("still blank", CLAIMED, own).note
    assert brief("list the files", CLAIMED, own).note == ""


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("still empty", "failed"),
        (TRACEBACK, "failed"),
        ("yes that did it", "confirmed"),
        ("that did it, all green", "confirmed"),
        ("12 passed, 0 failed", "confirmed"),
        ("it's not empty anymore", "confirmed"),
        ("可以了", "confirmed"),
        ("ok", "unknown"),
        ("if it works I'll merge", "unknown"),
        ("", "unknown"),
    ],
)
def test_the_next_message_tells_how_an_attempt_went(answer, outcome):
    assert outcome_of(Transcript(CLAIMED)[0], answer) == outcome
