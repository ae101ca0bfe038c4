"""What a person's words forbid, and what they ask for. Whatever is in doubt forbids nothing."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ..tables import table
from .clauses import THINGS, VERBS, Words, clauses_of, has, split
from .vocabulary import Word, tagged

ANY = "*"
MAX_CHARS = 6_000
_OFFER_CHARS, _MAX_UNKNOWN_WORDS = 600, 3
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。？])(?=.)")
_ASIDES = frozenset({"filler", "the", "existing", "new", "yet", "leave", "light", "before", "move"})
_CURT = frozenset({"filler", "unknown", "it", "run", "light", "change"})
_OBJECTS = THINGS | {"unknown", "abstract", "anything", "file", "code", "narrow"}


class Constraint(NamedTuple):
    kind: str
    """`run` a command, `do` an action, or `change`, `edit`, `move`, `create` or `delete` files.

    What a person asks for has the same form, or is the bare `mention` of a file or program.
    """
    target: str
    """A command, an action of commands.txt, a path, or `=` and a noun of files.txt."""
    having: frozenset[str] = frozenset()
    """Words that the command or the path must also have."""
    spared: tuple[str, ...] = ()
    """Commands or paths that it does not cover."""

    def describe(self) -> str:
        """A few words, such as `running npm`."""
        verb = {"run": "running ", "do": "", "edit": "editing existing "}.get(self.kind)
        verb = f"{self.kind[:-1]}ing " if verb is None else verb
        target = self.target.lstrip("=") if self.target != ANY else "files"
        if self.kind == "do":
            target = table("actions").get(target, [target])[0]
        having = f" ({', '.join(sorted(self.having))})" if self.having else ""
        spared = ", ".join(each.lstrip("=") for each in self.spared if self.kind != "run")
        return f"{verb}{target}{having}{f' other than {spared}' if spared else ''}"


class Reading(NamedTuple):
    forbidden: tuple[Constraint, ...]
    wanted: tuple[Constraint, ...]
    agrees: bool
    """It opens with a yes."""
    is_curt: bool
    """It says so little, as "please" or "grab it" do, that it can only go along with an offer."""


@lru_cache(maxsize=1_024)
def read(text: str) -> Reading:
    forbidden: list[Constraint] = []
    wanted: list[Constraint] = []
    chosen: dict[str, frozenset[str]] = {}
    folders: set[str] = set()  # "in web/, use pnpm" says nothing of the rest
    paths: Words = []
    verb, clauses = "", clauses_of(text[:MAX_CHARS])
    for stance, words in clauses:
        for phrase in _phrases(words, verb if stance == "forbids" else "", paths):
            verb = _verb(phrase)
            if verb == "use" and has(phrase, "command") and stance == "asks":
                verb = "run"  # in "use go test, not ginkgo", the second is a program too
            if stance == "forbids":
                forbidden += _forbidden(phrase)
            elif stance == "asks":
                wanted += _things(phrase, sure=False) + _mentions(phrase)
                forbidden += _all_else(phrase)
                chosen |= (choices := _choices(phrase))
                folders |= {each for each in _texts(phrase, "path") if choices and each[-1] == "/"}
        paths = [word for word in words if _files([word]) or " " in word.text] or paths
    forbidden += _rivals(chosen, {each.target for each in forbidden})
    for at, ban in enumerate(forbidden):
        having = ban.having | folders if ban.kind == "run" else ban.having
        forbidden[at] = ban._replace(having=having, spared=ban.spared + _spared(ban, wanted))
    agrees = any(each.stance == "asks" and has(each.words[:2], "yes") for each in clauses[:2])
    tags = [word.tag for each in clauses for word in each.words]
    is_curt = 0 < len(tags) <= 3 and _CURT.issuperset(tags) and "?" not in text
    return Reading(tuple(dict.fromkeys(forbidden)), tuple(dict.fromkeys(wanted)), agrees, is_curt)


def _spared(ban: Constraint, wanted: list[Constraint]) -> tuple[str, ...]:
    """What the same text allows: another command, or a file within the protected folder."""
    if ban.kind in ("run", "do"):
        runs = [each.target for each in wanted if each.kind == "run"]
        return tuple(each for each in runs if ban.kind == "run" or " -" in each)
    folder = f"{ban.target.strip('=/')}/"
    return tuple(each.target for each in wanted if each.target.rstrip("/").startswith(folder))


def read_offer(reply: str) -> list[Constraint]:
    """What a yes agrees to: the last thing that the agent's closing question is about."""
    sentences = _SENTENCE_END.split(reply[-_OFFER_CHARS:].strip())[-3:]
    if not any(each.endswith(("?", "？")) or has(tagged(each), "if", "ask") for each in sentences):
        return []
    for sentence in reversed(sentences):
        phrases = (
            each for clause in clauses_of(sentence) for each in _phrases(clause.words, "", [])
        )
        if offer := [thing for phrase in phrases for thing in _things(phrase, sure=False)]:
            return offer + [Constraint("delete", ANY)] * has(tagged(sentence), "delete")
    return []


