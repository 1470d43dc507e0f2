"""Whatever fails, the run recovers or ends in one clear line, and the next run finishes its work."""

import re
import shutil
import time
from copy import deepcopy

import pytest

from annotbot.campaign.issue_store import IssueStore
from tests.campaign.fake.api import failure
from tests.campaign.fake.hub import git
from tests.campaign.sandbox import FILES, module

BAD_GATEWAY = failure(502, "Server Error")


def state(hub):
    """All that people see, without commit hashes and times."""

    def text(post):
        return post.body.replace(hub.web_url, "")

    trees = git(hub.bare(), "for-each-ref", "--format=%(refname) %(tree) %(parent)", "refs/heads")
    return trees, [
        (t.title, text(t), t.labels, bool(t.closed), t.branch, [text(comment) for comment in t.comments])
        for t in hub.threads.values()
    ]


def one_line(result):
    (line,) = [line for line in result.stderr.splitlines() if not line.startswith(("Published", "Waiting"))]
    return line


def answering(stage, verb, ending, *answers):
    """The next such requests get these answers."""
    left = list(answers)

    def interfere(exchange, carry_out):
        return left.pop(0) if left and exchange.verb == verb and exchange.path.endswith(ending) else carry_out()

    stage.server.interfere = interfere


def starting(stage, monkeypatch):
    """Makes the issue and spills it over comments."""
    monkeypatch.setattr(IssueStore, "page_limit", 2000)
    stage.hub.push("main", {f"app/many/m{n}.py": module(f"f{n}") for n in range(45)})
    return "plan"


def under_way(stage, monkeypatch):
    """Stores a new task, answers a claim, renews one pull request, closes another and opens two."""
    hub = stage.hub
    stage.run("plan")
    stage.run("submit", "--max-new=2", "--max-files=1")
    changed = {"app/base.py": module("begin"), "app/net/client.py": "def call() -> int: ...\n"}
    hub.push("main", changed | {"app/tools/new.py": module("new")})
    for login in ("ann", "bo"):
        hub.comment(stage.issue, login, "/claim C-4")
    return "submit"


@pytest.mark.parametrize("scenario", [starting, under_way])
def test_failing_at_each_request_and_push_gives_the_same_end(new_stage, quick, monkeypatch, tmp_path, scenario):
    stage = new_stage()
    server, hub = stage.server, stage.hub
    command = scenario(stage, monkeypatch)
    threads, before = deepcopy(hub.threads), state(hub)
    shutil.copytree(hub.folder, tmp_path / "saved")

    def run(interfere, status):
        server.log.clear()
        server.interfere = interfere
        result = stage.run(command, status=status)
        server.interfere = lambda _, carry_out: carry_out()
        return result

    def restore():
        shutil.rmtree(hub.folder)
        shutil.copytree(tmp_path / "saved", hub.folder)
        hub.threads = deepcopy(threads)
        hub.moved()

    run(server.interfere, 0)
    exchanges, expected = list(server.log), state(hub)
    assert len(server.writes) >= 3
    restore()
    for number, exchange in enumerate(exchanges, 1):
        label = f"request {number}: {exchange.verb} {exchange.path}"
        is_write = exchange.verb != "GET"

        def outage(_, carry_out, first_lost=number):
            return carry_out() if len(server.log) < first_lost else BAD_GATEWAY

        def lost_answer(_, carry_out, lost=number):
            answer = carry_out()
            return answer if len(server.log) != lost else BAD_GATEWAY if lost % 2 else None

        def lost_answer_then_outage(exchange, carry_out, lost=number):
            return lost_answer(exchange, carry_out) if len(server.log) <= lost else BAD_GATEWAY

        for interfere in [outage, *[lost_answer_then_outage] * is_write]:
            result = run(interfere, None)
            assert result.exit_code == 0 or (result.exit_code, one_line(result)[:6]) == (2, "Error:"), label
            # With nothing written, the rerun is the run above.
            if state(hub) != before:
                stage.run(command)
                assert state(hub) == expected, label
                restore()
        if is_write:
            run(lost_answer, 0)
            assert state(hub) == expected, label
            restore()


def test_rate_limits_are_waited_out(stage, waits):
    answering(
        stage,
        "POST",
        "/pulls",
        failure(403, "You have exceeded a secondary rate limit", retry_after=7),
        failure(429, "Too many requests"),
        failure(422, "Validation Failed", "was submitted too quickly"),
    )
    stage.run("submit")
    assert waits == [7, 120, 240]
    assert len(stage.hub.pulls) == 3


