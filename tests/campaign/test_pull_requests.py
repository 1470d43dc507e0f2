import json
import random
import re
import tomllib
from pathlib import Path

from annotbot.publish.marker import read_marker
from tests.campaign.fake.hub import git
from tests.campaign.sandbox import FILES, commit, module, write

ROOT = Path(__file__).parents[2]


def titles(pulls):
    return [pull.title for pull in pulls]


def test_a_campaign_runs_until_only_work_for_people_is_left(stage):
    stage.run("submit")
    hub = stage.hub
    assert titles(hub.pulls) == [
        "[Typing][C-1] Add type annotations for `app/base.py`",
        "[Typing][C-2,C-3] Add type annotations for `app/net/{client.py,server.py}`",
        "[Typing][C-4] Add type annotations for `app/store/disk.py`",
    ]
    first = hub.pulls[0]
    assert first.labels == ["annotbot"]
    for words in ["`start()`: `None`, from `its body`", "`hard_stop()`: `it needs @overload`", "no new error"]:
        assert words in first.body
    assert f"Part of {hub.web_url}/acme/widgets/issues/1" in first.body
    assert set(stage.statuses().values()) == {"in review"}

    stage.server.log.clear()
    assert "Opened nothing: no task is ready for the bot (4 in review)." in stage.run("submit").stdout
    assert stage.server.writes == []

    for pull in random.Random(1).sample(hub.pulls, 3):
        hub.merge(pull)
    assert "(3 done, 1 left to people)" in stage.run("submit").stdout
    assert stage.statuses() == {"C-1": "partly done", "C-2": "done", "C-3": "done", "C-4": "done"}
    assert stage.tasks()["app/base.py"]["left"] == ["hard_stop()"]
    assert "| 3/4 (75.0%) | 4/5 (80.0%) | 4/4 (100.0%) |" in stage.issue.body


def test_the_users_checkout_is_not_touched(stage):
    git(stage.clone, "switch", "--quiet", "--create", "feature")
    commit(stage.clone, {"app/base.py": module("unpushed")})
    write(stage.clone, {"app/store/disk.py": module("staged")})
    git(stage.clone, "add", "--all")
    write(stage.clone, {"app/net/client.py": "unsaved("})

    def state():
        files = (path for path in stage.clone.rglob("*") if not {"objects", "annotbot"} & set(path.parts[-4:]))
        return {path: path.read_bytes() for path in files if path.is_file()}

    before = state()
    stage.run("submit")
    assert state() == before
    assert "def start() -> None:" in stage.hub.read("app/base.py", stage.hub.pulls[0].branch)


def test_caps_hold_and_are_named(stage):
    assert "Opened nothing: max-new is 0." in stage.run("submit", "--max-new=0").stdout
    stage.run("submit", "--max-new=1", "--max-files=1")
    stage.run("submit", "--max-open=2", "--max-lines=3")
    assert [stage.hub.changed_files(pull) for pull in stage.hub.pulls] == [["app/base.py"], ["app/net/client.py"]]
    assert "Opened nothing: 2 batches await review, and max-open is 2." in stage.run("submit", "--max-open=2").stdout


def test_owners_split_a_folder_and_linked_edits_join_two(stage):
    stage.hub.push(
        "main", {".github/CODEOWNERS": "server.py @acme/ops\n", "app/base.py": "def start():  # needs save\n    pass\n"}
    )
    stage.run("submit", "--max-files=1")
    assert [stage.hub.changed_files(pull) for pull in stage.hub.pulls] == [
        ["app/base.py", "app/store/disk.py"],
        ["app/net/client.py"],
        ["app/net/server.py"],
    ]


def test_an_edit_waits_for_a_claimed_file_that_it_needs(stage):
    stage.hub.push("main", {"app/base.py": "def start():  # needs save\n    pass\n"})
    stage.hub.comment(stage.issue, "ann", "/claim C-4")
    assert "1 files wait" in stage.run("submit").stdout
    assert len(stage.hub.pulls) == 1
    assert not stage.tasks()["app/base.py"]["bot_finished"]


def test_the_bot_keeps_off_claims_and_peoples_pull_requests(stage):
    hub = stage.hub
    hub.comment(stage.issue, "ann", "【报名】：C-1")
    hub.comment(stage.issue, "late", "/claim C-4", days_ago=15)
    hub.push("retries", {"app/net/client.py": module("call", "retry")})
    hub.open("bo", "Add retries", branch="retries")
    hub.push("typing", {"README": "soon"})
    theirs = hub.open("cy", "[typing][c3] Annotate the server", branch="typing")
    theirs.reviews = [("stranger", "APPROVED")]
    stage.run("submit")
    assert titles(hub.pulls[2:]) == ["[Typing][C-4] Add type annotations for `app/store/disk.py`"]
    assert stage.statuses() == {"C-1": "claimed", "C-2": "free", "C-3": "in review", "C-4": "in review"}

    theirs.reviews.append(("maintainer", "APPROVED"))
    stage.run("sync")
    assert stage.statuses()["C-3"] == "approved"
    hub.push("typing", {"app/net/server.py": "def serve() -> None: ...\n"})
    hub.merge(theirs)
    stage.run("sync")
    assert "Contributors, by tasks: @cy(1)" in stage.issue.body


