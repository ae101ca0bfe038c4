import pytest

from hermes_attune.core.errors import SourceError
from hermes_attune.sources.notifications.github import Checkout, checkout_of
from rig.services.bench import NOW
from rig.services.github import REPOSITORY, GitHub, notification, pull_request, run
from rig.services.repositories import git, repository
from rig.services.server import Response, Server


@pytest.fixture
def github(bench):
    bench.secrets(GITHUB_TOKEN=GitHub.TOKEN)
    with GitHub() as server:
        yield server


@pytest.fixture
def source(bench, github):
    return bench.source("notifications", github_url=github.url)


@pytest.fixture
def clone(tmp_path):
    return repository(tmp_path / "widgets", f"git@github.com:{REPOSITORY}.git")


def test_nothing_waiting_is_said_only_when_asked(bench, source, clone):
    assert bench.poll(source, clone) is None
    assert bench.alerts(source, clone) == []
    assert bench.ask(source, cwd=clone) == (
        "CI on main in example/widgets: no GitHub Actions results. No review requests."
        " No unread GitHub notifications."
    )


def test_what_is_waiting(bench, github, source, clone):
    github.notifications = [notification("Crash on {{start}}", "team_mention")]
    github.review_requests = [pull_request(7, "Add retries")]
    github.runs = [run("tests", "failure"), run("lint", "success")]
    assert bench.poll(source, clone) == (
        "CI is failing on main in example/widgets: tests. 1 review request: example/widgets#7."
        " 1 unread GitHub notification."
    )
    asked = bench.ask(source, cwd=clone)
    for part in ("tests failed; lint passed", '#7 "Add retries"', '"Crash on ((start))"'):
        assert part in asked
    review, ci = bench.alerts(source, clone)
    assert (review.kind, review.since) == ("review", NOW - 3_600)
    assert (ci.kind, ci.subject, ci.lingering) == ("ci", str(clone), False)
    assert len(github.requests) == 4
    assert GitHub.TOKEN not in bench.stored()


@pytest.mark.parametrize(
    ("runs", "lingering"),
    [
        ([run("tests", "success"), run("tests", "failure", "old")], []),
        ([run("tests", None), run("tests", "failure", "old")], [True]),
        ([run("tests", None), run("tests", "success", "old")], []),
        ([run("tests", "cancelled"), run("tests", "timed_out", "old")], [False]),
        ([run("tests", "success"), run("removed", "failure", "old")], []),
        ([run("tests", "failure", branch="other")], []),
        ([run("tests", "failure", origin="fork/widgets"), run("tests", "success", "old")], []),
        ([run("Dependabot", "failure", event="dynamic"), run("tests", "success")], []),
        ([run("triage", "failure", event="issue_comment"), run("tests", "success")], []),
        (
            [run("sync", "success", event="schedule") for _ in range(60)]
            + [run("tests", "failure")],
            [False],
        ),
        ([run("tests", "success", event="pull_request"), run("tests", "failure")], [False]),
        ([run("tests", "success"), run("tests", "failure", event="pull_request")], [False]),
        ([run("tests", "success", event="pull_request"), run("tests", "failure", "old")], []),
    ],
)
def test_which_runs_count_as_failing(bench, github, source, clone, runs, lingering):
    github.runs = runs
    assert [each.lingering for each in bench.alerts(source, clone)] == lingering


@pytest.mark.parametrize(("unread", "said"), [(120, "120 unread"), (230, "At least 200 unread")])
def test_pages_are_followed_up_to_the_limit(bench, github, source, unread, said):
    github.notifications = [notification(f"Item {n}") for n in range(unread)]
    github.review_requests = [pull_request(n, "Change") for n in range(70)]
    assert said in bench.poll(source)
    assert len(bench.alerts(source)) == 70


