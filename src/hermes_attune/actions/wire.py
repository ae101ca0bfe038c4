"""`doctor --wire`: judging what a probe's requests held."""

from itertools import pairwise

from ..formats.calls import is_held
from ..formats.messages import text_of
from ..hermes.probe import wire
from ..hermes.probe.scratch import HermesFailed, extends, newest_message
from ..services.profile import Profile
from ..text.files import UnreadableFile
from ..text.safe import quote_safe, without_secrets
from .checks import Check
from .host_checks import is_installed

_OTHER_PLUGINS = "try it with your other plugins disabled"


def doctor_checks(profile: Profile) -> list[Check]:
    if not is_installed():
        return [Check("wire", "fail", "it needs Hermes; run `hermes attune doctor --wire`")]
    try:
        recording = wire.record(profile.home)
    except (HermesFailed, UnreadableFile) as error:
        return [Check("wire", "fail", quote_safe(without_secrets(str(error)), 500))]
    return judge(recording)


def judge(recording: wire.Recording) -> list[Check]:
    return [_note(recording), _prefix(recording), _folding(recording)]


def _note(recording: wire.Recording) -> Check:
    turns = (recording.first_turn, recording.second_turn)
    counts = [newest_message(requests[0]).count(wire.NUDGE) for requests in turns]
    if counts == [1, 1]:
        return Check("wire note", "ok", "arrived exactly once, on a new and on a resumed turn")
    if not any(counts):
        fix = f"run `hermes plugins enable attune`; if it is enabled, {_OTHER_PLUGINS}"
        return Check("wire note", "fail", f"did not reach the model; {fix}")
    return Check(
        "wire note", "fail", f"arrived {counts[0]} and {counts[1]} times; {_OTHER_PLUGINS}"
    )


def _prefix(recording: wire.Recording) -> Check:
    requests = [*recording.first_turn, *recording.second_turn]
    for earlier, later in pairwise(requests):
        if not extends(later, earlier):
            if later.get("tools") != earlier.get("tools"):
                part = "the tool list"
            elif later["messages"][0] != earlier["messages"][0]:
                part = "the system prompt"
            else:
                part = "an earlier message"
            detail = f"{part} changed between requests, which loses the cache; {_OTHER_PLUGINS}"
            return Check("wire prefix", "fail", detail)
    return Check("wire prefix", "ok", f"byte-identical over {len(requests)} requests and a restart")


def _folding(recording: wire.Recording) -> Check:
    first, last = recording.first_turn[0], recording.second_turn[-1]
    folded = wire.folded_tools(first)
    if folded != wire.folded_tools(last):
        return Check("wire folding", "fail", f"did not last through a restart; {_OTHER_PLUGINS}")
    if not folded:
        # With the note there, the plugin ran, and these toolsets may just have nothing to fold.
        return Check("wire folding", "warn", f"no tool arrived folded; {_OTHER_PLUGINS}")
    results = [text_of(each["content"]) for each in last["messages"] if each["role"] == "tool"]
    if results and not is_held(results[0]):
        return Check("wire folding", "fail", f"a tool ran without its manual; {_OTHER_PLUGINS}")
    held = ", and a call to one was held for its manual" if results else ""
    return Check("wire folding", "ok", f"{len(folded)} of {len(first['tools'])} tools fold{held}")
