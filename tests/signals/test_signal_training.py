"""The training data's shape, and the trainer on a small part of it."""

from collections import Counter

import pytest

from training.signals import lexicon
from training.signals.corpus import LABELS, LANGUAGES, written_rows


def test_every_lexicon_line_is_well_formed():
    for path in lexicon.FOLDER.glob("*.txt"):
        for name, phrase in lexicon.phrases(path):
            assert name.startswith("~") or name.rstrip("?") in LABELS, (path.name, name)
            assert phrase and not set("(|)") & set(phrase), (path.name, phrase)


def test_a_wildcard_takes_a_stem_only_when_no_other_word_shares_it():
    alone = lexicon.classes(Counter(contradicted=5))["confusion"]
    shared = lexicon.classes(Counter(contradicted=5, control=5))["confusion"]
    assert "contr" in alone
    assert "contr" not in shared
    assert "contradicted" in shared


def test_training_is_repeatable_and_a_class_carries_over_to_unseen_phrases(monkeypatch):
    pytest.importorskip("sklearn")
    from hermes_attune.signals.features import features_of
    from training.signals import fit

    monkeypatch.setattr(fit, "LABELS", ("fatigue",))
    rows = [row for row in written_rows("train") if row.group.startswith("en/train-a")]
    first, second = fit.train(rows)[-1], fit.train(rows)[-1]
    assert first.weights == second.weights
    assert first.logits(features_of(["agotado"], []))[0] > 0
    assert first.logits(features_of(["archivo"], []))[0] < 0


def test_the_push_back_rows_and_phrases_are_well_formed():
    from hermes_attune.signals.pushback import LANES
    from training.signals.pushback import corpus

    rows = [*corpus.written(), *corpus.from_dialogues()]
    assert {(row.lang, lane) for row in rows for lane in row.labels} == {
        (lang, lane) for lang in LANGUAGES for lane in LANES[:-1]
    }
    for path in (corpus.HERE / "lexicon").glob("*.txt"):
        for name, phrase in lexicon.phrases(path):
            assert name.startswith("~") or name.rstrip("?") in LANES, (path.name, name)
            assert phrase and not set("(|)") & set(phrase), (path.name, phrase)
