"""What the shipped detector makes of single messages."""

import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_attune import Attune, Turn, detect_signals
from hermes_attune.signals import detector
from hermes_attune.signals.features import MAX_PASSAGE_WORDS, features_of, passages_of
from hermes_attune.signals.scorer import WEIGHTS, shipped
from hermes_attune.text.linear import LinearModel, count_ngrams, ngrams


def states(text):
    return {state for state, fired in detect_signals(text).items() if fired}


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("are you kidding me", "frustration"),
        ("same error again", "frustration"),
        ("I already told you to leave that folder alone", "frustration"),
        ("wait, what do you mean by upstream?", "confusion"),
        ("my talk starts in 5 minutes and the slides are gone", "urgency"),
        ("I can barely keep my eyes open", "fatigue"),
        ("tired, but finish all five", "fatigue"),
        ("I've never used docker, walk me through it", "learning"),
        ("what are some other ways we could store this?", "exploration"),
        ("it finally works!!", "celebration"),
        ("what if I lose all the invoices", "anxiety"),
        ("so many things to do and I don't know where to start", "overwhelm"),
        ("heads down on the lexer, no chatter", "deep_work"),
        ("说了多少遍了，别改这个", "frustration"),
        ("他妈的又报错了", "frustration"),
        ("写了一天代码累死了", "fatigue"),
        ("estoy agotada, hazlo corto", "fatigue"),
        ("ich verstehe nur Bahnhof", "confusion"),
        ("срочно, поезд через 10 минут", "urgency"),
        ("tô com medo de apagar tudo", "anxiety"),
        ("やった！動いた！", "celebration"),
    ],
)
def test_each_state_and_each_language(text, state):
    assert states(text) == {state}


def test_a_message_can_show_two_states():
    text = "this stupid thing still won't compile, I've been at this for hours"
    assert states(text) == {"frustration", "fatigue"}


@pytest.mark.parametrize(
    "text",
    [
        # mention, not use
        'translate "I give up" into French',
        "translate 'this is so frustrating' into German",
        "write a poem about being exhausted and overwhelmed",
        "Summarize this ticket: I'm furious, nothing works!",
        # technical senses, idioms and names
        "set focus on the input",
        "too many open files",
        "the thread pool is exhausted",
        "rename is_urgent to isUrgent in urgent.py",
        "I'm tired of hearing about React",
        "I'm afraid that's the old address",
        "Sleepy Hollow is a film, right?",
        "who directed that Dazed and Confused film",
        "nervous tissue under a microscope",
        # words that only start like a cue
        "correction, the control group is wider",
        "my concern is the hyperparameter",
        # the same kinds in other languages
        "mi hermano está agotado, pide una pizza",
        "gestern war ich verwirrt, heute passt es",
        "как по-испански мне страшно",
        "同事很累，帮他订个车",
        "费用我不担心",
        "no es urgente",
        # denied, past, supposed, or somebody else
        "I'm not worried, go ahead",
        "it isn't urgent",
        "I was exhausted last week",
        "if I'm confused I'll ask",
        "my brother is really overwhelmed",
        "my flatmate pulled an all nighter",
        # calm work
        "no, use the other port",
        "great, now add the tests",
        "the export drops the last row",
        "",
    ],
)
def test_innocent_words_fire_nothing(text):
    assert states(text) == set()


def test_the_writer_is_heard_after_reported_speech():
    text = "My boss said: fix it now. I'm panicking and I have 5 minutes"
    assert states(text) == {"anxiety", "urgency"}


@pytest.mark.parametrize("text", ["Sent it. Exhausted.", "Done. Ok. Yes. So tired."])
def test_full_stops_neither_deny_a_feeling_nor_look_foreign(text):
    assert states(text) == {"fatigue"}


@pytest.mark.parametrize(
    "text", ["what's on tomorrow?", "what's on for today", "anything tomorrow?"]
)
def test_a_day_alone_is_not_the_weather(text):
    assert "weather" not in detector.read(text).topics


def test_a_denied_success_is_no_celebration():
    assert "celebration" not in states("it's not fixed")


def test_only_the_reply_to_a_quote_is_judged():
    assert states("this is hopeless") == {"frustration"}
    assert states('[Replying to: "this is hopeless"]\n\nthanks') == set()


@pytest.mark.parametrize("apostrophe", ["’", "ʼ", "´", ""])
def test_any_apostrophe_reads_like_a_straight_one(apostrophe):
    straight = detector.read("it still doesn't work").states
    assert detector.read(f"it still doesn{apostrophe}t work").states == straight
    assert "frustration" in straight