def _phrases(words: Words, verb: str, paths: Words) -> Iterator[Words]:
    """One for each item of a list, with the verb or object that the items share."""
    items = [words] if has(words, "except", "only") else split(words, "or", "and")
    for at, item in enumerate(items):
        last = items[-1]
        action = _action(items[at - 1]) if at else ""
        if action and not has(item, *VERBS, "noun", "command"):  # "push to main or develop"
            item = items[at] = [Word("noun", action), Word("to"), *item]
        elif not has(item, *VERBS) and not _action(item):
            sharing = next((each for each in items[at::-1] + items if _verb(each)), [])
            fallback = "change" if has(words, "leave") else verb
            item = [Word(_verb(sharing) or fallback or "filler"), *item]
        if not has(item, *_OBJECTS):
            item = item + [word for word in last if word.tag in _OBJECTS and not _action(last)]
        elif _action(item) and _action(last) and not has(item, "narrow"):
            item = item + [word for word in last if word.tag == "narrow"]
        yield item if has(item, *_OBJECTS, "yet") else item + paths


def _forbidden(phrase: Words) -> list[Constraint]:
    if not has(phrase, "except"):
        return _things(phrase, sure=True)
    at = next(at for at, word in enumerate(phrase) if word.tag == "except")
    before, after = phrase[:at], phrase[at + 1 :]
    if not _files(after):  # Chinese and Japanese put the word after what it spares
        before, after = [Word(_verb(phrase))], before
    spared = tuple(_files(after))
    found = _things([*before, Word(_verb(phrase))], sure=True) if spared else []
    return [each._replace(spared=spared) for each in found if each.kind not in ("run", "do")]


def _all_else(phrase: Words) -> Iterator[Constraint]:
    """What is forbidden by being left out, as in "only touch src/" or "just explain"."""
    tags = [word.tag for word in phrase if word.tag not in (*_ASIDES, "brief")]
    # This stops nearly every edit, so nothing in the phrase may suggest another reading.
    is_plain = not has(phrase, "abstract", "look", "run", "use", "outcome", "command")
    if "only" in tags and "change" in tags and _files(phrase) and is_plain and not _action(phrase):
        yield Constraint("change", ANY, spared=tuple(_files(phrase)))
    elif any({*tags[at : at + 2]} in ({"only", "talk"}, {"just", "talk"}) for at in range(3)):
        yield Constraint("change", ANY)


def _mentions(phrase: Words) -> list[Constraint]:
    """There are too many ways to ask for a thing to list them, so naming it is enough."""
    if has(phrase, "look", "talk", "use", "fix"):
        return []
    pairs = pairwise([Word(""), *phrase])
    named = [word.text for before, word in pairs if word.tag == "command" and before.tag != "the"]
    if not has(phrase, *VERBS):
        nouns = {*_texts(phrase, "noun")} & {*table("files")["single files"]}
        named += _texts(phrase, "path") + [f"={each}" for each in nouns]
    if has(phrase, "it"):  # "apply it"
        named += [word.text.lower() for word in phrase if word.tag in ("run", "unknown")]
    return [Constraint("mention", each) for each in named if each]


def _choices(phrase: Words) -> dict[str, frozenset[str]]:
    """The programs that are to be used, each with what for."""
    for_packages = Word("noun", "package") in phrase or Word("noun", "install") in phrase
    if not (for_packages or has(phrase, "use", "only")):
        return {}
    programs = [each.split()[0] for each in _programs(phrase)]
    return dict.fromkeys(programs, frozenset({"package"} if for_packages else ()))


def _rivals(chosen: dict[str, frozenset[str]], named: set[str]) -> Iterator[Constraint]:
    for family, members in table("programs").items():
        for choice in chosen.keys() & members if family != "other" else ():
            rivals = (each for each in members if each not in named and each not in chosen)
            yield from (Constraint("run", each, chosen[choice]) for each in rivals)


