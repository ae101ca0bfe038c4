"""Tagging a person's words with the meanings in words.txt, in any of its languages."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from ...text.tokens import words_of
from ..tables import table
from .command import known_programs, subcommands

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"""[^\s,;:!?¿¡()"“”„«»「」『』`、。—–…{_UNSPACED}]"""
_PIECE = re.compile(rf"`[^`\n]+`|(?:{_LETTER}|:(?=[a-z]))+|[{_UNSPACED},;:!?()、。—–\n]")
_PATH = re.compile(r"[/_*]|^[.~]\w|\w\.[a-z][a-z\d]{0,7}$|^[A-Z][a-z]+file$")
_FOREIGN = re.compile(f"[а-я{_UNSPACED}]")
_RUNS_ON = re.compile(f"[{_UNSPACED}](?:[.][a-z]|[ァ-ー\u3400-\u9fff])")
_MARKS = {**dict.fromkeys(".!?;。\n", "end"), **dict.fromkeys(",:()—–-", "comma"), "、": "pause"}
_SIGILS = {"=": "noun", "@": "narrow"}
_MAX_ENDING = 5


class Word(NamedTuple):
    tag: str
    """One of words.txt, or `noun`, `narrow`, `command`, `path`, `flag`, `unknown`, `end`."""
    text: str = ""


def tagged(text: str) -> list[Word]:
    pieces = list(_pieces(unicodedata.normalize("NFKC", text)))
    keys = [_key(piece) for piece in pieces]
    words: list[Word] = []
    is_foreign = bool(_FOREIGN.search(text))  # then a Latin word is the name of something
    at = 0
    while at < len(pieces):
        piece, key, (tags, end) = pieces[at], keys[at], _longest(_phrases(), keys, at)
        last = [word.tag for word in words[-3:]]
        is_program = key in known_programs() and end <= at + 1
        is_run = last[-1:] in (["use"], ["run"]) or last == ["command", "comma", "not"]
        is_run = is_run or (is_foreign and last[-1:] == ["not"])
        # "The legacy folder", and "la carpeta legacy".
        names_a_folder = "folder" in _longest(_phrases(), keys, at + 1)[0] or (
            last[-1:] == ["folder"] and last[0] not in ("name", "path", "noun")
        )
        if piece in _MARKS:
            words.append(Word(_MARKS[piece], piece))
        elif piece.startswith("`"):
            words += _in_backticks(piece[1:-1].strip())
        elif names_a_folder and end <= at + 1 and _may_be_a_name(piece, tags):
            words.append(Word("name", f"{piece}/"))
        elif is_program or (is_run and key in table("subcommands")["also words"]):
            end = at + 1
            while end < len(pieces) and _is_argument(pieces[end], key, last[-1:] == ["run"]):
                end += 1
            words.append(Word("command", " ".join([key, *pieces[at + 1 : end]])))
        elif not tags and is_foreign and piece.isascii() and piece.isalpha() and len(piece) > 1:
            words.append(Word("name", piece))
        elif not tags and last[-1:] == ["unknown"] and _RUNS_ON.match(words[-1].text[-1] + piece):
            name = words.pop().text + piece  # "名单", then "名单.csv"
            words.append(Word("path", f"*{name}") if "." in name else Word("unknown", name))
        else:
            whole = "".join(pieces[at:end])
            words += [
                Word(_SIGILS[tag[0]], tag[1:]) if tag[0] in _SIGILS else Word(tag, whole)
                for tag in tags
            ] or [_unlisted(piece)]
        at = max(end, at + 1)
    return [word for word in words if word.tag != "folder"]


def _may_be_a_name(piece: str, tags: list[str]) -> bool:
    if not (piece.isascii() and piece.replace("-", "").isalnum()):
        return False
    tag = tags[0] if tags else _unlisted(piece).tag
    is_noun = tag[0] in _SIGILS and f"{piece}/" in table("files").get(tag[1:], [f"{piece}/"])
    return is_noun or tag in ("unknown", "abstract", "code")


def _pieces(text: str) -> Iterator[str]:
    for piece in _PIECE.findall(text.replace("**", "")):
        bare = piece if piece.startswith("`") else piece.rstrip(".").strip("'‘’")
        parts = bare.split("/")
        name, _, ending = bare.rpartition("-")
        if len(parts) > 1 and all(map(_is_program_or_verb, parts)):
            yield from " or ".join(parts).split()
        elif name.strip("-") and _longest(_phrases(), [_key(ending)], 0)[0][:1] == ["file"]:
            yield from [bare] if _longest(_phrases(), [_key(bare)], 0)[0] else [name, ending]
        elif bare:
            yield bare
        if piece.endswith("."):
            yield "."


def _is_program_or_verb(word: str) -> bool:
    return word in known_programs() or word in table("subcommands")["git"]


def _is_argument(piece: str, program: str, after_run: bool) -> bool:
    if (piece[0] == "-" and len(piece) > 1) or piece.isdigit() or piece in subcommands(program):
        return True
    tags = _longest(_phrases(), [_key(piece)], 0)[0] or [_unlisted(piece).tag]
    return after_run and piece.isascii() and piece.isalpha() and tags == ["unknown"]


def _in_backticks(code: str) -> list[Word]:
    if " " in code or code in known_programs():
        return [Word("command", code)]
    word = _unlisted(code or "-")
    return [Word("name", code) if word.tag in ("unknown", "filler") else word]


def _unlisted(piece: str) -> Word:
    if piece.startswith("-") and piece.strip("-"):
        return Word("flag", piece)
    if piece in table("files")["extensions"]:
        return Word("path", f"*{piece}")
    if piece in table("files")["folders"]:
        return Word("name", piece)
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
