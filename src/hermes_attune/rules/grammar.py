"""The named patterns of each language. grammars/en.txt says what each name means."""

import re
from collections.abc import Sequence
from functools import cache

from ..text.keywords import fold
from ..text.tokens import words_of
from .tables import lines_of

ENDINGS = ("lift", "allow", "permit")
_KINDS = ("lift", "allow", "pause", "style", "rule", "choice", "order", "permit")
_REFERENCE = re.compile(r"<(\w+)>")
_CUED_LINE = re.compile(r"(?:\{(.*?)\} )?(.*)")
_SCRIPTS = (
    (re.compile("[\u3041-\u30fa]|禁止[。.]?$"), ("ja", "zh")),
    (re.compile("[\u4e00-\u9fff]"), ("zh",)),
    (re.compile("[а-я]"), ("ru",)),
)
_SAME_LETTER = str.maketrans(
    "’‘´ё，；：？！（）強別請動許準從現後總遠這個碼檔測試寫刪遷問說讓為暫時務話應該誰嗎麼沒給運執裝換變發規則記經確認們裡會來對複簡體語釋討論計劃庫",
    "'''е,;:?!()强别请动许准从现后总远这个码档测试写删迁问说让为暂时务话应该谁吗么没给运执装换变发规则记经确认们里会来对复简体语释讨论计划库",
)


def folded(text: str) -> str:
    """The spelling that patterns see. Each character keeps its position."""
    return text.lower() if text.isascii() else fold(text).translate(_SAME_LETTER)


Forms = Sequence[tuple[str, re.Pattern[str]]]
"""Kinds of statement, each with one way to word it."""


class Grammar(dict[str, re.Pattern[str]]):
    """Patterns are compiled on first use, as most messages need few of them."""

    def __init__(self, language: str) -> None:
        self._lines = lines_of(f"grammars/{language}")
        self.own_words = _words(" ".join(self._lines.get("own_words", ())))
        self._by_cue: dict[str, list[tuple[int, str, frozenset[str]]]] = {}
        any_cue = " ".join(self._lines.get("cues", ()))
        lines = [(kind, line) for kind in _KINDS for line in self._lines[kind]]
        for number, (kind, line) in enumerate(lines):
            cues, source = _CUED_LINE.findall(line)[0]
            self._lines[str(number)] = [source]
            cues = _REFERENCE.sub(lambda found: self._lines[found[1]][0], cues or any_cue)
            first, _, second = cues.partition(" + ")
            for cue in _words(first):
                self._by_cue.setdefault(cue, []).append((number, kind, _words(second)))

    def __missing__(self, name: str) -> re.Pattern[str]:
        return self.setdefault(name, re.compile(self._expanded(name)))

    def forms(self, words: set[str]) -> Forms:
        """Those that a sentence with these words may have. Most have none."""
        if self._by_cue.keys().isdisjoint(words):
            return ()
        cued = {form for cue in self._by_cue.keys() & words for form in self._by_cue[cue]}
        return [
            (kind, self[str(at)]) for at, kind, also in sorted(cued) if not also or also & words
        ]

    def _expanded(self, name: str) -> str:
        source = folded("|".join(self._lines.get(name, ["(?!)"])))
        return _REFERENCE.sub(lambda found: f"(?:{self._expanded(found[1])})", source)


grammar_of = cache(Grammar)
_words = cache(lambda written: frozenset(words_of(written)))


def grammars_for(text: str, words: set[str]) -> list[Grammar]:
    """Those that may fit folded text, likeliest first."""
    for mark, languages in () if text.isascii() else _SCRIPTS:
        if mark.search(text):
            return [*map(grammar_of, languages)]
    english = grammar_of("en")
    if len(words & english.own_words) > (not text.isascii()):  # "tô" is folded to "to"
        return [english]
    found = sorted(map(grammar_of, ("es", "pt", "de")), key=lambda it: -len(words & it.own_words))
    return found if words & found[0].own_words else [english, *found]
