"""What rules forbid, whether a call falls under it, and whether the person has asked for it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..tables import table
from .command import Command, Pattern, single_flags
from .effects import Change, Effects, Run
from .wording import ANY, Constraint, read, read_offer

Deed = Run | Change
_PLAIN_NAME = re.compile(r"[\w.-]+")
_HOW = {"change": ("create", "edit", "move", "delete"), "edit": ("edit", "move", "delete")}


def constraints_of(quote: str) -> tuple[Constraint, ...]:
    """Empty if the rule can only be repeated."""
    return read(quote).forbidden


def same(quote: str, other: str) -> bool:
    """Both rules are checked, and forbid the same things."""
    return bool(found := {*constraints_of(quote)}) and found == {*constraints_of(other)}


def contradict(quote: str, other: str) -> bool:
    """One rule asks for what the other forbids."""
    return permits(quote, other) or permits(other, quote)


def permits(words: str, quote: str) -> bool:
    """A person's words ask for, or allow, something that the rule forbids."""
    return any(_is_asked_for(each, None, words, "") for each in constraints_of(quote))


def broken(effects: Effects, quotes: tuple[str, ...], words: str, reply: str) -> Iterator[str]:
    """The rules that forbid something the call does. `words` answer the agent's last `reply`."""
    index = _index(quotes)
    deeds: list[Deed] = [*effects.runs, *effects.changes]
    for deed in deeds:
        for key in _keys_for(deed):
            for constraint, quote in index.get(key, ()):
                if _falls_under(deed, constraint) and not _is_asked_for(
                    constraint, deed, words, reply
                ):
                    yield quote


def _is_asked_for(constraint: Constraint, deed: Deed | None, words: str, reply: str) -> bool:
    forbidden, wishes, agrees, is_curt = read(words)
    if constraint[:3] in [each[:3] for each in forbidden]:
        # It is forbidden in the same breath, so only a file that is asked for by name is spared.
        named = (
            each for each in wishes if each.kind in ("change", "create") and "." in each.target
        )
        named = (each for each in named if each.target != constraint.target)
        whole = constraint.target == ANY
        wishes = tuple(each for each in named if not whole or each.target.endswith((".md", ".txt")))
    elif agrees or is_curt:
        wishes += (*read_offer(reply), *[Constraint("change", ANY)] * agrees)
    return any(_allows(wish, constraint, deed) for wish in wishes)


@lru_cache(maxsize=32)
def _index(quotes: tuple[str, ...]) -> dict[str, list[tuple[Constraint, str]]]:
    index = defaultdict(list)
    for quote in reversed(quotes):
        for constraint in constraints_of(quote):
            for key in _keys_of(constraint):
                index[key].append((constraint, quote))
    return index


def _keys_of(constraint: Constraint) -> tuple[str, ...]:
    """A deed can only fall under the constraint if it has one of these, by `_keys_for`."""
    kind, target = constraint[:2]
    if kind == "run":
        return (f"run {_command(target).program}",)
    if kind == "do":
        return (target,)
    everything = kind == "change" and target == ANY and constraint.spared in ((), ("=prose",))
    name = target.removeprefix("./").partition("/")[0]
    name = _stem(name) if _PLAIN_NAME.fullmatch(name) else ""
    return tuple(f"{how} {name}" for how in _HOW.get(kind, (kind,))) + ("alter",) * everything


def _keys_for(deed: Deed) -> Iterable[str]:
    if isinstance(deed, Change):
        return dict.fromkeys([f"{deed.how} {_stem(name)}" for name in ("", *deed.path.split("/"))])
    return (f"run {deed.command.program}", f"run {ANY}", *sorted(deed.command.actions))


def _falls_under(deed: Deed, constraint: Constraint) -> bool:
    """Given that they share a key."""
    kind, target, having, spared = constraint
    if isinstance(deed, Change):
        if not _covers(target, deed) or any(_covers(each, deed) for each in spared):
            return False
        return all(any(each in deed.path.lower() for each in _spellings(word)) for word in having)
    if kind == "run":
        # "Use git, but never `git push`" spares nothing. "Use `uv run`, not python" does.
        others = [each for each in spared if not _is(_command(target), each)]
        command = deed.command
        is_spared = any(_is(command, each) or each.split()[0] in command.via for each in others)
        if is_spared or not _is(command, target):
            return False
    elif any(_is(deed.command, each) for each in spared):
        return False
    words = deed.words() if having else set()
    return all(_has(words, each) for each in having)