def test_requests_are_conditional_and_obey_the_poll_interval_across_processes(bench, github):
    github.notifications = [notification(f"Item {n}") for n in range(60)]
    github.poll_interval = 300

    def poll_after(seconds):
        bench.now += seconds
        github.requests.clear()
        text = bench.poll(bench.source("notifications", github_url=github.url))
        return text[:2], [each.status for each in github.asked("/notifications")]

    assert poll_after(0) == ("60", [200, 200])
    assert poll_after(200) == ("60", [])
    assert poll_after(101) == ("60", [304, 304])
    github.notifications.pop()
    assert poll_after(301) == ("59", [304, 200])
    assert poll_after(301) == ("59", [200, 200])


def test_a_rate_limit_stops_every_request_until_it_is_over(bench, github, source, clone):
    github.outage = Response({"message": "slow down"}, 403, {"Retry-After": 600})
    for wait in (600, 300):
        with pytest.raises(SourceError, match="limiting requests") as caught:
            bench.poll(source, clone)
        assert caught.value.retry_after == wait
        bench.now += 300
    assert len(github.requests) == 1
    github.outage = None
    assert "No review requests" in bench.ask(source)


def test_what_the_token_may_not_see_does_not_hide_the_rest(bench, github, source, tmp_path):
    github.classic_token, github.review_requests = False, [pull_request(7, "Add retries")]
    hidden = repository(tmp_path / "hidden", "https://github.com/other/hidden")
    text = bench.ask(source, cwd=hidden)
    for part in ("Add retries", "classic token", "cannot see other/hidden"):
        assert part in text
    assert [each.kind for each in bench.alerts(source, hidden)] == ["review"]


@pytest.mark.parametrize(
    ("outage", "message"),
    [
        (Response({"message": "Bad credentials"}, 401), "ATTUNE_GITHUB_TOKEN"),
        (Response(status=502), "502 Bad Gateway"),
        (Response({"items": None}), "unknown shape"),
    ],
)
def test_a_failed_check_is_an_error_and_not_an_all_clear(bench, github, source, outage, message):
    github.outage = outage
    with pytest.raises(SourceError, match=message):
        bench.alerts(source)


def test_the_token_does_not_follow_a_link_to_another_server(bench, github, source):
    with Server(lambda _: Response([])) as other:
        github.outage = Response({"items": []}, headers={"Link": f'<{other.url}/2>; rel="next"'})
        with pytest.raises(SourceError, match="another server"):
            bench.alerts(source)
        assert not other.requests


def test_without_a_token_or_mail_the_error_says_what_to_add(bench, github, source):
    bench.secrets()
    with pytest.raises(SourceError, match="add ATTUNE_GITHUB_TOKEN"):
        bench.poll(source)


@pytest.mark.parametrize(
    ("remote", "api", "found"),
    [
        ("https://me:token@github.com/a/b.js.git", "https://api.github.com", "a/b.js"),
        ("ssh://git@ssh.github.com:443/a/b.git", "https://api.github.com", "a/b"),
        ("git@github.com-work:123/b", "https://api.github.com", "123/b"),
        ("https://git.example/a/b/", "https://git.example/api/v3", "a/b"),
        ("https://git.example/a/b", "https://api.github.com", None),
        ("https://github.com/a/..", "https://api.github.com", None),
    ],
)
def test_a_remote_counts_only_if_it_is_on_that_github(bench, clone, remote, api, found):
    git(clone, "remote", "set-url", "origin", remote)
    assert checkout_of(str(clone), api) == (found and Checkout(found, "main"))


def test_a_workflow_that_ran_twice_is_named_once(bench, github, source, clone):
    github.runs = [run("tests", "success", event="pull_request"), run("tests", "failure")]
    assert "example/widgets: tests failed. " in bench.ask(source, cwd=clone)


def test_a_request_in_an_archived_repository_is_not_waiting(bench, github, source):
    github.review_requests = [pull_request(7, "Old") | {"archived": True}, pull_request(8, "New")]
    assert [each.key for each in bench.alerts(source)] == [f"review:{REPOSITORY}#8"]