@pytest.mark.parametrize(("minutes", "status"), [(1, 0), (50, 2)])
def test_the_hourly_limit_is_waited_for_only_if_it_ends_soon(stage, waits, minutes, status):
    reset = int(time.time()) + minutes * 60
    limit = failure(403, "API rate limit exceeded", x_ratelimit_remaining=0, x_ratelimit_reset=reset)
    answering(stage, "GET", "/pulls", limit)
    result = stage.run("sync", status=status)
    assert len(waits) == (status == 0)
    assert status == 0 or re.fullmatch(
        r"Error: GitHub's rate limit is used up; run again in 5\d minutes", one_line(result)
    )


def test_every_page_of_a_listing_is_read(stage):
    stage.server.page_size = 2
    for number in range(4):
        stage.hub.comment(stage.issue, f"person{number}", "Nice" if number < 3 else "/claim C-4")
    stage.run("submit", "--max-files=1")
    stage.run("submit", "--max-files=1")
    assert len(stage.hub.pulls) == 3
    assert stage.statuses()["C-4"] == "claimed"


@pytest.mark.parametrize(
    ("scope", "advice"),
    [
        ("contents", "the token needs `contents: write`"),
        ("pull-requests", "the token needs `pull-requests: write`"),
        ("issues", "the token needs `issues: write`"),
        (None, 'turn on "Allow GitHub Actions to create and approve pull requests"'),
    ],
)
def test_a_missing_permission_is_named_and_the_next_run_goes_on(stage, scope, advice):
    hub = stage.hub
    hub.scopes.discard(scope)
    hub.actions_may_open_pulls = scope is not None
    assert advice in one_line(stage.run("submit", status=2))
    hub.scopes.add(scope)
    hub.actions_may_open_pulls = True
    stage.run("submit")
    assert sorted(hub.branches()) == [*(pull.branch for pull in hub.pulls), "main"]
    assert len(hub.pulls) == 3


def test_a_wrong_token_repository_or_issue_is_one_line(new_stage, quick):
    stage = new_stage()
    assert "is wrong or has expired" in one_line(stage.run("plan", status=2, GITHUB_TOKEN="ghp_wrong"))
    assert "check the name or number" in one_line(stage.run("plan", "--repo=acme/gadgets", status=2))
    assert "check the name or number" in one_line(stage.run("plan", issue="77", status=2))
    assert "there is no task list" in one_line(stage.run("sync", status=2))
    stage.hub.has_issues = False
    assert "keep the task list in a file" in one_line(stage.run("plan", status=2))


def test_a_push_that_the_server_rejects_is_one_line(stage):
    hook = stage.hub.bare() / "hooks/pre-receive"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\necho 'GH006: Commits must have verified signatures.'\nexit 1\n")
    hook.chmod(0o755)
    assert "must have verified signatures" in one_line(stage.run("submit", status=2))


def test_a_person_who_pushes_during_the_run_is_not_overwritten(stage, monkeypatch):
    hub = stage.hub
    stage.run("submit", "app/store")
    (pull,) = hub.pulls
    hub.push("main", {"app/store/disk.py": module("store")})
    theirs = []

    def push_first(exchange, carry_out):
        if exchange.is_push and not theirs:
            theirs.append(hub.push(pull.branch, {"NOTES": "mine"}))
        return carry_out()

    stage.server.interfere = push_first
    assert "someone pushed to annotbot/annotate/C-4 meanwhile" in stage.run("submit", "app/store").stdout
    assert [hub.head_of(pull)] == theirs


def test_a_shallow_detached_clone_is_deepened(stage, monkeypatch, tmp_path):
    hub = stage.hub
    stage.run("submit", "--max-new=2")
    hub.push("main", {"app/base.py": FILES["app/base.py"].replace("start()", "start(now)")})
    git(tmp_path, "clone", "--quiet", "--depth=1", f"{hub.web_url}/{hub.name}.git", "shallow")
    git(tmp_path / "shallow", "switch", "--quiet", "--detach")
    monkeypatch.chdir(tmp_path / "shallow")
    output = stage.run("submit").stdout
    assert (output.count("Updated"), output.count("Opened"), len(hub.open_pulls)) == (1, 1, 3)


def test_an_edit_to_the_issue_during_a_run_is_kept(stage):
    def edit_meanwhile(exchange, carry_out):
        if exchange.is_push:
            stage.issue.body = "A word from us.\r\n\r\n" + stage.issue.body.replace("\n", "\r\n")
        return carry_out()

    stage.server.interfere = edit_meanwhile
    stage.run("submit", "app/store")
    assert stage.issue.body.startswith("A word from us.\r\n\r\n# Task list")
    assert stage.statuses()["C-4"] == "in review"
