"""The bytes of the tool list on the wire, whole and folded.

python -m benchmarks.folding_size
"""

from benchmarks.folding_tools import Entries, registered, sent_by_cli
from hermes_attune.formats.requests import compact
from hermes_attune.routing.fold.toolbox import Toolbox
from hermes_attune.routing.fold.turn_router import fold_entries


def main() -> None:
    whole = sent_by_cli({"mode": "off"})
    folded = sent_by_cli({"mode": "narrow", "fallback": "fold"})
    _show("stock CLI, as sent here", whole, folded)
    _show("the same without browser tools", _without_browser(whole), _without_browser(folded))
    everything = registered()
    toolbox = Toolbox.of(everything)
    _show("every built-in tool", everything, fold_entries(everything, toolbox, toolbox.folds))


def _without_browser(entries: Entries) -> Entries:
    """Hermes lists these only on a machine that can run a browser."""
    return [each for each in entries if not each["function"]["name"].startswith("browser_")]


def _show(title: str, whole: Entries, folded: Entries) -> None:
    before, after = (len(compact(each).encode()) for each in (whole, folded))
    changed = sum(a != b for a, b in zip(whole, folded, strict=True))
    print(
        f"{title:32}{len(whole):3} tools, {changed:2} folded  "
        f"{before:7,} -> {after:7,} bytes  {after / before:.3f}"
    )


if __name__ == "__main__":
    main()
