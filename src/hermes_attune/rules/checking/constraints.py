"""What a rule's words forbid, in a form that a tool call can be checked against."""

import re
from dataclasses import dataclass

_FORBIDDEN = re.compile(r"\b(?:never|not|don't) (?:use |run )?(npm|pnpm|yarn|pip|push|commit)\b")


@dataclass(frozen=True)
class Constraint:
    target: str

    def describe(self) -> str:
        """A few words, such as `running npm`."""
        return f"running {self.target}"


def constraints_of(quote: str) -> tuple[Constraint, ...]:
    """Empty if the rule can only be repeated."""
    return tuple(map(Constraint, _FORBIDDEN.findall(quote.lower())))


def same(quote: str, other: str) -> bool:
    """Both rules are checked, and forbid the same things."""
    return bool(found := set(constraints_of(quote))) and found == set(constraints_of(other))


def contradict(quote: str, other: str) -> bool:
    """One rule asks for what the other forbids."""
    return permits(quote, other) or permits(other, quote)


def permits(words: str, quote: str) -> bool:
    """A person's words ask for, or allow, something that the rule forbids."""
    forbidden = set(constraints_of(quote)) - set(constraints_of(words))
    return any(each.target in words.lower().split() for each in forbidden)
