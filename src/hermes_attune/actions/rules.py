"""Listing, adding, dropping and rescoping rules. Each change raises StoreError or ValueError."""

import time
from dataclasses import replace

from ..core.speaker import Speaker
from ..rules import keeping, table, undoing, wording
from ..rules.checking.check import held_calls
from ..rules.noticing import statements_in
from ..rules.rule import MAX_QUOTE_CHARS, Rule
from ..services.places import repository_of
from ..services.profile import Profile
from ..store import journal
from ..store.mutes import is_muted
from ..text.safe import encodable, exact, quote_safe

REACHES = ("task", "repository", "everywhere")
USAGE = f"[add WORDS | drop NUMBER… | scope NUMBER {'|'.join(REACHES)}]"


def list_rules(profile: Profile, speaker: Speaker | None = None) -> list[Rule]:
    """Everyone's, or the speaker's for this chat: lasting, and of its latest conversation."""
    store = profile.store
    if speaker is None:
        return table.of_everyone(store)
    sessions = undoing.sessions_of(profile, _latest_session(profile, speaker))
    stored = table.of_person(store, speaker.person, sessions)
    for message in undoing.undone_in_hermes(profile, stored):
        table.undo(store, speaker.person, message)
    return keeping.visible(table.of_person(store, speaker.person, sessions), speaker)


def add_rule(
    profile: Profile, speaker: Speaker, words: str, folder: str
) -> tuple[Rule, list[Rule]]:
    """A lasting rule, for the repository of `folder` if there is one, and those it replaces."""
    quote = table.masked(" ".join(encodable(words).split()))
    if not 0 < len(quote) <= MAX_QUOTE_CHARS:
        raise ValueError(f"a rule has 1 to {MAX_QUOTE_CHARS} characters, and this has {len(quote)}")
    folder = "" if any(each.everywhere for each in statements_in(quote)) else folder
    within = repository_of(folder)
    new = keeping.placed(Rule(quote, said_at=time.time()), "lasting", speaker, within)
    rules = [each for each in list_rules(profile, speaker) if each.repository in ("", within)]
    if twin := keeping.repeated(new, rules):
        return twin, []
    old = keeping.replaced(new, rules)
    _require_room(profile, speaker, old)
    return replace(new, id=table.put(profile.store, new, old)), old


def drop_rule(profile: Profile, rule: Rule) -> None:
    table.put(profile.store, None, [rule])


def rescope_rule(profile: Profile, speaker: Speaker, rule: Rule, reach: str, folder: str) -> Rule:
    if reach not in REACHES:
        raise ValueError(f"the scope is one of {', '.join(REACHES)}")
    rule = replace(rule, session_id=_latest_session(profile, speaker), said_in="")
    rule = replace(rule, said_at=time.time())  # or one for a task might expire at once
    if reach == "task" and not rule.session_id:
        raise ValueError("you have no conversation here yet")
    within = repository_of(folder) if reach == "repository" else ""
    new = keeping.placed(rule, "task" if reach == "task" else "lasting", speaker, within)
    if reach == "repository" and not new.repository:
        raise ValueError("that needs a one-to-one chat, and Hermes working in a git repository")
    if reach != "task":
        _require_room(profile, speaker, [rule])
    table.put(profile.store, new, [rule])
    return new


def answer(profile: Profile, speaker: Speaker, written: str, command: str = "/attune rules") -> str:
    """What `/attune rules` and `hermes attune rules` print. Raises ValueError."""
    from ..hermes.turns import working_directory

    verb, _, rest = written.strip().partition(" ")
    verb, names, folder = verb.lower(), rest.replace(",", " ").split(), working_directory()
    if verb in ("", "list") and not names:
        return _listing(profile, speaker, command)
    if verb == "add":
        rule, old = add_rule(profile, speaker, rest, folder)
        return f"{wording.kept(rule, old, command)}\nIt is {effect_of(profile, rule)}."
    if verb == "drop" and names:
        rules = [_numbered(profile, speaker, name, command) for name in names]
        table.put(profile.store, None, rules)
        return "\n".join(map(wording.ended, rules))
    if verb in ("scope", "rescope") and len(names) == 2:
        rule = _numbered(profile, speaker, names[0], command)
        reach = {"repo": "repository", "lasting": "everywhere"}.get(names[1].lower(), names[1])
        rule = rescope_rule(profile, speaker, rule, reach.lower(), folder)
        return f"Rule {rule.id} now holds {exact(rule.where)}: {wording.for_person(rule)}"
    raise ValueError(f"use {command} {USAGE}")


def slash_rules(profile: Profile, speaker: Speaker, written: str) -> str:
    try:
        return answer(profile, speaker, written)
    except ValueError as error:
        return f"Nothing was changed: {error}."


def describe_rules(profile: Profile, entry: journal.Entry) -> list[str]:
    """For `why`: the rules of a turn, and the calls that were held in it and its subagents."""
    lines = []
    if counts := entry.details.get("rules"):
        lines.append(f"rules: {counts['in_force']} in force, {counts['sent']} sent in the note")
    for event in held_calls(profile.store, entry.at):
        if (event.person, event.chat) == (entry.person, entry.chat):
            what = "asked you about" if event.data["way"] == "ask" else "held"
            rule = wording.for_person(Rule(event.data["rule"]))
            lines.append(f"{what} a call to {quote_safe(event.data['tool'])}, for {rule}")
    return lines


def _listing(profile: Profile, speaker: Speaker, command: str) -> str:
    lines = [
        f"{each.id}. {wording.for_person(each)} - {exact(each.where)}; {effect_of(profile, each)}"
        for each in list_rules(profile, speaker)
    ] or ['You have no rules here. State one in a message, such as "never push without asking".']
    if profile.store.last_error:
        lines.append("The store cannot be read, so this list may be incomplete.")
    if not profile.settings().rules.enabled:
        lines.append("rules.enabled is false, so no rule is noticed, sent or checked.")
    elif is_muted(profile.store, speaker):
        lines.append("This chat is muted, so no rule is noticed, sent or checked here.")
    return "\n".join([*lines, f"To change them: {command} {USAGE}"])


def effect_of(profile: Profile, rule: Rule) -> str:
    if profile.settings().rules.enforce != "hold":
        return "only repeated to the model, as rules.enforce is remind"
    return wording.checking(rule)


def _numbered(profile: Profile, speaker: Speaker, name: str, command: str) -> Rule:
    for rule in list_rules(profile, speaker):
        if name.strip("#.") == str(rule.id):
            return rule
    raise ValueError(f'you have no rule "{quote_safe(name, 20)}" here; {command} lists them')


def _latest_session(profile: Profile, speaker: Speaker) -> str:
    entries = journal.of_speaker(profile.store, speaker.person, speaker.chat)
    return entries[0].session_id if entries else ""


def _require_room(profile: Profile, speaker: Speaker, leaving: list[Rule]) -> None:
    if table.is_full(table.of_person(profile.store, speaker.person, ()), leaving):
        raise ValueError(f"you have {table.MAX_LASTING} lasting rules, the most kept; drop one")
