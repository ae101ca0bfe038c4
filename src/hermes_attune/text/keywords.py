"""The words of a message that say what it is about, for matching skills and past messages."""

import re
import unicodedata
from functools import lru_cache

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

_FILLER_TEXT = """
a about above after again ago all almost already also always am an and another any anyone anything
are around as at away back bad be because been before being best better between bit both but by
came can cannot cant come could day days did didnt do does doesnt doing done dont down during each
either else enough even ever every everything few find fine first for from get gets getting give go
goes going gone good got great had has have having he hello help her here hey hi him his how i if
im in instead into is isnt it its ive just keep keeps kind know last later least let lets like
little look looking lot made make makes many may maybe me mean might more most much must my myself
need needs never new next no none not nothing now of off oh ok okay on once one only onto or other
our out over own please put quite rather really right same see seems shall she should show since so
some someone something sorry sort still stuff such sure take than thank thanks that thats the their
them then there these they thing things think this those though through time times to today too
took tried try trying under until up us use used using very want wanted was way we well went were
what whats when where whether which while who whole why will with without wont work working works
would yeah yes yet you your
agree agreed ask asked chat chatted choose chose chosen conversation decide decided decision
discuss discussed discussing discussion earlier end ended forget forgot gave mention mentioned
month night picked previous previously recall recently recommend recommended remember remind said
say session settle settled spoke suggest suggested talk talked talking tell told week yesterday
advice advise advised explained meant often tonight wrote repeat fix fixed solve solved
annoying asap confused confusing damn exhausted finally frustrated frustrating fuck fucking hurry
kidding ridiculous seriously shit stupid tired ugh understand urgent useless worried wtf
aber als am auch auf aus bei besprochen bin bitte da damals das dass dem den der des die dieser du
ein eine einen einer entschieden er erinnerst es für gesagt gestern habe haben hast hat hatten ich
immer ist kann kannst letzte letztes mal mein meine mich mir mit nach nicht noch oder schon sie sind
hattest so über um und uns vom von war was welche welchen wie wieder wir zu zum zur
al algo ayer como con cuál de decidimos del dijiste el ella en era es esa ese eso esta este esto
fue ha hablamos hay la las le lo los más mi muy nos otra para pasada pero por porque qué recuerdas
dijo se semana si sin sobre su te tu un una vez ya yo
ainda ao com conversamos da das disse dos ela ele em essa esse eu falamos foi isso lembra mais mas
meu minha na nas não no ontem os ou passada qual sem tem última uma você
бы был была было в во вот все всё вчера вы говорили да для до его если ещё еще же за и из или как
какой когда ли меня мне мой мы на насчёт насчет не нет но ну о об обсуждали он она они опять от по
помнишь почему про прошлый раз решили с со так там то ты у уже что это этот я напомни
"""
_UNSPACED_FILLER = re.compile(
    "我们|我們|你们|上次|上回|之前|以前|昨天|上周|讨论|討論|决定|決定|记得|記得|提到|什么|什麼|怎么|怎麼"
    "|那个|那個|这个|這個|关于|關於|一下|可以|还是|前回|昨日|先週|相談|議論"
    "|[的了吗嗎呢吧啊是在我你他她它和与就都也还又把被给请这那哪个说聊过来着不没很太要帮]"
)


def fold(text: str) -> str:
    """Lower case without Latin accents, as SQLite's search index has it."""
    return text.lower() if text.isascii() else text.translate(_UNACCENTED).lower()


_FILLER = frozenset(fold(_FILLER_TEXT).split())


def keywords(text: str) -> list[str]:
    """Stems in order, without repeats. Chinese and Japanese give pairs of characters."""
    found: list[str] = []
    if "/" in text or "\\" in text:
        text = _FOLDERS.sub(" ", text)
    for word in _WORD.findall(_CONTRACTION.sub(" ", fold(text))):
        if is_unspaced(word):
            for run in _UNSPACED_FILLER.split(word):
                found += [run[start : start + 2] for start in range(len(run) - 1)]
        elif 1 < len(word) <= 40 and word not in _FILLER:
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
