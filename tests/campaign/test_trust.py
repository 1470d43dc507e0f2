import json
import re
import sys
from base64 import b64encode
from datetime import timedelta

import git as gitpython
import pytest
from markdown_it import MarkdownIt

from annotbot.publish.server import Server
from tests.campaign.fake.hub import ACTIONS_TOKEN, git
from tests.campaign.sandbox import module, write

SECRETS = (ACTIONS_TOKEN, b64encode(f"x-access-token:{ACTIONS_TOKEN}".encode()).decode())


def test_the_token_reaches_no_log_argument_file_or_project_command(stage, monkeypatch, tmp_path):
    seen = tmp_path / "environment"
    script = f"import os; open({str(seen)!r}, 'w').write(repr(os.environ))"
    stage.configure(f"command = {json.dumps([sys.executable, '-c', script])}")
    commands, execute = [], gitpython.Git.execute
    monkeypatch.setattr(
        gitpython.Git,
        "execute",
        lambda self, command, **options: commands.append(command) or execute(self, command, **options),
    )
    result = stage.run(
        "submit",
        GH_TOKEN=ACTIONS_TOKEN,
        MIRROR=f"https://x:{ACTIONS_TOKEN}@host",
        GIT_TRACE_CURL=str(tmp_path / "trace"),
    )
    assert len(stage.hub.pulls) == 3
    assert "PYTHONPATH" in seen.read_text()
    files = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    for secret in SECRETS:
        assert secret not in result.output + repr(commands)
        assert secret.encode() not in files


def test_the_header_that_checkout_leaves_is_not_sent_as_well(stage):
    git(stage.clone, "config", f"http.{stage.hub.web_url}/.extraheader", f"AUTHORIZATION: basic {SECRETS[1]}")
    stage.run("submit")
    assert len(stage.hub.pulls) == 3


def test_no_hook_of_the_repository_runs(stage, tmp_path):
    hooks = "pre-commit commit-msg post-commit pre-push post-checkout post-index-change reference-transaction"
    for name in hooks.split():
        write(stage.clone, {f".git/hooks/{name}": f"#!/bin/sh\ntouch {tmp_path}/hook-ran\n"})
        (stage.clone / ".git/hooks" / name).chmod(0o755)
    stage.run("submit", "--local")
    stage.run("submit")
    assert len(stage.hub.pulls) == 3
    assert not (tmp_path / "hook-ran").exists()


def test_a_copied_issue_or_page_is_not_the_task_list(stage):
    hub, ours = stage.hub, stage.issue
    body = ours.body
    hub.open("stranger", "Copy", body, labels=list(ours.labels), created=ours.created.replace(year=2020))
    page = body[body.index("<!-- annotbot:table") :].replace("| C-1 |", "| ~~C-1~~ |")
    hub.comment(ours, "stranger", f"<!-- annotbot:page -->\n{page}")
    stage.run("submit")
    assert len(hub.pulls) == 3
    assert hub.issues[1].body == body
    assert ours.comments[0].body.endswith(page)


def test_a_copied_marker_declines_nothing_and_fills_no_cap(stage):
    hub = stage.hub
    stage.run("submit", "app/store")
    (real,) = hub.pulls
    hub.push("old", {"NOTES": "a branch that anyone can open a pull request from"})
    forged = real.body.replace(real.branch, "old").replace("C-4", "C-1").replace("app/store/disk.py", "app/base.py")
    hub.close(hub.open("stranger", "[Typing][C-1] Mine", forged, branch="old"))
    hub.open("stranger", "Unrelated", forged.replace('"version":1', '"version":99'), branch="old")
    stage.run("submit", "--max-open=2")
    assert stage.statuses()["C-1"] == "in review"
    assert hub.pulls[-1].branch == "annotbot/annotate/C-1"


def test_a_strangers_titles_hold_no_more_and_no_longer_than_a_claim(stage):
    stage.configure("max-claims = 1")
    for branch, ids in [("one", "C-1-4"), ("two", "C-2")]:
        stage.hub.push(branch, {"NOTES": branch})
        stage.hub.open("stranger", f"[Typing][{ids}] All mine", branch=branch)
    stage.run("sync")
    assert list(stage.statuses().values()) == ["in review", "free", "free", "free"]
    for pull in stage.hub.pulls:
        pull.updated -= timedelta(days=91)
    stage.run("sync")
    assert set(stage.statuses().values()) == {"free"}


def test_a_second_claim_is_answered_once(stage):
    for login, days_ago in [("ann", 5), ("long-ago", 4), ("bo", 0)]:
        stage.hub.comment(stage.issue, login, "/claim C-2 @everyone", days_ago)
    stage.run("sync")
    stage.run("sync")
    (reply,) = stage.issue.comments[3:]
    assert reply.body.endswith("\n@bo Already claimed or in review: C-2. You are next in line.")
    assert "🙋@ann<br/>🙋@long-ago⚠️<br/>🙋@bo⚠️" in stage.issue.body


def test_file_names_stay_text(stage, tmp_path):
    names = ["x` @team fixes #1 `|.py", "a\n::error::b.py", "##[error]c.py", "--><img src=x>.py", "$ids ~~d~~.py"]
    stage.hub.push("main", {f"odd/{name}": module(f"f{n}", f"hard_{n}") for n, name in enumerate(names)})
    files = {"GITHUB_OUTPUT": str(tmp_path / "output"), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    printed = stage.run("submit", "odd", "--dry-run", "--max-files=1").output
    printed += stage.run("submit", "odd", "--max-files=1", "--format=github", **files).output
    printed += stage.run("status").output
    assert not re.search(r"(?m)^\s*::|##\[", printed)
    assert {f"odd/{name}" for name in names} <= stage.tasks().keys()
    assert sorted(name for pull in stage.hub.pulls for name in stage.hub.changed_files(pull)) == sorted(
        f"odd/{n}" for n in names
    )
    for text in [(tmp_path / "summary").read_text(), *(post.body for post in stage.hub.threads.values())]:
        html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
        assert not re.search("@|<img|<s>|fixes", re.sub("<code>.*?</code>|<!--.*?-->", "", html))
    for pull in stage.hub.pulls:
        assert not re.search("[@#]", git(stage.hub.bare(), "log", "-1", "--format=%B", pull.branch))
    outputs = dict(line.split("=", 1) for line in (tmp_path / "output").read_text().splitlines())
    assert (outputs["opened"], outputs["files"], len(json.loads(outputs["pull-requests"]))) == ("5", "9", 5)


@pytest.mark.parametrize(
    ("api_url", "remote", "expected"),
    [
        (None, "https://github.com/acme/widgets", "acme/widgets"),
        (None, "https://ann:secret@GitHub.com/acme/widgets.js.git/", "acme/widgets.js"),
        (None, "git@github.com:acme/widgets.git", "acme/widgets"),
        (None, "ssh://git@github.com:22/acme/widgets.git", "acme/widgets"),
        (None, "https://elsewhere.example/acme/widgets.git", None),
        (None, "https://github.com@elsewhere.example/acme/widgets.git", None),
        (None, "/srv/acme/widgets.git", None),
        ("https://git.example/api/v3/", "git@git.example:acme/widgets.git", "acme/widgets"),
        ("https://api.acme.ghe.example", "https://acme.ghe.example/acme/widgets", "acme/widgets"),
    ],
)
def test_only_a_remote_on_the_tokens_server_names_the_repository(api_url, remote, expected):
    assert Server.from_environment(api_url).repository_at(remote) == expected
