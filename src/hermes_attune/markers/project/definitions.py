"""A file's definitions, found by the shapes that most programming languages share."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_BODY_CHARS = 2_500
_DEFINITION = re.compile(
    r"""
    ^(?P<indent>[ \t]{0,12}+)
    (?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract
         |async|unsafe|override|open|data|sealed|local|typedef|inline|extern)[ ])*+
    (?: (?:class|struct|interface|trait|enum|type|record|object|protocol|(?:def)?module|message)
          [ ](?P<class>[A-Z_][\w.]*|\w+(?=[ ]?[(:{]|[ ](?:struct|interface)))
      | (?:def|defp|function\*?|func|fn|fun|sub)[ ](?:\([^()\n]{1,80}\)[ ])?(?:\w+\.)?
          (?P<function>[\w$]+[?!]?)
      | (?:(?:const|let|var|val|\#define)[ ]|(?=[A-Z_]))(?P<value>[A-Za-z_$][\w$]*+)
          (?:(?::[^=\n]{1,120})?[ ]{0,20}=[ ]
             (?P<arrow>(?:async[ ])?(?:function|\([^()]{0,200}\)[^=\n]{0,80}=>|\w+[ ]=>))?
           | (?<=[A-Z0-9])[ ](?=[\d("]))
      | (?!(?:if|for|while|switch|catch|return|else|new|await|match)\b)
          (?:[\w<>\[\],:*&?]{1,60}+[ ]){0,3}\*?(?:\w+::)?(?!(?:if|function)\b)(?P<method>[\w$]++)
          [ ]?\([^;()"']{0,300}+\)(?:[: ][^;(){}=\n]{1,80}+)?\s{0,12}\{
    )
    """,
    re.VERBOSE | re.MULTILINE,
)
_COMMENT_LINE = re.compile(r"\s*(?:#(?![\[a-z!])|//|/\*|\*|--)[/*!]*(.*?)(?:\*/)?$")
_DOCSTRING = re.compile(r'(?:\A(?:#.*\n|\n)*+|:\n|\A\S.*\n)\s*+r?("""|\'\'\')((?s:.){1,1500}?)\1')


class Definition(NamedTuple):
    name: str
    path: str
    kind: str
    """`function`, `class`, `value` or `file`."""
    comment: str = ""
    body: str = ""
    parent: str = ""


def definitions(path: str, text: str) -> Iterator[Definition]:
    """The file itself, then what it defines. Local variables are left to their function."""
    found = [each for each in _DEFINITION.finditer(text) if not (each["value"] and each["indent"])]
    starts = [*(each.start() for each in found), len(text)]
    names = [each["class"] or each["function"] or each["value"] or each["method"] for each in found]
    head = text[: min(starts[0], _BODY_CHARS)]
    comment = _docstring(head) or _comment(head.partition("\n\n")[0].splitlines())
    contents = " ".join(names) + text[starts[0] : starts[0] + _BODY_CHARS]
    yield Definition(path.rpartition("/")[2], path, "file", comment, contents)
    parent = ""
    for at, (each, name) in enumerate(zip(found, names, strict=True)):
        kind = "value" if each["value"] and not each["arrow"] else "function"
        start, end = starts[at : at + 2]
        body = text[start : min(end, start + _BODY_CHARS)]
        comment = _docstring(body) or _comment(text[max(0, start - 800) : start].splitlines())
        parent = parent if each["indent"] else ""
        if each["class"]:
            # A class is also known by what its methods do.
            ends = (later.start() for later in found[at + 1 : at + 40] if not later["indent"])
            kind, body = "class", text[start : min(next(ends, len(text)), start + _BODY_CHARS)]
        yield Definition(name, path, kind, comment, body, parent)
        parent = parent or each["class"] or ""


def _docstring(text: str) -> str:
    found = _DOCSTRING.search(text)
    return found[2] if found else ""


def _comment(lines: list[str]) -> str:
    """The comment that these lines end with, above any decorators."""
    said = []
    for line in reversed(lines):
        if found := _COMMENT_LINE.match(line):
            said.append(found[1])
        elif not line.lstrip().startswith(("@", "#[")):
            break
    return "\n".join(reversed(said))
