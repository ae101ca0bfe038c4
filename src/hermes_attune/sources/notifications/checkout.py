"""Which GitHub repository and branch a folder is a checkout of."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from ...services.git import Repository
from ...services.http import is_loopback

_REMOTE = re.compile(
    r"(?:[a-z+]+://)?(?:[^/]*@)?([^/:@]+)(?::\d+(?=/[^/]+/))?[:/]+"
    r"(\w[\w.-]*/(?!\.\.?$)[\w.-]+?)(?:\.git)?/?",
    re.ASCII,
)


@dataclass(frozen=True)
class Checkout:
    repository: str
    branch: str


def checkout_of(directory: str, api_url: str) -> Checkout | None:
    """None unless it is on a branch and pushes to the GitHub that `api_url` serves."""
    repository = Repository.containing(directory)
    if not repository or not (branch := repository.branch()):
        return None
    settings = repository.settings()
    preferences = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
    for remote in (*filter(None, map(settings.get, preferences)), "origin"):
        found = _REMOTE.fullmatch(settings.get(f"remote.{remote}.url", ""))
        if found and _is_served(found[1].lower(), urlsplit(api_url).hostname or ""):
            return Checkout(found[2], branch)
    return None


def _is_served(remote_host: str, api_host: str) -> bool:
    # An API on this machine is a relay for github.com. `github.com-work` is a common SSH alias.
    site = "github.com" if is_loopback(api_host) else api_host.removeprefix("api.")
    return remote_host in (site, f"ssh.{site}", f"www.{site}") or remote_host.startswith(f"{site}-")