def test_a_closed_pull_request_returns_only_when_a_maintainer_asks(stage):
    hub = stage.hub
    stage.run("submit", "app/store")
    hub.close(declined := hub.pulls[0])
    hub.push("main", {"app/store/disk.py": module("save", "load")})
    hub.comment(stage.issue, "stranger", "/retry C-4")
    assert "(1 declined)" in stage.run("submit", "app/store").stdout
    hub.comment(stage.issue, "maintainer", "/retry C-4")
    stage.run("submit", "app/store")
    assert [pull.branch for pull in hub.pulls] == ["annotbot/annotate/C-4", "annotbot/annotate/C-4-2"]
    assert hub.branches()[declined.branch] == declined.head


def test_retry_on_the_command_line(stage):
    stage.run("submit", "app/store")
    stage.hub.close(stage.hub.pulls[0])
    assert "--retry C-9: no such task" in stage.run("submit", "--retry=C-9", status=2).stderr
    stage.run("submit", "app/store", "--retry=c4")
    assert len(stage.hub.open_pulls) == 1


def test_what_a_reviewer_took_out_stays_out(stage):
    stage.run("submit", "app/net")
    (pull,) = stage.hub.pulls
    stage.hub.push(pull.branch, {"app/net/client.py": FILES["app/net/client.py"]})
    stage.hub.merge(pull)
    stage.run("submit", "app/net")
    assert stage.hub.open_pulls == []
    assert stage.tasks()["app/net/client.py"]["left"] == ["call()"]


def test_a_conflict_is_regenerated_unless_a_person_pushed(stage):
    hub = stage.hub
    stage.run("submit")
    own, extended, amended = hub.pulls
    theirs = [
        hub.push(extended.branch, {"NOTES": "mine"}),
        hub.push(amended.branch, {"app/store/disk.py": "def save() -> object:\n    pass\n"}, amend=True),
    ]
    hub.push("main", {name: text.replace("():", "(new):") for name, text in FILES.items()})
    assert stage.run("submit").stdout.count("someone has worked on its branch") == 2
    assert [hub.head_of(extended), hub.head_of(amended)] == theirs
    assert len(hub.pulls) == 3
    hub.merge(own)
    assert "def start(new) -> None:" in hub.read("app/base.py")


def test_a_pull_request_with_nothing_left_is_closed_and_not_declined(stage):
    stage.run("submit", "app/store")
    stage.hub.push("main", {"app/store/disk.py": "def save() -> object:\n    pass\n"})
    stage.run("submit", "app/store")
    assert (stage.hub.open_pulls, stage.tasks()["app/store/disk.py"]["pull_requests"]) == ([], [])
    stage.hub.push("main", {"app/store/disk.py": module("save")})
    stage.run("submit", "app/store")
    assert len(stage.hub.open_pulls) == 1


def test_a_branch_that_is_only_behind_is_not_pushed_again(stage):
    stage.run("submit")
    stage.hub.push("main", {"README": "news"})
    stage.server.log.clear()
    stage.run("submit")
    assert stage.server.writes == []


def test_a_dry_run_writes_nothing_and_needs_no_token(stage):
    stage.token = None
    output = stage.run("submit", "--dry-run").stdout
    assert "Would open annotbot/annotate/C-1: [Typing][C-1] Add type annotations for `app/base.py`" in output
    assert "`start()`: `None`" in output
    assert stage.server.writes == []
    assert "set GITHUB_TOKEN" in stage.run("submit", status=2).stderr


def test_a_fork_with_no_rights_upstream(new_stage, quick):
    stage = new_stage()
    hub = stage.hub
    hub.fork("ann/widgets")
    hub.has_drafts = False
    stage.token = "ghp_annsToken"
    hub.tokens[stage.token] = "ann"
    stage.configure('fork = "ann/widgets"\ndraft = true')
    for command in ("plan", "submit", "plan", "submit"):
        stage.run(command)
    assert len(hub.issues) == 1
    assert [(pull.source, pull.draft, pull.labels) for pull in hub.pulls] == [("ann/widgets", False, [])] * 3
    assert list(hub.branches()) == ["main"]


def test_drafts_and_another_base(stage):
    stage.hub.push("develop", {"app/store/disk.py": module("only_here")})
    stage.run("submit", "app/store", "--draft", "--base=develop")
    (pull,) = stage.hub.pulls
    assert (pull.draft, pull.base) == (True, "develop")
    assert stage.hub.read("app/store/disk.py", pull.branch) == "def only_here() -> None:\n    pass\n"


