"""What is waiting on GitHub and in the mail."""

from collections.abc import Mapping, Sequence

from ...core.alert import Alert
from ...core.errors import SourceError
from ...services.http import Refused, with_secrets
from ...services.profile import Profile
from ...settings.sources import GITHUB_TOKEN, IMAP_PASSWORD, NotificationsOptions
from ...text.phrases import quoted, sentences
from ..parts import Part, side_by_side
from ..protocol import BuiltInSource, SourceTurn
from ..response_cache import Kept
from . import mail, wording
from .github import Checkout, Checks, GitHub, checkout_of

MAIL_S = 100
_HERMES_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN")


class Source(BuiltInSource):
    name = "notifications"
    poll_interval = 120
    topics = frozenset({"review"})
    remote = True

    def __init__(self, options: NotificationsOptions, profile: Profile) -> None:
        self._options, self._profile = options, profile
        self._kept = Kept(profile, self.name, options.owner)

    def poll(self, directory: str = "") -> str | None:
        said, _ = side_by_side(self._parts(directory, asked=False))
        return sentences(*said)

    def fetch(self, turn: SourceTurn, topics: Mapping[str, float]) -> str | None:
        said, problems = side_by_side(self._parts(turn.cwd, asked=True))
        return sentences(*said, *(f"not all could be checked: {each}" for each in problems))

    def alerts(self, now: float, directory: str = "") -> Sequence[Alert]:
        if not (github := self._github()):
            return []
        alerts = [
            Alert(
                f"review:{each['id']}",
                f"Your review is requested on {each['id']}: {quoted(each['title'])}.",
                kind="review",
                since=each["updated"],
                values={"id": each["id"], "title": quoted(each["title"])},
            )
            for each in github.review_requests()["items"]
        ]
        if checkout := checkout_of(directory, github.url):
            try:
                alerts += _ci_alerts(checkout, github.checks(checkout), directory)
            except Refused as error:
                # A repository that the token may not see has no checks to lose track of.
                if error.status not in (403, 404):
                    raise
        return alerts

    def _parts(self, directory: str, *, asked: bool) -> list[Part]:
        parts: list[Part] = []
        if github := self._github():
            try:
                checkout = checkout_of(directory, github.url)
            except SourceError:  # no git, or a folder that it does not trust
                checkout = None
            if checkout:
                parts.append(lambda: wording.checks(checkout, github.checks(checkout), asked=asked))
            parts.append(lambda: wording.review_requests(github.review_requests(), asked=asked))
            parts.append(lambda: wording.unread(github.unread(), asked=asked))
        if self._options.imap_url:
            parts.append(lambda: wording.mail(self._mail(), asked=asked))
        return parts

    def _github(self) -> GitHub | None:
        """Raises SourceError if there is neither GitHub nor mail to read."""
        options, host = self._options, self._profile.host
        tokens = (host.secret(name).strip() for name in (GITHUB_TOKEN, *_HERMES_TOKENS))
        if options.github and (token := next(filter(None, tokens), None)):
            url = with_secrets(options.github_url, host)
            return GitHub(url, token, self._kept, self._profile.store.clock)
        if not options.imap_url:
            raise SourceError(f"add {GITHUB_TOKEN} to Hermes' .env, or set notifications.imap_url")
        return None

    def _mail(self) -> mail.Unread:
        options, host = self._options, self._profile.host
        url, user = with_secrets(options.imap_url, host), with_secrets(options.imap_user, host)
        login = (url, user, host.secret(IMAP_PASSWORD))
        return self._kept.get(login, MAIL_S, lambda _: mail.unread(*login))


def _ci_alerts(checkout: Checkout, checks: Checks, directory: str) -> list[Alert]:
    """While a failed workflow runs again, the failure is neither news nor over."""
    failing = checks["failed"] or checks["retrying"]
    if not failing:
        return []
    text = sentences(wording.checks(checkout, {**checks, "failed": failing}, asked=False)) or ""
    key = f"ci:{checkout.repository}:{checkout.branch}"
    values = {"branch": checkout.branch, "repository": checkout.repository, "failed": failing[0]}
    lingering = not checks["failed"]
    return [Alert(key, text, "ci", lingering=lingering, subject=directory, values=values)]
