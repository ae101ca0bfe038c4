"""Naming a message's language, where it plainly is one of six that are not English."""

import re
from collections import Counter

_READ_CHARS = 300
_WORD = re.compile(r"[^\W\d_]+")
_KANA = re.compile(r"[\u3041-\u30fa]")
_HAN = re.compile(r"[\u4e00-\u9fff]")
_OTHER_CYRILLIC_OR_HANGUL = re.compile(r"[\u0452-\u052f\uac00-\ud7a3]")
_CYRILLIC = re.compile(r"[а-яё]")
_RUSSIAN = re.compile(r"[ыэё]|ь(?!о)|ии\b|\b(?:что|как|мне|меня|уже|все|еще|нет|я)\b")
_TELLING_LETTER = re.compile(r"(?P<Spanish>[ñ¿¡])|(?P<Portuguese>ão|õe)|(?P<German>ß)")
# Frequent words that the other languages here do not share. "" holds English and near relatives.
_TELLING_WORDS = {
    "Spanish": "el los las y pero muy esto eso estoy tengo hay qué cómo sin hoy ya puedo sé "
    "puedes quiero necesito ahora cuando hacer sigue otra llevo dime dame con del una lo "
    "más día después aquí cuál dónde entiendo gracias hace todavía también mis soy bien",
    "Portuguese": "não nao você voce vc uma um com isso esse essa estou tô tá tenho muito já "
    "meu minha pra preciso quero agora ainda fazer ao é eu sem hoje pode na em tudo só tem "
    "novo depois aqui sei até pelo pela foi deu faz também obrigado sou bem",
    "German": "ich nicht und ist das ein eine einen mit mir mich wie noch schon auf für bitte "
    "habe hab kann jetzt aber oder zu wieder nur sich auch wenn warum mein meine der den "
    "dem von nach immer mal sind wird keine nichts alles einfach gerade heute seit",
    "": "the and you this that with is it to of for my what how not can please "
    "je pas vous une avec il che non per sono della het een niet ik amb això els unha",
}
_LANGUAGE_BY_WORD = {
    word: language for language, words in _TELLING_WORDS.items() for word in words.split()
}


def language_of(words: str) -> str:
    """Its English name, or "" for English and whenever there is doubt."""
    text = words[:_READ_CHARS].lower()
    found = _WORD.findall(text)
    if not text.isascii():
        if _OTHER_CYRILLIC_OR_HANGUL.search(text):
            return ""
        if len(_CYRILLIC.findall(text)) * 2 > sum(map(len, found)):
            return "Russian" if _RUSSIAN.search(text) else ""
        kana, han = len(_KANA.findall(text)), len(_HAN.findall(text))
        if kana + han >= max(4, 2 * sum(map(str.isascii, found))):
            return "Japanese" if kana * 5 >= han else "" if kana else "Chinese"
    votes = Counter(_LANGUAGE_BY_WORD[word] for word in {*found} & _LANGUAGE_BY_WORD.keys())
    if not text.isascii() and (letter := _TELLING_LETTER.search(text)):
        votes[str(letter.lastgroup)] += 1
    language, count = next(iter(votes.most_common(1)), ("", 0))
    return language if count >= 2 and count >= 3 * (votes.total() - count) else ""
