"""Letting the model choose among the project's own names, and never among invented ones."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

from ...core.calls import ToolCall
from ...core.errors import SourceError
from ...services.git import Repository
from ...services.threads import spawn
from ...text.phrases import without_passcodes
from ...text.safe import exact
from ..parser import Marker
from ..prompt import offering
from ..resolvers import Outcome, TermResolver
from ..wording import NOT_IN_PROJECT, located
from .definitions import Definition
from .ranking import Description
from .search import Project

COMMENT_CHARS = 120
_CHANGED = "(?:(?:chang|edit|modifi|touch|sav|updat)(?:ed|ing)|work(?:ed|ing) on)"
_LATELY = "(?:last|latest|just|just now|(?:most )?recent(?:ly)?)"
_LAST_CHANGED = re.compile(
    rf"(?=.*{_CHANGED})(?=.*{_LATELY})(?:(?:the|that|which|my|i|we|i['’]ve|we['’]ve|have|was|were"
    rf"|{_LATELY}|{_CHANGED}|(?P<file>file))(?: |$))+(?(file)|(?!))"
)
# Besides what people label as a password: a value given to a key, and anything that looks random.
_SECRET = re.compile(
    r"(?i)((?:key|secret|token|passw(?:or)?d|pwd)\w*[\"']? ?[:=] ?)\S+"
    r"|(?<![\w+/=-])(?=[\w+/=-]*\d)[\w+/=-]{20,}"
)


@dataclass(frozen=True)
class ProjectResolver:
    """For `ask` markers. What is not about the project is left to `terms`."""

    terms: TermResolver
    cwd: str
    calls: Sequence[ToolCall]

    def resolve(self, marker: Marker, timeout: float) -> Outcome:
        description, deadline = Description(marker.query), time.monotonic() + timeout
        by_time = _LAST_CHANGED.fullmatch(marker.query.lower()) and not marker.rejected

        def search() -> tuple[Project | None, list[Definition]]:
            if description.is_general or not (repository := Repository.containing(self.cwd)):
                return None, []
            project = Project(repository, self.cwd, self.calls)
            if by_time:
                return project, project.changed_last()
            return project, project.candidates(description, deadline - timeout * 2 / 3)

        try:
            # Reading stops at a third of the time, but one call of git can outlast all of it.
            project, found = spawn(search, "project").result(timeout / 2)
        except (SourceError, TimeoutError) as error:
            if description.is_ours:
                return Outcome(failure=NOT_IN_PROJECT, cause=str(error) or "git is too slow")
            project, found = None, []
        if project and by_time:
            return _outcome(found)
        found = [each for each in found if _located(each) not in marker.rejected]
        if project and description.is_ours and not (found or self.terms.conversation):
            return _outcome([])
        answer = self.terms.resolve(marker, deadline - time.monotonic(), _hints(found))
        chosen = [each for term in answer.found for each in _chosen(term, found)]
        if project and description.is_ours and not chosen:
            # The conversation may have named something that the search did not rank.
            named = (each for term in answer.found for each in project.find(term, deadline))
            chosen = [each for each in named if _located(each) not in marker.rejected]
        stray_label = found and any(re.fullmatch(r"P\d+", term) for term in answer.found)
        is_ours = chosen or stray_label or (project and description.is_ours)
        return _outcome(chosen) if is_ours else answer


def _hints(found: Sequence[Definition]) -> list[str]:
    lines = []
    for number, each in enumerate(found, 1):
        summary = " ".join(each.comment.strip().partition("\n\n")[0].split())[:1_000]
        comment = exact(_SECRET.sub(r"\1…", without_passcodes(summary)), COMMENT_CHARS)
        owner = f" (of {each.parent})" if each.parent else ""
        lines.append(f"P{number}: {_located(each)}{owner}{comment and ' - '}{comment}")
    return offering(lines)


def _chosen(term: str, found: Sequence[Definition]) -> list[Definition]:
    """A model may answer with the label, the name, the path or the whole line."""
    if label := re.match(r"P([1-9]\d?)(?:$|[:.)] ?| )", term):
        return list(found[int(label[1]) - 1 : int(label[1])])
    name = term.removesuffix("()")
    return [
        each
        for each in found
        if name in (each.name, _located(each), f"{each.parent}.{each.name}")
        or name == f"{each.name} ({each.path})"
    ]


def _located(definition: Definition) -> str:
    return located(*_name_and_path(definition))


def _name_and_path(definition: Definition) -> tuple[str, str]:
    path = exact(definition.path, 300)
    return path if definition.kind == "file" else exact(definition.name), path


def _outcome(chosen: Sequence[Definition]) -> Outcome:
    pairs = list(dict.fromkeys(map(_name_and_path, chosen)))[:2]
    names, paths = [name for name, _ in pairs], [path for _, path in pairs]
    return Outcome(names, paths, failure="" if pairs else NOT_IN_PROJECT)
