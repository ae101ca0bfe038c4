"""Cutting a shell script into its simple commands. Nothing is run.

`shlex` alone forgets what was quoted, so it cannot tell `>` from `">"`. Here it unquotes words.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*+\))*+\)|`[^`]*+`"
_DOUBLE_QUOTED = rf'"(?:\\.|{_SUBSTITUTION}|[^"\\])*+"'
_TOKEN = re.compile(
    r"\#[^\n]*+|\[\[ [^\]\n]*+\]\]|\(\([^()\n]*+\)\)"  # a comment, a comparison or a sum
    r"|(?P<redirect>[\d&]?(?:>>|>[|&]?|<<<?|<&?)(?!\())|(?P<end>[;&|\n]++|[()])"
    rf"""|(?P<word>(?:[^\s;&|<>()'"`\\$]++|\\.|'[^']*+'|{_DOUBLE_QUOTED}|{_SUBSTITUTION}|\$)++)"""
    r"""|(?P<unclosed>['"`])""",
    re.DOTALL,
)
_EXPANSION = re.compile(rf"""\\.|'[^']*+'|{_DOUBLE_QUOTED}|{_SUBSTITUTION}""", re.DOTALL)
_UNESCAPED_SUBSTITUTION = re.compile(rf"(?<!\\)(?:{_SUBSTITUTION})")
_HEREDOC = re.compile(
    r"""(?<!<)<<-? *\\?(['"]?)([A-Za-z_]\w*+)\1([^\n]*+)\n(.*?)(?:^[ \t]*\2\r?$|\Z)""",
    re.DOTALL | re.MULTILINE,
)
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_QUOTING = re.compile(r"""['"\\]""")
_PLAINLY_QUOTED = re.compile(r"""'[^']*'|"[^"\\]*["]""")
_KEYWORDS = frozenset({"if", "then", "elif", "else", "while", "until", "do", "!", "{", "export"})


@dataclass
class Simple:
    words: list[str] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)
    """Such as `ENV=prod`, in front of the program."""
    outputs: list[str] = field(default_factory=list)
    """The files that it is redirected to."""
    input: str = ""
    """A here-document or here-string."""
    end: str = ""


def simple_commands(script: str) -> Iterator[Simple]:
    """In order, those in a substitution first. Variables that the script sets are filled in."""
    documents: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        documents.append(found[4])
        return f"<< {len(documents) - 1} {found[3]}"

    script = _HEREDOC.sub(set_aside, script.replace("\\\n", " ")) + "\n"
    variables = {"HOME": "~", "PWD": ".", "TMPDIR": "/tmp"}
    simple, redirect = Simple(), ""
    for token in _TOKEN.finditer(script):
        if token.lastgroup == "unclosed":
            return  # the shell would not run this line either
        if token.lastgroup == "redirect":
            redirect = token[0]
        elif token.lastgroup == "end":
            simple.end = token[0]
            if simple.words[:1] == ["for"] and len(simple.words) > 3:
                variables[simple.words[1]] = simple.words[3]
            yield simple
            simple, redirect = Simple(), ""
        elif word := token["word"]:
            if "$" in word or "`" in word:
                for inner in _substitutions(word):
                    yield from simple_commands(inner)
                if not word.startswith("'"):
                    word = _VARIABLE.sub(lambda found: variables.get(found[1], found[0]), word)
            parts = [word] if word.isalnum() else _unquoted(word)
            if redirect.startswith("<<"):
                simple.input = documents[int(word)] if redirect == "<<" and documents else parts[0]
            elif redirect:
                simple.outputs += parts[:1] if ">" in redirect and not word.isdigit() else []
            elif not simple.words and _ASSIGNMENT.match(word):
                name, _, variables[name] = " ".join(parts).partition("=")
                simple.settings += parts
            elif simple.words or word not in _KEYWORDS:
                simple.words += parts
            redirect = ""


def _substitutions(word: str) -> Iterator[str]:
    for piece in _EXPANSION.findall(word):
        if not piece.startswith("'"):
            found = _UNESCAPED_SUBSTITUTION.findall(piece)
            yield from (each.removeprefix("$")[1:-1] for each in found if each[:3] != "$((")


def _unquoted(word: str) -> list[str]:
    if "$(" in word or "`" in word:
        word = _UNESCAPED_SUBSTITUTION.sub("$_", word)
    if _PLAINLY_QUOTED.fullmatch(word):
        return [word[1:-1]]  # shlex would take longer than the rest of the check
    try:
        return (shlex.split(word) if _QUOTING.search(word) else word.split()) or [""]
    except ValueError:
        return [word]
