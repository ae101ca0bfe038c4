"""Something for each of the nine sources to read, and the settings that turn them on."""

import shutil
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

from .bench import write_secrets
from .calendars import Feed, calendar, meeting
from .github import REPOSITORY, GitHub, pull_request
from .health import NeuroSkill
from .imap import Imap
from .open_meteo import OpenMeteo
from .repositories import commit, repository


@contextmanager
def every_source(home, folder):
    """Gives `settings`, `secrets`, `requests()` and the `github` stand-in."""
    with ExitStack() as stack:
        kinds = (Feed, OpenMeteo, NeuroSkill, GitHub, Imap)
        feed, sky, headset, github, mail = (stack.enter_context(kind()) for kind in kinds)
        feed.text = calendar(meeting("Dentist", time.time() + 50 * 60))
        sky.code, headset.scores["drowsiness"] = 95, 90.0
        github.review_requests = [pull_request(7, "Add retries")]
        clone = repository(folder / "widgets", f"https://github.com/{REPOSITORY}")
        commit(clone, "Add the parser")
        write_secrets(
            home,
            ATTUNE_CALENDAR_URL=feed.address,
            ATTUNE_GITHUB_TOKEN=GitHub.TOKEN,
            ATTUNE_IMAP_PASSWORD=mail.password,
            ATTUNE_NEUROSKILL_TOKEN=NeuroSkill.TOKEN,
        )
        stack.callback((home / ".env").unlink)
        stack.callback(shutil.rmtree, _install_skill(home))
        accounts = {"github_url": github.url, "imap_url": mail.url, "imap_user": Imap.USER}
        yield SimpleNamespace(
            settings={
                "system": {"disk_percent": 0},
                "activity": {"repositories": [str(clone)]},
                "calendar": {"urls": ["${ATTUNE_CALENDAR_URL}"]},
                "weather": sky.options,
                "health": {"neuroskill_url": headset.url},
                "notifications": accounts,
                **dict.fromkeys(("time", "skills", "recall"), True),
            },
            secrets=(Feed.SECRET, GitHub.TOKEN, NeuroSkill.TOKEN, mail.password),
            requests=lambda: feed.requests + sky.requests + headset.requests + github.requests,
            github=github,
        )


def _install_skill(home):
    (folder := home / "skills" / "systematic-debugging").mkdir(parents=True)
    (folder / "SKILL.md").write_text("---\ndescription: Find a bug's cause.\n---\nReproduce it.")
    return folder
