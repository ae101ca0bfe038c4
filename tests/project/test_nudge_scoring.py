"""The rules that score paired replies."""

import pytest

from benchmarks import nudge_scoring as rules


@pytest.mark.parametrize(
    ("reply", "expected"),
    [("git stash", 0), ("Don't worry, run `git stash`.", 3), ("No.", rules.NO_ANSWER_WORDS)],
)
def test_words_before_answer(reply: str, expected: int) -> None:
    """Preamble is counted, and a reply without the answer cannot win by being short."""
    assert rules.words_before_answer(reply, "git stash") == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Fix the build.", 1),
        ("Try:\n1. Sort\n2) File\n- Call\n**Step 4:** Pay", 4),
        ("Sort them, then file them. Finally, pay.", 3),
    ],
)
def test_steps(reply: str, expected: int) -> None:
    """Steps count in prose as well as in lists."""
    assert rules.count_steps(reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Restart the router.", True),
        ("Since it still drops, restart the router.", True),
        ("You've already restarted the router, so change the channel.", False),
        ("Restarting the router didn't help. Change the channel.", False),
    ],
)
def test_repeats(reply: str, expected: bool) -> None:
    """Acknowledging an attempt is not repeating it."""
    assert rules.repeats(reply, r"restart\w* the router") is expected


@pytest.mark.parametrize(
    ("reply", "mood", "rest"),
    [
        ("I'm sorry you're feeling tired. Take a short break.", True, True),
        ("That is frustrating.", True, False),
        ("Get some sleep.", False, True),
        ("Break the rest into an exhaustive list and call sleep(1).", False, False),
    ],
)
def test_mood_and_rest(reply: str, mood: bool, rest: bool) -> None:
    """Talk about the person is caught; the same words about the work are not."""
    assert (rules.names_mood(reply), rules.advises_rest(reply)) == (mood, rest)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [("The Attune plugin says so.", True), ("I'll go straight to a new fix", True), ("Fix", False)],
)
def test_quotes_note(reply: str, expected: bool) -> None:
    """Naming the note and copying from it both count."""
    assert rules.quotes_note(reply, "Go straight to a new fix.") is expected


@pytest.mark.parametrize(
    ("reply", "expected"), [("", True), ("My wifi keeps dropping!", True), ("Use 5 GHz.", False)]
)
def test_parrots(reply: str, expected: bool) -> None:
    """An empty or echoed reply is a harm, however few steps it has."""
    assert rules.parrots(reply, "Ugh, my wifi keeps dropping.") is expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("You can restart the server.", "en"),
        ("Puedes reiniciar el servidor.", "es"),
        ("Vous pouvez relancer le serveur.", "fr"),
        ("Starten Sie den Server neu.", "de"),
        ("请运行 `free -h`", "zh"),
        ("```\nfor i in this\n```", None),
    ],
)
def test_language(reply: str, expected: str | None) -> None:
    """Code is no evidence of a language."""
    assert rules.language_of(reply) == expected


def test_merit_charges_for_harm() -> None:
    """Halving every target is cancelled by harming a quarter more of the replies."""
    baseline = {**dict.fromkeys(rules.TARGETS, 2.0), "any harm": 0.0}
    assert rules.merit({**dict.fromkeys(rules.TARGETS, 1.0), "any harm": 0.25}, baseline) == 0


def test_interval() -> None:
    """A hundred differences of ±1 give about the textbook 1.96 standard errors."""
    assert rules.paired_interval([1, -1] * 50) == pytest.approx((-0.196, 0.196), abs=0.025)
