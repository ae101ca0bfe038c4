"""Whether a message is in one of the seven languages that the model was trained on.

Related languages share words with them ("urgente", "confuso", "нет"), which would otherwise fire.
"""

import re
from collections.abc import Container
from itertools import chain

from ..text.linear import stem
from .scope import word_set

# After folding, the known languages need no letter outside these.
_FOREIGN_LETTER = re.compile(r"[^\W_a-z0а-я\u3005\u3040-\u30ff\u3400-\u9fff]")
# Common words of neighbouring languages that are not common words of a known one.
_FOREIGN_WORDS = word_set("""
    jai cest nest pas vous nous suis avec dans une il elle moi toi cette qui quoi rien trop
    toujours peux faut fait faire merci pourquoi marche jen sais comprends quil besoin tout enfin
    peur oui della delle questo questa perché più ancora molto troppo grazie niente capisco
    funziona subito aiuto anche tutto sto stanco voglio puoi nel alla adesso ik het een niet voor
    maar dit dat ook nog weer heb zijn geen naar moet hoe werkt mijn deze heel jij veel jag inte
    och att på har jeg ikke og ett igen mig hvad hva vad fungerar virker että olen mitä tämä minä
    nyt kiitos vieläkään jest się jestem czy że jak mnie już działa znowu bardzo dla tego proszę
    jsem není už prosím nefunguje nerozumím zase bir çok için değil yine hiç beni lütfen acil
    neden nasıl saya aku tidak yang itu tolong sudah masih lagi nggak gak banget bisa untuk dengan
    și sunt foarte pentru vreau nimic iar egy hogy nagyon vagyok amb això aquest aquesta estic
    molt els puc entenc ako ang ng mga hindi naman kya nahi mujhe raha bahut що це дуже знову мене
    як чому треба щось вже досі працює ще будь ласка съм това защо какво няма трябва пак със моля
    није шта non ne et di che ho est
    quale quali dei due codice concentrato stanca ecco nevoie acum trebuie gaat snel moe
    akhirnya juga capek äntligen funkar hvad hver klokken rutlla dius surt minuts ets
    з чого всього тепер шоб дякую подарък накрая
""")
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