def test_shards_share_the_work_and_the_caps(stage, tmp_path):
    folder = f"--shard-dir={tmp_path / 'reports'}"
    assert "holds no shard's report" in stage.run("submit", "--collect", folder, status=2).stderr
    stage.server.log.clear()
    prepared = [
        step["tasks"]
        for shard in ("1/3", "2/3", "3/3")
        for step in json.loads(stage.run("submit", f"--shard={shard}", folder, "--max-open=2", "--format=json").stdout)[
            "steps"
        ]
    ]
    assert prepared == [["C-1"], ["C-2", "C-3"], ["C-4"]]
    assert stage.server.writes == []
    stage.hub.push("main", {"README": "the base moves on"})
    for _ in range(2):
        stage.run("submit", "--collect", folder, "--max-open=2")
    assert stage.statuses() == {"C-1": "in review", "C-2": "in review", "C-3": "in review", "C-4": "free"}
    stage.hub.push("main", {"app/store/disk.py": module("changed")})
    stage.run("submit", "--collect", folder)
    assert len(stage.hub.pulls) == 2


def test_a_very_large_campaign_is_worked_through_part_by_part(stage, tmp_path, monkeypatch):
    def prepared(shard):
        done = stage.run("submit", f"--shard={shard}", f"--shard-dir={tmp_path / 'reports'}", "--format=json")
        return [task for step in json.loads(done.stdout)["steps"] for task in step["tasks"]]

    monkeypatch.setattr("annotbot.campaign.window.MOST_BYTES", 1)
    first, second = prepared("1/2"), prepared("2/2")
    assert first + second and len(first) <= 1 >= len(second) and first != second
    for count in range(1, 5):
        stage.run("submit")
        assert list(stage.statuses().values()).count("in review") == count


def test_the_paddle_example_passes_paddles_template_rules(stage):
    text = (ROOT / "examples/paddle.toml").read_text(encoding="utf-8")
    write(stage.clone, {"pyproject.toml": text})
    stage.run("submit", "app/store", issue=None)
    (pull,) = stage.hub.pulls
    assert pull.body.startswith(
        "### PR Category\nUser Experience\n\n### PR Types\nImprovements\n\n### Description\n类型"
    )
    assert pull.labels == tomllib.loads(text)["tool"]["annotbot"]["campaign"]["labels"]
    assert read_marker(pull.body).files[0].id == "C-4"


def test_a_list_in_a_file_with_pull_requests_on_github(new_stage, quick):
    stage = new_stage()
    stage.run("plan", issue=None)
    planned = (stage.clone / "ANNOTBOT.md").read_bytes()
    stage.hub.push("main", {"app/unlisted.py": module("new")})
    assert "1 new files are not in the task list" in stage.run("submit", issue=None).stdout
    assert (stage.clone / "ANNOTBOT.md").read_bytes() == planned
    stage.run("sync", issue=None)
    assert "| 🚧 in review | | #3 |" in (stage.clone / "ANNOTBOT.md").read_text(encoding="utf-8")
    assert stage.hub.issues == []


def test_a_closed_issue_pauses_all_but_the_check(stage):
    stage.hub.close(stage.issue)
    for command in ("plan", "sync", "submit"):
        assert "is closed, so the campaign rests" in stage.run(command).stdout
    assert stage.server.writes == []
    write(stage.clone, {"app/new.py": module("new")})
    stage.run("plan", "--check", status=1)


def test_an_adopted_issue_keeps_its_look_and_its_ids(new_stage, quick):
    stage = new_stage()
    table = (
        "任务\r\n\r\n| 序号 | 文件 | API 数量 | 认领人 Github id | PR 链接 |\r\n| --- | --- | --- | --- | --- |\r\n"
        "| 🔵B-07 | `app/base.py` | 2 | | |\r\n| 🟡B-08 | `net/client.py` | 1 | 🟡@cy | acme/widgets#90 |\r\n"
    )
    issue = stage.hub.open("maintainer", "Type hints", table)
    stage.hub.comment(issue, "ann", "【报名】：B-8")
    stage.run("plan", issue=issue.number)
    stage.run("submit", issue=issue.number)
    assert titles(stage.hub.pulls) == ["[Typing][B-07] Add type annotations for `app/base.py`"]
    assert [line for line in re.sub(" <!--annotbot .*?-->", "", issue.body).split("\r\n") if "B-0" in line][1:] == [
        "| 🚧B-07 | `app/base.py` | 2 | | acme/widgets#2 |",
        "| 🙋B-08 | `app/net/client.py` | 1 | 🟡@cy<br/>🙋@ann<br/> | acme/widgets#90 |",
    ]
