import pytest

from hermes_attune.markers.answers import UnusableAnswer, read_terms


@pytest.mark.parametrize(
    "answer",
    [
        "reverse proxy",
        '"reverse proxy".',
        "**reverse proxy**",
        "```\nreverse proxy\n```",
        "<think>Is it NONE? A | B?</think>\nreverse proxy",
        "could be a tunnel</think>reverse proxy",
        "Sure! The term you're looking for is a reverse proxy.",
        "You're probably thinking of **reverse proxy**, which forwards requests.",
        "A server that passes requests on to another is called a reverse proxy.",
        "reverse proxy — it forwards requests",
        "reverse proxy (a server that forwards requests to others)",
        "reverse proxy\n\nIt forwards requests.",
        "Let me think.\nIt forwards things.\nFinal answer: reverse proxy",
        "Okay, the user wants a name.\nnginx forwards.\nreverse proxy",
        "Here is the term:\n- reverse proxy",
        '{"term": "reverse proxy"}',
        "reverse proxy | reverse proxy",
        "reverse proxy | NONE",
    ],
)
def test_reasoning_and_chatter_are_stripped(answer):
    assert read_terms(answer) == ["reverse proxy"]


@pytest.mark.parametrize(
    "term",
    [
        "C++",
        ".NET",
        "__init__",
        "*args",
        "?.",
        "||",
        "J. R. R. Tolkien",
        "St. Louis",
        "fight or flight",
        "Content Security Policy (CSP)",
        "The Name of the Rose",
        "nonetheless",
        "NoneType",
        "node@20",
        "反向代理",
    ],
)
def test_a_term_is_kept_whole(term):
    assert read_terms(term) == [term]


@pytest.mark.parametrize(
    "answer",
    [
        "Vim | Emacs",
        "Vim|Emacs",
        "1. Vim\n2. Emacs",
        "**Vim** OR **Emacs**",
        'It is "Vim" or "Emacs".',
    ],
)
def test_two_readings(answer):
    assert read_terms(answer) == ["Vim", "Emacs"]


@pytest.mark.parametrize(
    "answer", ["NONE", "None.", "**NONE**", "NONE - too vague", "I'm sorry, I can't tell."]
)
def test_none(answer):
    assert read_terms(answer) == []


@pytest.mark.parametrize("answer", ["", "<think>perhaps a proxy", "word " * 40, "\u200b"])
def test_an_answer_without_a_term_is_an_error(answer):
    with pytest.raises(UnusableAnswer):
        read_terms(answer)