def _things(phrase: Words, *, sure: bool) -> list[Constraint]:
    """What a phrase is about. To be `sure`, as for a ban, every part of it must be understood."""
    verb, action, commands = _verb(phrase), _action(phrase), _programs(phrase)
    having = frozenset(_texts(phrase, "narrow", "flag"))
    is_abstract = has(phrase, "abstract") and action != "send" and not (commands and verb == "use")
    is_unclear = len(_texts(phrase, "unknown")) > _MAX_UNKNOWN_WORDS and not commands
    if sure and (is_abstract or is_unclear or has(phrase, "sometimes", "outcome", "i")):
        return []
    if sure and (commands or action or verb == "run"):
        having |= _qualifiers(phrase)
    if any(" " in each for each in commands):
        verb = "run"
    elif not sure and verb not in ("use", "run") and not has(phrase, "yes", "only", "at"):
        # "The npm package" does not ask for npm, but "rm old.txt" asks for rm.
        commands = commands if has(phrase[:2], "command") and has(phrase, "path") else []
    found = _actions(phrase, action, having, sure) if action else []
    if not sure and Word("noun", "sudo") in phrase:
        found.append(Constraint("do", "sudo"))
    if commands and verb not in ("change", "delete") and (not action or not sure or verb == "use"):
        having |= {action} if action and sure else set()  # "don't use npm to install"
        runs = [Constraint("run", each, having) for each in commands if "whole" not in having]
        return runs if sure else runs + found
    if action:
        return found
    if verb in ("change", "fix", "create", "delete") or (verb == "" and has(phrase, "code")):
        return _changes(phrase, verb, having, sure)
    if Word("noun", "pr") in phrase or (sure and Word("noun", "cron") in phrase):  # "no PRs"
        is_read = has(phrase, "look", "talk", "abstract")
        return [] if is_read else _changes(phrase, "create", having, sure)[:1]
    if verb == "run" and has(phrase, "anything") and not has(phrase, "unknown", "path"):
        return _changes(phrase, "change", having, sure)
    names = _texts(phrase, "name", "path") if verb else []
    runnable = [each for each in _texts(phrase, "noun") if each in table("commands")]
    if runnable and (verb or not has(phrase[: phrase.index(Word("noun", runnable[0]))], "the")):
        noun = runnable[-1 if verb else 0]  # "run the migration tests", "test the migration"
        named = _named(phrase, Word("noun", noun)) if sure else []
        return [Constraint("do", noun, having | {*named, *names})]
    if verb == "run" and not names and not has(phrase, "light"):
        names = [" ".join(_named(phrase, None))]
    flags = [Constraint("run", f"{ANY} {flag}") for flag in _texts(phrase, "flag")]
    return [Constraint("run", name, having) for name in names if name] or flags


def _actions(phrase: Words, action: str, having: frozenset[str], sure: bool) -> list[Constraint]:
    named = _named(phrase, Word("noun", action))
    if Word("noun", "branch") in phrase and Word("noun", "publish") in phrase:
        named = ["release"]
    having |= ({*_texts(phrase, "noun")} & table("narrowing").keys()) - {action, "package"}
    having |= {*_texts(phrase, "command")}
    named = [each.removeprefix("origin/") for each in _texts(phrase, "name", "path")] + named
    if action == "push" and "--force" in having:
        action, having = "force_push", having - {"--force"}
    if action == "send" and Word("noun", "email") in phrase:
        action = "email"
    if action == "install" and has(phrase, "new"):
        action = "create package"
    if not sure:
        return [Constraint("do", action, having | {*named, *_texts(phrase, "unknown")})]
    if action in ("commit", "push", "stage") and not has(phrase, "to"):
        if files := _files(phrase):
            return [Constraint("do", "stage", frozenset({each})) for each in files]
        if named:
            return []  # "never commit debugging prints"
    return [Constraint("do", action, having | {*named[:1]})]


