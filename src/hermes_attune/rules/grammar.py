"""The named patterns of each language. grammars/en.txt says what each name means."""

import re
from functools import cache, cached_property
from pathlib import Path

from ..text.keywords import fold, keywords
from ..text.tokens import words_of

_FOLDER = Path(__file__).parent / "grammars"
_ENTRY = re.compile(r"^(\w+):(.*(?:\n  .*)*)", re.MULTILINE)
_REFERENCE = re.compile(r"<(\w+)>")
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


class Grammar:
    def __init__(self, language: str) -> None:
        text = (_FOLDER / f"{language}.txt").read_text(encoding="utf-8")
        self._sources = {
            name: "|".join(line.strip() for line in body.strip().split("\n"))
            for name, body in _ENTRY.findall(text)
        }
        self._patterns: dict[str, re.Pattern[str]] = {}

    def __getitem__(self, name: str) -> re.Pattern[str]:
        """Compiled on first use, as most messages need few of them."""
        if name not in self._patterns:
            self._patterns[name] = re.compile(self._expanded(name))
        return self._patterns[name]

    @cached_property
    def cues(self) -> frozenset[str]:
        return frozenset(words_of(self._sources["cues"]))

    @cached_property
    def own_words(self) -> frozenset[str]:
        return frozenset(words_of(self._sources.get("own_words", "")))

    def _expanded(self, name: str) -> str:
        source = folded(self._sources.get(name, "(?!)"))
        return _REFERENCE.sub(lambda found: f"(?:{self._expanded(found[1])})", source)


grammar_of = cache(Grammar)


def grammars_for(text: str, *, cued: bool = True) -> list[Grammar]:
    """Those that may fit folded text, likeliest first. Most messages have no cue, and end here."""
    words = set(words_of(text))
    scripts = () if text.isascii() else (names for mark, names in _SCRIPTS if mark.search(text))
    english = not words.isdisjoint(grammar_of("en").own_words)
    languages = next(iter(scripts), ("en",) if english else ("en", "es", "pt", "de"))
    found = [each for each in map(grammar_of, languages) if words & each.cues or not cued]
    return sorted(found, key=lambda each: -len(words & each.own_words))


@cache
def framing_words() -> frozenset[str]:
    """Stems that rules on any subject share."""
    return frozenset(keywords((_FOLDER / "framing.txt").read_text(encoding="utf-8")))
