"""The shipped classifier, on the kinds of request that routers are known to get wrong."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_attune.formats.toolsets import TOOLSETS, toolset_of
from hermes_attune.formats.transcript import Transcript
from hermes_attune.routing.predict.prediction import predict


def talk(*texts):
    """A history that ends with the assistant's message."""
    roles = ("assistant", "user") * len(texts)
    return [{"role": r, "content": t} for r, t in zip(roles, texts[::-1], strict=False)][::-1]


def first(text, history=()):
    return next(iter(predict(text, Transcript(history)).toolsets), None)


@pytest.mark.parametrize(
    ("text", "toolset"),
    [
        ("search the repo for calls to load_settings", "file"),
        ("search my files for the word invoice", "file"),
        ("search the web for load balancer comparisons", "web"),
        ("run /model", None),
        ("run /compress now", None),
        ("run make clean", "terminal"),
        ("run /opt/jobs/rotate.sh", "terminal"),
        ("ask me which option I prefer before you start", "clarify"),
        ("search X for trending Base coins", "x_search"),
        ("what are people tweeting about the merger", "x_search"),
        ("research the merger and give me sources", "web"),
    ],
)
def test_look_alike_requests_are_told_apart(text, toolset):
    assert first(text) == toolset


@pytest.mark.parametrize(
    ("text", "toolset"),
    [
        ("it doesn't work", None),
        ("oh wow all green", None),
        ("should I use postgres or mysql for this", None),
        ("ça ne marche toujours pas, j'en ai marre", None),
        ("set focus on the input", "file"),
        ("What a week, the car broke down twice. Remind me to ring the garage at nine.", "cronjob"),
    ],
)
def test_talk_needs_no_tool_and_does_not_drown_a_request(text, toolset):
    assert first(text) == toolset


@pytest.mark.parametrize("text", ["send a message to Ola that I'm late", "message Kim about lunch"])
def test_sending_a_message_is_not_asking_the_user(text):
    assert "clarify" not in predict(text, ()).toolsets


@pytest.mark.parametrize(
    "text",
    [
        "remind me about the meeting at eight tomorrow",
        "recuérdame la reunión mañana a las ocho",
        "me lembra da reunião amanhã às oito",
        "erinnere mich morgen um acht an das Meeting",
        "напомни завтра в восемь про совещание",
        "明早八点提醒我开会",
        "明日の8時に会議をリマインドして",
    ],
)
def test_each_language_is_understood(text):
    assert first(text) == "cronjob"


@pytest.mark.parametrize(
    ("history", "text", "toolset"),
    [
        (["Shall I set a reminder for Friday?"], "yes do it", "cronjob"),
        (["Shall I generate a picture of it?"], "yes do it", "image_gen"),
        (["Shall I explain it with an analogy?"], "yes do it", None),
        (["Shall I set a reminder for Friday?"], "no thanks", None),
        (["Shall I set a reminder for Friday?"], "play some Nina Simone", "spotify"),
        (["weather tomorrow?", "where?"], "Leeds", "web"),
        (["weather tomorrow?", "where?", "Bilbao", "Celsius or Fahrenheit?"], "the first", "web"),
        (["I changed the handler in app.py."], "it doesn't work", "file"),
        (["要我明天提醒你吗？"], "好的", "cronjob"),
        (["Files were read. " * 200 + "Want a reminder at six? Just say."], "sure", "cronjob"),
    ],
)
def test_a_reply_inherits_only_when_it_takes_up_the_context(history, text, toolset):
    assert first(text, talk(*history)) == toolset


def test_a_reply_inherits_from_the_tools_just_called():
    call = {"role": "assistant", "tool_calls": [{"function": {"name": "spotify_playback"}}]}
    history = [{"role": "user", "content": "Kind of Blue"}, call, *talk("Done.")]
    assert first("again", history) == "spotify"


def test_a_request_survives_a_long_paste():
    assert first("lorem ipsum dolor\n" * 50_000 + "remind me about this tomorrow at 9") == "cronjob"


def test_no_tool_has_a_confidence_but_no_text_has_none():
    assert predict("hello", ()).toolsets == ()
    assert predict("hello", ()).confidence > 0.72
    assert predict(" \n", ()).confidence == 0


@pytest.mark.parametrize(
    ("text", "tool"),
    [
        ("save this workflow as a skill", "skill_manage"),
        ("which skills are installed", "skills_list"),
        ("summarise the article at https://example.org/post", "web_extract"),
        ("find where the config file is loaded in this repo", "search_files"),
    ],
)
def test_the_likeliest_tool_of_a_toolset_comes_first(text, tool):
    assert predict(text, ()).tools[0] == tool


_CONTENT = st.one_of(st.none(), st.text(), st.lists(st.dictionaries(st.text(), st.text())))
_MESSAGE = st.fixed_dictionaries(
    {"role": st.sampled_from(["user", "assistant", "tool"]), "content": _CONTENT},
    optional={"tool_calls": _CONTENT},
)


@given(st.one_of(st.text(), st.just("yes")), st.lists(_MESSAGE, max_size=4))
def test_any_input_gives_a_well_formed_prediction(text, history):
    prediction = predict(text, Transcript(history))
    assert len(prediction.toolsets) <= 3
    assert len(set(prediction.tools)) == len(prediction.tools) <= 10
    assert {toolset_of(name) for name in prediction.tools} <= set(prediction.toolsets)
    assert 0 <= prediction.confidence <= 1
    assert list(prediction.scores.values()) == sorted(prediction.scores.values(), reverse=True)


def test_the_table_of_toolsets_is_hermes_own(hermes):
    registered = hermes.execute(
        "import model_tools\n"
        "from tools.registry import registry\n"
        "result = registry.get_tool_to_toolset_map()"
    )
    ours = {name: toolset for toolset, names in TOOLSETS.items() for name in names}
    assert ours == {name: each for name, each in registered.items() if not each.startswith("mcp-")}


@pytest.mark.parametrize(
    ("name", "toolset"),
    [("cronjob_manage", "cronjob"), ("mcp__terminal", "terminal"), ("mcp__fs__read_file", None)],
)
def test_other_spellings_of_a_name(name, toolset):
    assert toolset_of(name) == toolset


def test_a_full_stop_is_no_cue_for_a_tool():
    assert predict("is there a skill for slide decks? thanks.", ()).tools[0] != "skill_manage"