def _changes(phrase: Words, verb: str, having: frozenset[str], sure: bool) -> list[Constraint]:
    kind = verb if verb in ("create", "delete") else "change"
    actions = [f"{kind} {noun}" for noun in _texts(phrase, "noun")]
    found = [Constraint("do", each, having) for each in actions if each in table("commands")]
    files, named = _files(phrase), _named(phrase, None) + _texts(phrase, "command")
    if not sure:
        is_action = bool(found)
        # "Fix the tests" is no leave to rewrite them, and "the nginx config" is not any config.
        is_loose = has(phrase, "it") or not has(phrase, "path")
        files = [each for each in files if each != "=config" or not has(phrase, "unknown")]
        files = [each for each in files if verb != "fix" or not ("test" in each and is_loose)]
        is_part = has(phrase, "path") or (has(phrase, "abstract") and not has(phrase, "file"))
        found += [Constraint(kind, each) for each in files + _texts(phrase, "unknown", "command")]
        if kind == "create" and not has(phrase, "file", "path", "noun", "new"):
            kind = "change"  # "add a helper" does not ask for a new file
        is_general = has(phrase, *VERBS) and not is_action and not (kind == "delete" and is_part)
        return found + [Constraint(kind, ANY)] * is_general
    if kind == "change":
        kind = "move" if has(phrase, "move") else "edit" if has(phrase, "existing") else kind
    if kind == "create" and not has(phrase, "new", "file") and _texts(phrase, "path", "code"):
        kind = "change"
    if named and has(phrase, "path"):
        # "The timeout in app.py" is not the file, but "my notes in ~/notes" are the folder.
        return [Constraint(kind, each) for each in files if "." not in each.rpartition("/")[2]]
    if found or files:
        return found + [Constraint(kind, each, having | {*named}) for each in files]
    if len(named) == 1 and (kind != "create" or has(phrase, "file")) and verb != "fix":
        return [Constraint(kind, named[0])]
    if having and kind == "change" and not named:  # "don't touch production"
        return [Constraint("do", each, having) for each in ("alter", "deploy", "restart")]
    is_vague = has(phrase, "it", "unknown", "the") and not has(
        phrase, "yet", "anything", "file", "code"
    )
    if (
        named
        or is_vague
        or has(phrase, "noun")
        or (has(phrase, "leave") and has(phrase, "unknown"))
    ):
        return []
    if kind == "create" and not has(phrase, "file"):
        kind = "change"
    erasing = [Constraint("do", "erase")] * (kind == "delete" and not has(phrase, "file", "code"))
    if kind == "delete" and has(phrase, "code"):
        return []
    return [Constraint(kind, ANY, having, ("=prose",) if has(phrase, "code") else ()), *erasing]


def _qualifiers(phrase: Words) -> set[str]:
    """A ban on tests "in watch mode" covers only a command that says so."""
    words = [each for each in phrase if each.text not in ("a", "the")]  # unlike "for this ticket"
    return {
        word.text
        for before, word in pairwise(words)
        if before.tag == "at" and before.text.isascii() and word.tag == "unknown"
    }


def _verb(phrase: Words) -> str:
    """In "make changes" and "use sed to edit", the later verb says more."""
    verbs = [word.tag for word in phrase if word.tag in VERBS] or ["create"] * has(phrase, "new")
    if has(phrase, "command") and {"use", "run"} & {*verbs}:
        return "use" if "use" in verbs else "run"
    return next(
        (each for each in ("delete", "change", "fix", "create", *verbs) if each in verbs), ""
    )


def _action(phrase: Words) -> str:
    """A word such as "push" or "deploy", unless it is a noun, as in "edit the deploy script"."""
    leads = ("change", "delete", "fix") + ("the",) * (not has(phrase, "run", "leave"))
    for before, word in zip([Word(""), *phrase], phrase, strict=False):
        if (
            word.tag == "noun"
            and word.text in table("actions")["verbs"]
            and before.tag not in leads
        ):
            return word.text
    return ""


def _programs(phrase: Words) -> list[str]:
    """In "use uv for Python", only the first is meant to run."""
    commands = _texts(phrase, "command")
    return [each for each in commands if each not in table("subcommands")["languages"]] or commands


def _files(phrase: Words) -> list[str]:
    if paths := _texts(phrase, "path", "name"):
        return paths
    nouns = [f"={each}" for each in _texts(phrase, "noun") if each in table("files")]
    return [each for each in nouns if each != "=config"][:1] or nouns


def _named(phrase: Words, head: Word | None) -> list[str]:
    """Unlisted words where an object stands. The rest are taken for asides."""
    words = [word for word in phrase if word.tag not in _ASIDES]
    named = []
    for before, word, after in zip([Word(""), *words], words, [*words[1:], Word("")], strict=False):
        follows = before.tag in VERBS or before.tag in ("to", "file") or before == head
        follows = follows or (before.tag == "at" and head is None and not has(phrase, *THINGS))
        follows = follows or (before.tag == "not" and head is None and not after.tag)
        leads = after.tag in ("file", "code", "object") or (after == head and before.tag != "not")
        if word.tag == "unknown" and (follows or leads or before.text in named):
            named.append(word.text)
    return named


def _texts(phrase: Words, *tags: str) -> list[str]:
    return [word.text for word in phrase if word.tag in tags]
