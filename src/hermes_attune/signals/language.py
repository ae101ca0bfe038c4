"""Whether a message is in one of the seven languages that the model was trained on.

Related languages share words with them ("urgente", "confuso", "нет"), which would otherwise fire.
"""

import re
from collections.abc import Container
from itertools import chain

from ..text.linear import stem
from .word_lists import word_list

# After folding, the known languages need no letter outside these.
_FOREIGN_LETTER = re.compile(r"[^\W_a-z0а-я\u3005\u3040-\u30ff\u3400-\u9fff]")
_FOREIGN_WORDS = word_list("foreign words")
_KNOWN_PER_FOREIGN = 3
_ENOUGH_TO_TELL = (3, 5)
"""How many words it takes when none of them is known, and when one is."""


def is_known(text: str, passages: list[list[str]], vocabulary: Container[object]) -> bool:
    words = passages[0] if len(passages) == 1 else list(chain.from_iterable(passages))
    odd_letters = not text.isascii() and _FOREIGN_LETTER.search("".join(words))
    if odd_letters or not _FOREIGN_WORDS.isdisjoint(words):
        foreign = sum(
            word in _FOREIGN_WORDS or bool(_FOREIGN_LETTER.search(word)) for word in words
        )
        return _count_known(words, vocabulary, len(words)) > _KNOWN_PER_FOREIGN * foreign
    if (known := _count_known(words, vocabulary, 2)) == 2:
        return True
    # A language in Latin letters that is not listed above has next to no known word.
    spelled = list(filter(str.isalpha, words))
    return len(spelled) < _ENOUGH_TO_TELL[known] or not "".join(spelled).isascii()


def _count_known(words: list[str], vocabulary: Container[object], enough: int) -> int:
    count = 0
    for word in words:
        count += word.isalpha() and (word in vocabulary or stem(word) in vocabulary)
        if count == enough:
            break
    return count
