"""The plain writes and commands in Python code. Nothing is run."""

import ast
import shlex
from collections.abc import Iterator

from ..tables import table

UNKNOWN = "$_"
_JOINERS = frozenset({"Path", "join", "joinpath", "expanduser", "resolve", "abspath", "str"})
_LISTERS = frozenset({"glob", "rglob", "iterdir", "sorted", "list"})


def as_shell(code: str) -> Iterator[str]:
    """Shell commands that do to files and programs what the code does."""
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError):
        return
    names: dict[str, str] = {}
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.For(ast.Name(name), value):
                names[name] = _text(value, names)
    for node in nodes:
        if isinstance(node, ast.Call):
            yield from _call_as_shell(node, names)


def _call_as_shell(call: ast.Call, names: dict[str, str]) -> Iterator[str]:
    owner = call.func.value if isinstance(call.func, ast.Attribute) else None
    name = _name(call.func)
    full = f"{_name(owner) or UNKNOWN}.{name}" if owner else name
    given = [_text(each, names) for each in (*call.args, *(each.value for each in call.keywords))]
    for program, functions in table("python").items():
        if full in functions or f"*.{name}" in functions:
            operands = given
        elif owner and f".{name}" in functions and _name(owner) not in ("os", "shutil"):
            operands = [_text(owner, names), *given]
        else:
            continue
        if program == "open":
            modes = [each for each in operands[1:] if not each.strip("rwaxbt+")]
            program = "touch" if set("".join(modes)) & set("wax+") else ""
        if program == "sh":
            yield from operands[:1]
        elif program and operands:
            yield f"{program} {shlex.join(operands[: 2 if program in ('mv', 'cp') else 1])}"


def _name(node: ast.expr) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _text(node: ast.expr, names: dict[str, str]) -> str:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Name(name):
            return names.get(name, UNKNOWN)
        case ast.Attribute(attr="executable"):
            return "python"
        case ast.List(items) | ast.Tuple(items):
            return shlex.join(_text(each, names) for each in items)
        case ast.JoinedStr(parts):
            return "".join(_text(each, names) for each in parts)
        case ast.FormattedValue(value):
            return _text(value, names)
        case ast.BinOp(left, operator, right):
            joint = "/" if isinstance(operator, ast.Div) else ""
            return _text(left, names) + joint + _text(right, names)
        case ast.Call(function, arguments) if _name(function) in _JOINERS | _LISTERS:
            owner = _text(function.value, names) if isinstance(function, ast.Attribute) else UNKNOWN
            parts_ = [owner] * (owner != UNKNOWN) + [_text(each, names) for each in arguments]
            return "/".join(parts_) or UNKNOWN
    return UNKNOWN