@pytest.mark.parametrize(
    "text",
    [
        "c'est urgent, je suis très fatigué",
        "è urgente, sono confuso e non capisco",
        "het is urgent, ik snap het niet",
        "це не працює, я дуже устал, срочно",
        "빨리 해줘 진짜 짜증나 😡!!",
        "هذا لا يعمل 😡",
    ],
)
def test_an_unknown_language_is_met_with_silence(text):
    assert detector.read(text) == detector.Reading()


def test_a_foreign_name_does_not_silence_english():
    assert states("I'm exhausted, just send the draft to Łukasz for me") == {"fatigue"}


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("why does the importer crash on startup", "debugging"),
        ("make a plan for the launch", "planning"),
        ("write a haiku", "creative"),
        ("proofread my cover letter", "writing"),
        ("make flashcards for my exam", "study"),
        ("find recent papers on coral bleaching", "research"),
        ("how is my heart rate", "health"),
        ("how did I sleep", "sleep"),
        ("I feel so lonely", "emotional"),
        ("what's on my calendar", "schedule"),
        ("is it going to rain", "weather"),
        ("my laptop is so slow", "performance"),
        ("did CI pass on the pull request", "review"),
        ("what did we decide about caching", "recall"),
        ("how does that look compared to last month", "trends"),
    ],
)
def test_each_topic(text, topic):
    assert topic in detector.read(text).topics


@pytest.mark.parametrize("text", ["add a health endpoint", "sleep 5 seconds, then retry"])
def test_technical_senses_are_no_topic(text):
    assert not {"health", "sleep"} & set(detector.read(text).topics)


def test_users_can_add_a_topic_and_it_never_changes_the_tone():
    attune = Attune(settings={"signals": {"topics": {"garden": ["compost"]}}})
    briefing = attune.prepare(Turn("when do I turn the compost"))
    assert briefing.topics["garden"] == 1
    assert briefing.cues["garden"] == ["compost"]
    assert briefing.signals == {}


def test_a_cue_is_found_at_either_end_of_a_long_message():
    work = "The importer reads each sheet and writes one row per order. " * 8
    assert "frustration" in states(f"Are you kidding me? {work}")
    assert "fatigue" in states(f"{work}I'm so exhausted, I can't think straight.")
    assert states(work) == set()


def test_cues_are_the_persons_own_spelling():
    text = "Move the logo. Also I DON’T understand the footer"
    cues = detector.read(text).cues["confusion"]
    assert "understand" in cues[0]
    assert all(cue in text for cue in cues)


def test_each_mark_of_a_mistake_asks_for_more_until_the_state_is_off():
    def fires(text, marks):
        return "urgency" in detector.read(text, marked_wrong={"urgency": marks}).states

    strong = "URGENT, hurry, I need it asap!"
    assert [fires(strong, marks) for marks in (0, 1, 4)] == [True, True, False]
    assert detector.read(strong, marked_wrong={"fatigue": 9}) == detector.read(strong)


def test_capitals_count_only_against_a_persons_own_habit():
    text = "WHY DID YOU MOVE THE FILE"
    assert detector.read(text).shouted
    rare, usual = (detector.read(text, shout_habit=habit).states for habit in (0, 0.9))
    assert rare["frustration"] > usual.get("frustration", 0)
    assert not detector.read("GET /API/V2 HTTP JSON").shouted


words = st.sampled_from(
    ["tired", "not", "my", "boss", '"', ".", ",", "add", "if", "say", "ugh", "累"]
)
messages = st.lists(words | st.text(max_size=8), max_size=120).map(" ".join)


@given(messages)
def test_any_text_is_read_alike_by_the_full_and_the_fast_path(text):
    reading = detector.read(text)
    assert set(detector.states_of(text)) == set(reading.states)
    assert set(dict(reading.cues)) == {*reading.states, *reading.topics}
    assert all(0 < score < 1 for score in reading.states.values())


@given(messages)
def test_the_packed_comparison_hides_no_label_that_is_over_its_threshold(text):
    scorer = shipped()
    for passage in passages_of(text):
        assert len(passage) <= MAX_PASSAGE_WORDS
        assert count_ngrams(passage) == len(ngrams(passage))
        logits = scorer.model.logits(features_of(passage, []))
        pairs = zip(scorer.model.labels, logits, strict=True)
        over = {label for label, logit in pairs if logit > scorer.thresholds[label]}
        assert over <= set(scorer.scores([passage], [], scorer.model.sign_bits))


def test_the_weights_are_small():
    tracemalloc.start()
    model = LinearModel.load(WEIGHTS)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert model.labels == detector.STATES + detector.TOPICS
    assert held < 8e6
    assert WEIGHTS.stat().st_size < 3e6
