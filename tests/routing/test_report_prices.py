"""Money in `report`, from the installed Hermes' own price table."""

import json
from contextlib import closing

import pytest
from agent.usage_pricing import CanonicalUsage, estimate_usage_cost, get_pricing_entry
from hermes_state import SessionDB

from hermes_attune.core.speaker import LOCAL_SPEAKER
from hermes_attune.routing.cost import records
from hermes_attune.routing.cost.records import Called, Origin, Sent
from hermes_attune.routing.fold import toolbox
from hermes_attune.services.profile import Profile

pytestmark = pytest.mark.both_hermes

CLAUDE, DEEPSEEK = ("claude-sonnet-4-6", "anthropic"), ("deepseek-v4-flash", "deepseek")
UNKNOWN = ("home-made", "custom")
COUNTS = {"input_tokens": 1_000, "cache_read_tokens": 900_000, "output_tokens": 2_000}
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": name,
            "description": "Does it. " + "More. " * size,
            "parameters": {"type": "object", "properties": {}},
        },
    }
    for name, size in (("terminal", 900), ("cronjob", 1_500), ("todo", 1))
]


def converse(home, session, route, pause_s=0, **counts):
    """Hermes' own record of a conversation of six turns."""
    with closing(SessionDB(home / "state.db")) as history:
        history.create_session(session, "cli", model=route[0])
        history.update_token_counts(
            session, model=route[0], billing_provider=route[1], **COUNTS, **counts
        )
        for turn in range(6):
            for role, text in (("user", "hello"), ("assistant", "Hello.")):
                history.append_message(session, role, text, timestamp=1e9 + turn * pause_s)


def record(home, session, *rows):
    with closing(Profile.at(home).store) as store:
        toolbox.remember(store, toolbox.Toolbox.of(TOOLS), "cli", 30)
        for row in rows:
            records.record(store, Origin(session, "turn", LOCAL_SPEAKER), row)


def fold(home, route):
    """One request that read a list from the cache, 100,000 tokens shorter than it was."""
    converse(home, route[0], route)
    counts = {"fresh_tokens": 1_000, "read_tokens": 900_000, "output_tokens": 2_000}
    record(home, route[0], Sent(model=route[0], list_chars=500_000, saved_chars=400_000, **counts))


@pytest.fixture
def report(command):
    return lambda *options: json.loads(command("report", "--json", *options)[1])


@pytest.mark.parametrize("route", [CLAUDE, DEEPSEEK])
def test_money_is_hermes_own_for_the_model_that_was_used(home, report, route):
    fold(home, route)
    theirs = estimate_usage_cost(route[0], CanonicalUsage(**COUNTS), provider=route[1])
    cached = float(get_pricing_entry(*route).cache_read_cost_per_million)
    found = report()
    assert found["usage"]["cost_usd"] == pytest.approx(float(theirs.amount_usd), abs=1e-6)
    assert found["estimated_saving"]["net_usd"] == pytest.approx(cached / 10, abs=1e-6)
    assert report("--cached-price", 0.5)["estimated_saving"]["net_tokens"] == 50_000


def test_an_unknown_price_is_named_and_left_out(home, report, command):
    fold(home, UNKNOWN)
    assert report()["estimated_saving"]["net_usd"] is None
    assert "price of home-made is unknown" in command("report")[1]
    fold(home, CLAUDE)
    assert report()["estimated_saving"]["net_usd"] == pytest.approx(0.03)
    assert report()["unpriced_models"] == ["home-made"]


def test_a_subscription_saves_tokens_and_no_money(home, report):
    fold(home, ("gpt-5.5", "openai-codex"))
    saving = report()["estimated_saving"]
    assert (saving["net_usd"], saving["net_tokens"]) == (0, 10_000)


@pytest.mark.parametrize(
    ("route", "lifetime", "weight"),
    [(CLAUDE, "5m", 6 * 1.25), (CLAUDE, "1h", 2 + 5 * 0.1), (DEEPSEEK, "5m", None)],
)
def test_the_replay_follows_each_caches_price_and_lifetime(home, report, route, lifetime, weight):
    (home / "config.yaml").write_text(f"prompt_caching: {{cache_ttl: {lifetime}}}")
    converse(home, "a", route, pause_s=1_200, cache_write_tokens=int(route is CLAUDE))
    record(home, "a")
    entry = get_pricing_entry(*route)
    share = float(entry.cache_read_cost_per_million / entry.input_cost_per_million)
    saved = toolbox.Toolbox.of(TOOLS).folds["cronjob"].saved_chars / 4
    outcome = report()["estimated_replay"]["outcomes"][1]
    assert outcome["net_tokens"] == pytest.approx(saved * (weight or 1 + 5 * share), abs=1)


def test_misses_are_one_table_of_tools_that_can_fold(home, report, command):
    converse(home, "a", CLAUDE)
    names = ("terminal", "cronjob", "todo")
    record(home, "a", *(Called(name, name, judged=True) for name in names))
    assert [each["toolset"] for each in report()["misses"]] == ["cronjob"]
    assert command("report")[1].lower().count("misses") == 1


def test_what_is_already_set_is_not_recommended(home, command, configure):
    for session in "abcde":
        converse(home, session, CLAUDE)
    record(home, "a")
    assert "Recommended: mode narrow" in command("report")[1]
    configure(routing={"mode": "narrow", "fallback": "fold"})
    text = command("report")[1]
    assert "Recommended" not in text and "No change" in text and "begin under narrow" in text