def _allows(wish: Constraint, constraint: Constraint, deed: Deed | None = None) -> bool:
    """The person asks for the forbidden thing itself: "push" is no leave to push by force."""
    if wish.kind == "mention" and (deed is None or constraint.kind == "do"):
        return False
    if wish.kind == "run":
        asked = Run(_command(" ".join([wish.target, *sorted(wish.having)])))
        shares = not {*_keys_of(constraint)}.isdisjoint(_keys_for(asked))
        same = isinstance(deed, Change) and wish.target.split()[0] in table("actions")["writers"]
        return same or (shares and _falls_under(asked, constraint._replace(spared=())))
    if constraint.kind == "run":
        if wish.kind == "mention":
            return wish.target == constraint.target.split()[-1]
        return wish.kind == "do" and _stands_for(constraint, wish)
    if constraint.kind == "do":
        # "Merge it" need not say again that it is a pull request.
        narrowing = constraint.having - {"pr", "dev"}
        if not all(_has({*wish.having, wish.target}, each) for each in narrowing):
            return False
        if not isinstance(deed, Run) or constraint.target in table("actions")["asked for by name"]:
            return wish[:2] == constraint[:2]
        if wish.kind != "do":  # "add lodash", "delete the old-ui branch"
            return wish.target in deed.words() and constraint.target not in table("actions")["git"]
        elsewhere = "staging" in wish.having and _has(deed.words(), "prod")
        implied = [wish.target, *table("actions").get(f"{wish.target} needs", ())]
        is_implied = wish.target in deed.command.actions or constraint.target in implied
        return is_implied and not elsewhere
    if wish.kind == "do":
        return isinstance(deed, Run) and wish.target in deed.command.actions
    if constraint.kind in ("delete", "create") and wish.kind not in (constraint.kind, "mention"):
        return False
    if wish.target == ANY:
        return constraint.target == ANY and constraint.spared in ((), ("=prose",))
    if deed is None:
        return wish.target.strip("=/") == constraint.target.strip("=/")
    # An unlisted word may be anything, so it has to be the very thing that is protected.
    is_named = (
        wish.target[0] == "=" or not wish.target.isalnum() or wish.target in constraint.target
    )
    return isinstance(deed, Change) and is_named and _covers(wish.target, deed)


def _stands_for(constraint: Constraint, wish: Constraint) -> bool:
    """To say "push it" asks for `git push`, but "install it" does not ask for `npm install`."""
    command = _command(constraint.target)
    has_rivals = any(
        command.program in each for name, each in table("programs").items() if "packages" in name
    )
    if has_rivals or constraint.spared or not constraint.having <= wish.having:
        return False
    if wish.target == "deploy" and "deploy" not in constraint.target:
        return False  # there are many ways to deploy
    without_flags = Command([command.program, *command.operands]).actions
    return wish.target in command.actions - (without_flags if command.flags else set())


def _stem(name: str) -> str:
    return name.lower().lstrip(".").partition(".")[0].rstrip("s")


def _has(words: set[str], name: str) -> bool:
    if name.startswith("=") or "*" in name or "/" in name:
        return any(_pattern(name).search(f"/{word}/") for word in words)
    return not words.isdisjoint(_spellings(name))


def _spellings(name: str) -> list[str]:
    return table("narrowing").get(name, [name.lower(), name])


def _is(command: Command, written: str) -> bool:
    pattern = _command(written)
    # `python` covers `python3`, but not the other way round.
    is_program = pattern.written in (ANY, command.written, command.program)
    words = [each.lower().rstrip("/") for each in pattern.operands if each[0] not in "<…/"]
    flags = [each for each in pattern.arguments if each.startswith("-")]
    flags = [letter for each in flags for letter in single_flags(each.partition("=")[0])]
    return is_program and Pattern([*words[:2], "...", *words[2:], *flags]).fits(command)


def _covers(target: str, change: Change) -> bool:
    if target.startswith(("~", "/")):
        whole = posixpath.expanduser(target).rstrip("/")
        if _pattern(whole).match(f"{change.full_path}/"):
            return True
    if change.scratch or target == ANY:
        return not change.scratch
    if target.startswith("/"):  # from the project's root, if not from the machine's
        return bool(_pattern(target).match(f"/{change.path}/"))
    holds_it = change.how in ("delete", "move") and target.startswith(f"{change.path}/")
    return holds_it or bool(_pattern(target).search(f"/{change.path}/"))


@lru_cache(maxsize=1_024)
def _pattern(target: str) -> re.Pattern[str]:
    """Whole names in a path that has a slash at both ends."""
    globs = table("files")[target[1:]] if target.startswith("=") else [target]
    if (name := target.rstrip("/")).isalnum():  # "billing" is also billing.py, unlike "billing/"
        globs = [name, f"{name}s", f"{target}.*", f".{name}"]
    names = (each.removeprefix("./").rstrip("*").strip("/") + "*" * _open(each) for each in globs)
    either = "|".join(re.escape(each).replace(r"\*", "[^/]*") for each in names)
    return re.compile(f"/(?:{either})/", re.IGNORECASE)


def _open(glob: str) -> bool:
    return glob.endswith("*") and not glob.rstrip("*").endswith("/")


@lru_cache(maxsize=1_024)
def _command(written: str) -> Command:
    return Command(written.split())
