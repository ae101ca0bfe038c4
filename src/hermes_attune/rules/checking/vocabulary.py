"""Tagging a person's words with the meanings in words.txt, in any of its languages."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from ...text.tokens import words_of
from .command import known_programs, subcommands
from .tables import table

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"""[^\s,;:!?¿¡()"“”„«»「」『』`、。—–…{_UNSPACED}]"""
_PIECE = re.compile(rf"`[^`\n]+`|(?:{_LETTER}|:(?=[a-z]))+|[{_UNSPACED},;:!?()、。—–\n]")
_PATH = re.compile(r"[/_*]|^[.~]\w|\w\.[a-z]\w{0,7}$", re.ASCII)
_MARKS = {**dict.fromkeys(".!?;。\n", "end"), **dict.fromkeys(",:()—–-", "comma"), "、": "pause"}
_MAX_ENDING = 5


class Word(NamedTuple):
    tag: str
    """One of words.txt, or `noun`, `narrow`, `command`, `path`, `flag`, `unknown`, `end`."""
    text: str = ""


def tagged(text: str) -> list[Word]:
    pieces = list(_pieces(unicodedata.normalize("NFKC", text)))
    keys = [_key(piece) for piece in pieces]
    words: list[Word] = []
    at = 0
    while at < len(pieces):
        piece, (tags, end) = pieces[at], _longest(_phrases(), keys, at)
        after_verb = bool(words) and words[-1].tag in ("use", "run")
        if piece in _MARKS:
            words.append(Word(_MARKS[piece], piece))
        elif piece.startswith("`"):
            words += _in_backticks(piece[1:-1].strip())
        elif (keys[at] in known_programs() and end <= at + 1) or (
            after_verb and keys[at] in table("subcommands")["also words"]
        ):
            end = at + 1
            while end < len(pieces) and _is_argument(pieces[end], keys[at]):
                end += 1
            words.append(Word("command", " ".join([keys[at], *pieces[at + 1 : end]])))
        elif tags:
            kinds = {"=": "noun", "@": "narrow"}
            words += [
                Word(kinds[tag[0]], tag[1:]) if tag[0] in kinds else Word(tag, piece)
                for tag in tags
            ]
        else:
            words.append(_unlisted(piece))
        at = max(end, at + 1)
    return words


def _pieces(text: str) -> Iterator[str]:
    for piece in _PIECE.findall(text.replace("**", "")):
        bare = piece if piece.startswith("`") else piece.rstrip(".").strip("'‘’")
        parts = bare.split("/")
        name, _, ending = bare.rpartition("-")
        if len(parts) > 1 and all(map(_is_program_or_verb, parts)):
            yield from " or ".join(parts).split()
        elif name.strip("-") and _longest(_phrases(), [_key(ending)], 0)[0] == ["file"]:
            yield from [bare] if _longest(_phrases(), [_key(bare)], 0)[0] else [name, ending]
        elif bare:
            yield bare
        if piece.endswith("."):
            yield "."


def _is_program_or_verb(word: str) -> bool:
    return word in known_programs() or word in table("subcommands")["git"]


def _is_argument(piece: str, program: str) -> bool:
    return (piece[0] == "-" and len(piece) > 1) or piece.isdigit() or piece in subcommands(program)


def _in_backticks(code: str) -> list[Word]:
    if " " in code or code in known_programs():
        return [Word("command", code)]
    word = _unlisted(code or "-")
    return [Word("name", code) if word.tag in ("unknown", "filler") else word]


def _unlisted(piece: str) -> Word:
    if piece.startswith("-") and piece.strip("-"):
        return Word("flag", piece)
    if _PATH.search(piece):
        return Word("path" if piece.strip("/*_") else "or", piece)
    is_aside = piece.endswith(("ly", "mente")) or not piece[0].isalpha() or "ぁ" <= piece <= "ん"
    return Word("filler" if is_aside else "unknown", piece.lower())


def _key(piece: str) -> str:
    """Short words keep their accents, which tell `só` from `so`."""
    piece = re.sub("['’]", "", piece.lower())
    if piece.isascii() or (len(piece) <= 3 and piece < "\u0400" and piece != "não"):
        return piece
    return "".join(words_of(piece)) + "*" * piece.endswith("*")


def _longest(node: dict[str, Any], keys: list[str], at: int) -> tuple[list[str], int]:
    """The tags of the longest phrase that starts here, and where it ends."""
    best: tuple[list[str], int] = (node[""], at) if "" in node else ([], 0)
    if at < len(keys) and (key := keys[at]):
        sizes = range(len(key), max(len(key) - _MAX_ENDING - 1, 2), -1)
        stems = [] if _PATH.search(key) else [f"{key[:size]}*" for size in sizes]
        for spelling in (key, *stems):
            if spelling in node and (found := _longest(node[spelling], keys, at + 1))[1] > best[1]:
                best = found
    return best


@cache
def _phrases() -> dict[str, Any]:
    root: dict[str, Any] = {}
    for meaning, phrases in table("words").items():
        for phrase in phrases:
            node = root
            for piece in _PIECE.findall(phrase):
                node = node.setdefault(_key(piece), {})
            node[""] = meaning.split()
    return root
