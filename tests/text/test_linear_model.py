"""The pure-Python scorer against the arithmetic that it stands for."""

import pytest

from hermes_attune.text.linear import MAX_WEIGHT, LinearModel, ngrams, pack
from hermes_attune.text.tokens import words_of


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It DOESN'T work!!", ["it", "doesnt", "work", "!!"]),
        ("It doesn’t work…", ["it", "doesnt", "work", "..", "."]),
        ("in 15 min\nok", ["in", "00", "min", ".", "ok"]),
        ("Não sei, größer", ["nao", "sei", ",", "grosser"]),
        ("還是ＡＰＩ？🎉", ["还", "是", "api", "?", "🎉"]),
        ("", []),
    ],
)
def test_spellings_of_the_same_words_are_read_alike(text, words):
    assert words_of(text) == words


def test_ascii_is_cut_the_same_way_beside_other_scripts():
    text = "".join(f"a{chr(code)}B " for code in range(128))
    assert words_of(text + "я") == [*words_of(text), "я"]


def test_long_inputs_do_not_overflow_into_the_next_label():
    weights = {"x": pack([MAX_WEIGHT, -MAX_WEIGHT, 0])}
    model = LinearModel("abc", weights, [0, 0, 1], [1, 1, 1], 0, {})
    assert model.logits(["x"] * 1000) == [127_000, -127_000, 1]
    assert model.logits([]) == [0, 0, 1]


def test_a_saved_model_scores_like_its_matrix(tmp_path):
    np = pytest.importorskip("numpy")
    pytest.importorskip("sklearn")
    from training.linear import matrix, quantise, save, vocabulary_of

    bags = [ngrams(words_of(text)) for text in ("still still broken", "明天下雨吗", "all fine")]
    vocabulary = vocabulary_of(bags)
    weights = np.random.default_rng(0).normal(size=(len(vocabulary), 2))
    save(quantise("ab", vocabulary, weights, [1, -1], damping=0.5), tmp_path / "m.gz")

    model = LinearModel.load(tmp_path / "m.gz")
    expected = matrix(bags, vocabulary, damping=0.5) @ weights + [1, -1]
    assert np.allclose([model.logits(bag) for bag in bags], expected, atol=0.05)
