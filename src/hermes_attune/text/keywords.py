"""The words of a message that say what it is about, for matching skills and past messages."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

_IDEOGRAPHS = "\u30a1-\u30fa\u30fc\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]+|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_UNSPACED = re.compile(f"[{_IDEOGRAPHS}]")
# Folders are the same in every path of a project, so only a path's last part says anything.
_FOLDERS = re.compile(r"(?<![\w.:-])(?:[\w.:-]{0,80}[/\\]){2,}", re.ASCII)
_CONTRACTION = re.compile(r"\w+n['’]t\b|['’](?:s|re|ve|ll|d|m)\b")
# One character for one, so that a position in folded text is a position in the original.
_UNACCENTED = {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xC0, 0x180)}
_ENDING = re.compile(
    r"(?:ions?|ings?|ies|ied|ed|o?es|[ao]s|en|[aeoy]|(?<!s)s"
    r"|[аиы]ми|[ео]го|[ео]му|[аио][евймхя]|[еиы][евймхю]|ую|[аеиоуыьюя])$"
)
_SHORTEST_STEM = 4

_UNSPACED_FILLER = re.compile(
    "我们|我們|你们|上次|上回|之前|以前|昨天|上周|讨论|討論|决定|決定|记得|記得|提到|什么|什麼|怎么|怎麼"
    "|那个|那個|这个|這個|关于|關於|一下|可以|还是|前回|昨日|先週|相談|議論"
    "|[的了吗嗎呢吧啊是在我你他她它和与就都也还又把被给请这那哪个说聊过来着不没很太要帮]"
)


def fold(text: str) -> str:
    """Lower case without Latin accents, as SQLite's search index has it."""
    return text.lower() if text.isascii() else text.translate(_UNACCENTED).lower()


@cache
def _filler() -> frozenset[str]:
    return frozenset(fold(Path(__file__).with_name("filler.txt").read_text("utf-8")).split())


def keywords(text: str) -> list[str]:
    """Stems in order, without repeats. Chinese and Japanese give pairs of characters."""
    found: list[str] = []
    if "/" in text or "\\" in text:
        text = _FOLDERS.sub(" ", text)
    for word in _WORD.findall(_CONTRACTION.sub(" ", fold(text))):
        if is_unspaced(word):
            for run in _UNSPACED_FILLER.split(word):
                found += [run[start : start + 2] for start in range(len(run) - 1)]
        elif 1 < len(word) <= 40 and word not in _filler():
            found.append(stem(word))
    return list(dict.fromkeys(found))


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _UNSPACED.match(word) is not None


@lru_cache(maxsize=4_096)
def stem(word: str) -> str:
    """Always a prefix of the word, so that a prefix search finds its other forms."""
    ending = _ENDING.search(word, _SHORTEST_STEM)
    if ending is None:
        return word[:3] if len(word) == 4 and word[3] == "s" != word[2] else word
    root = word[: ending.start()]
    doubled = ending[0] in ("ing", "ed") and root[-1] == root[-2] and root[-1] not in "lsf"
    return root[:-1] if doubled else root
