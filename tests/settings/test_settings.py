import codecs
import time

import pytest

from hermes_attune import Attune, Turn
from hermes_attune.settings import parse_settings
from hermes_attune.settings.file import SettingsFile
from hermes_attune.settings.patterns import first_match

CONFIG = """\
# my notes
plugins:
  entries:
    attune:
      settings:
        budget_chars: 900
        signals: {custom: {café: {patterns: [naïve], nudge: Be plain.}}}
"""


def custom(pattern):
    return parse_settings({"signals": {"custom": {"mine": {"patterns": [pattern], "nudge": "x"}}}})


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ({"budget_chars": "lots"}, "budget_chars = 'lots': use a whole number from 0 to 9000"),
        ({"budget_chars": float("nan")}, "budget_chars = nan: use a whole number"),
        ({"routing": {"mode": "fast"}}, "routing.mode = 'fast': use one of: off, observe"),
        ({"budgt_chars": 5}, "budgt_chars = 5: no such setting; did you mean budget_chars?"),
        ({"owners": [123]}, 'owners.0 = 123: use "platform:id"'),
        ({"signals": {"disabled": ["fatige"]}}, "did you mean fatigue?"),
        ({"proactive": {"quiet_hours": 1320}}, "proactive.quiet_hours = 1320: use 24-hour"),
        ({"signals": {"custom": {"a": {"nudge": "x"}}}}, "give it both `patterns` and a `nudge`"),
    ],
)
def test_a_wrong_setting_is_named_with_its_fix_and_the_rest_apply(raw, message):
    settings = parse_settings({**raw, "retention_days": 7})
    (problem,) = settings.problems
    assert message in str(problem)
    assert settings.retention_days == 7


@pytest.mark.parametrize(
    "owners",
    ['["telegram:1", "slack:U2"]', "telegram:1, Slack:U2", {"1": "slack:U2", "0": "telegram:1"}],
)
def test_lists_read_as_hermes_config_set_stores_them(owners):
    assert parse_settings({"owners": owners}).owners == ("telegram:1", "slack:U2")


def test_yaml_off_and_letter_case_are_understood():
    settings = parse_settings({"Routing": {"Mode": False}, "signals": "OFF", "Budget-Chars": "500"})
    assert not settings.problems
    assert (settings.routing.mode, settings.signals.enabled) == ("off", False)
    assert settings.budget_chars == 500


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + CONFIG.encode(),
        CONFIG.encode("utf-16"),
        CONFIG.encode("utf-16-le"),
        CONFIG.replace("\n", "\r\n").encode(),
        ("\n\n" + CONFIG.replace("\n", "\n\n")).encode(),
    ],
    ids=["bom", "utf-16", "utf-16 without bom", "crlf", "empty rows"],
)
def test_config_reads_however_it_was_saved(home, data):
    (home / "config.yaml").write_bytes(data)
    settings = SettingsFile(home / "config.yaml").current()
    assert (settings.budget_chars, settings.problems) == (900, ())
    assert list(settings.signals.custom) == ["café"]


def test_edits_apply_without_a_restart_and_a_half_saved_file_keeps_the_last_good(home, configure):
    file = SettingsFile(home / "config.yaml")
    assert file.current().budget_chars == 2000
    configure(budget_chars=700)
    assert file.current().budget_chars == 700
    (home / "config.yaml").write_text("api_key: sk-secret\nplugins: [\n")
    assert file.current().budget_chars == 700
    (problem,) = file.current().problems
    assert "not valid YAML at line" in str(problem)
    assert "sk-secret" not in str(problem)


@pytest.mark.parametrize(
    "pattern",
    [
        r"(a+)+$",
        r"(\w+\s?)+$",
        r"(a|aa)+b",
        r"(.*a){12}x",
        r"a.*b.*c.*d.*e",
        r"(\d*)*x",
        "(a?){25}b",
        r"\w+\s*\w+\s*\w+$",
        r"[\w ]+[\w ]+[\w ]+$",
        r"(?:ab|abab)+c",
    ],
)
def test_a_catastrophic_pattern_is_refused_by_name(pattern):
    (problem,) = custom(pattern).problems
    assert problem.key == "signals.custom.mine.patterns.0"
    assert "catastrophically" in problem.fix


@pytest.mark.parametrize(("pattern", "fix"), [("(", "not a regular"), ("x*", "matches empty")])
def test_a_bad_pattern_is_refused_with_its_cause(pattern, fix):
    assert fix in custom(pattern).problems[0].fix


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"\bon[- ]call\b", "I'm ON CALL"),
        (r"sev ?[12]\b", "a sev1"),
        (r"prod.*down", "prod is down"),
        (r"(?:\w+ ){1,3}outage", "a big outage"),
        ("can't talk", "can’t talk"),
        ("can’t talk", "can't talk"),
        (r"(?:(?:so|super|very) )+tired", "so super tired"),
        (r"(?:ha|ho|lol)+!", "hahalol!"),
        (r"\bdeploy\w*\b.*\bfailed\s+again", "deploying it failed again"),
        (r"deploy.*failed\s+again", "deploying it failed again"),
        ("ship it", "x" * 395 + " ship it " + "y" * 500),
        ("^prod.*", "prod " + "y" * 900),
        ("值班", "我在值班"),
        ("needle", "hay " * 300 + "needle"),
    ],
)
def test_ordinary_patterns_are_accepted_and_match(pattern, text):
    settings = custom(pattern)
    assert not settings.problems
    assert first_match(settings.signals.custom["mine"].patterns, text)


@pytest.mark.parametrize("pattern", [r"^stop\b", r"\bbus$", r"\bbu\b"])
def test_a_long_message_has_no_false_starts_or_ends(pattern):
    patterns = custom(pattern).signals.custom["mine"].patterns
    for padding in range(280, 410):
        assert first_match(patterns, "x" * padding + " bus stop " + "y" * 500) is None


def test_a_setting_outside_the_settings_block_is_named(home):
    (home / "config.yaml").write_text("plugins: {entries: {attune: {budget_chars: 5, llm: {}}}}")
    (problem,) = SettingsFile(home / "config.yaml").current().problems
    assert str(problem) == "budget_chars: move it under plugins.entries.attune.settings"


def test_the_library_refuses_wrong_settings_and_the_plugin_runs_on(home, configure):
    with pytest.raises(ValueError, match="budget_chars"):
        Attune(settings={"budget_chars": -1})
    configure(budget_chars=-1)
    briefing = Attune(home=home).prepare(Turn("hello", now=time.time()))
    assert "Local time" in briefing.note
    assert "setting budget_chars" in briefing.dropped


def test_the_library_follows_the_time_zone_of_its_home(home):
    (home / "config.yaml").write_text("timezone: Asia/Shanghai\n")
    assert "08:00" in Attune(home=home).prepare(Turn("hello", now=86_400 * 20_000)).note
