"""Finding the installed skill that fits. The skills here are model-written."""

import json

import pytest

from hermes_attune.core.errors import SourceError
from hermes_attune.engine.trial import try_source
from hermes_attune.skills.catalog import read_catalog
from hermes_attune.skills.matching import Matcher
from rig.conversing import GUEST, OWNER

SKILLS = {
    "systematic-debugging": "Find the root cause of a bug before changing anything.",
    "node-inspector": "Debug Node.js programs with breakpoints over the inspector protocol.",
    "exam-prep": "Study plans, flashcards and revision for an exam.",
    "paper-writing": "Write a machine learning paper for a conference.",
    "github-review": "Review a GitHub pull request and leave comments.",
    "spotify": "Play music and manage playlists.",
    "talewind-stories": "Order printed, illustrated stories.",
    "rubber-duck": "Brainstorm ideas and alternatives for any problem.",
}
LONG = " ".join(f"module{number}" for number in range(40))


def install(folder, name, description="", body="Reproduce it first.", front="", encoding="utf-8"):
    path = folder / "general" / name / "SKILL.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    text = f"---\nname: {name}\ndescription: {description or SKILLS[name]}\n{front}---\n\n{body}\n"
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    return path.parent


@pytest.fixture
def skills(home):
    for name in SKILLS:
        install(home / "skills", name)
    return home / "skills"


@pytest.mark.parametrize(
    ("words", "labels", "expected"),
    [
        ("the test fails again", ["debugging"], "systematic-debugging"),
        ("又报错了", ["debugging", "frustration"], "systematic-debugging"),
        ("my node server crashes, set breakpoints", ["debugging"], "node-inspector"),
        ("so stressed about my exam", ["study", "anxiety"], "exam-prep"),
        ("help with the intro of my paper", ["writing"], "paper-writing"),
        ("what could we do here", ["exploration"], "rubber-duck"),
        ("write a note to my landlord", ["writing"], None),
        ("the spotify outage is all over the news, hurry", ["urgency"], None),
        ("are you kidding me", ["frustration"], None),
        (f"fix {LONG}, then play the music and manage playlists in spotify", ["urgency"], None),
        ("a story for my niece", ["creative"], None),
        ("quick, add this music to my playlist", ["urgency"], "spotify"),
        ("write a poem about boats", ["writing", "creative"], None),
        ("will it rain", ["weather"], None),
    ],
)
def test_a_skill_is_matched_by_description_and_never_weakly(home, skills, words, labels, expected):
    best = Matcher(read_catalog(home).skills).best(words, labels, ())
    assert (best and best.name) == expected


def test_a_short_skill_is_loaded_once_a_conversation(converse, skills):
    install(skills, "systematic-debugging", body="1. Reproduce.\n\n2. Print `rows[0]`.")
    chat = converse(skills=True)
    assert chat.say() == ""
    assert 'debugging":\n1. Reproduce.\n2. Print `rows⟦0⟧`.\n' in chat.say("#debugging")
    assert chat.say("#debugging") == ""
    chat.start_over()
    assert "Reproduce" in chat.say("#debugging")


@pytest.mark.parametrize(
    "written",
    [
        {"body": "Step. " * 400},
        {"body": "Step: run ${HERMES_SKILL_DIR}/go.sh"},
        {"body": "Step: !`date`"},
        {"body": "Step.", "front": "required_environment_variables: [KEY]\n"},
    ],
)
def test_a_skill_that_is_long_or_needs_hermes_to_load_it_is_only_named(converse, skills, written):
    install(skills, "systematic-debugging", **written)
    note = converse(skills=True).say("#debugging")
    assert '"systematic-debugging" may fit' in note
    assert "Step" not in note


def test_a_skill_that_is_already_in_the_conversation_is_left_alone(converse, skills):
    call = {"function": {"name": "skill_view", "arguments": '{"name": "systematic-debugging"}'}}
    invoked = '[IMPORTANT: The user has invoked the "systematic-debugging" skill, indicating'
    chat = converse(skills=True)
    for message in (
        {"role": "assistant", "tool_calls": [call]},
        {"role": "user", "content": invoked},
    ):
        chat.history = [message]
        assert chat.say("#debugging") == ""


def test_the_mapping_wins_and_a_wrong_one_is_found_by_trying(converse, skills):
    chat = converse(skills={"mapping": {"debugging": "spotify", "study": "exam-perp"}})
    assert '"spotify"' in chat.say("#debugging")
    with pytest.raises(SourceError, match=r"mapping\.study names exam-perp.*mean exam-prep"):
        try_source(chat.profile, "skills")


def test_the_catalog_is_the_one_that_hermes_lists(home, skills, tmp_path):
    install(tmp_path / "team", "deploy", "Use when: shipping", encoding="utf-8-sig")
    install(skills, "elsewhere", "For another system", front="platforms: [plan9]\n")
    install(skills / ".archive", "retired", "Archived")
    install(skills / "general" / "spotify" / "references", "nested", "A supporting file")
    (skills / "general" / "loop").symlink_to(skills)
    config = {"disabled": ["exam-prep"], "external_dirs": [str(tmp_path / "team")]}
    (home / "config.yaml").write_text(json.dumps({"skills": config}))
    found = {skill.name: skill.description for skill in read_catalog(home).skills}
    assert set(found) == {*SKILLS, "deploy"} - {"exam-prep"}
    assert found["deploy"] == "Use when: shipping"


def test_guests_and_platforms_where_it_is_disabled_get_no_skill(converse, home, skills):
    assert converse(skills=True).say("#debugging", **GUEST) == ""
    assert "may fit" in converse(skills={"private": False}).say("#debugging", **GUEST)
    config = {"platform_disabled": {"telegram": ["systematic-debugging"]}}
    (home / "config.yaml").write_text(json.dumps({"skills": config}))
    assert converse(skills=True).say("#debugging", **OWNER) == ""
