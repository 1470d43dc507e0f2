import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.campaign.fake.hub import git
from tests.campaign.sandbox import FILES, annotbot, commit, module, repository, tasks_in, write


def tasks(*arguments):
    return tasks_in(annotbot("status", "--format=json", *arguments))


def ids():
    return {task["id"]: path for path, task in tasks().items()}


def branches():
    return git(".", "for-each-ref", "--format=%(refname:short)", "refs/heads/annotbot").split()


def configure(settings):
    write(".", {"pyproject.toml": f"[tool.annotbot.campaign]\n{settings}\n"})


@pytest.fixture
def project(tmp_path, quick):
    repository(tmp_path, FILES)
    annotbot("plan")


def test_plan_needs_no_git_and_keeps_to_the_public_api():
    write(
        ".",
        {
            "lib/__init__.py": "from lib.api import fetch\n\n__all__ = ['fetch']\n",
            "lib/api.py": "from lib.zone import parse\n\n\ndef fetch(url: str, retries): ...\ndef _private(x): ...\n",
            "lib/zone.py": "def parse(text): ...\n",
            "lib/_hidden.py": "def helper(x): ...\n",
            "lib/broken.py": "def (\n",
        },
    )
    assert "Skipped lib/broken.py" in annotbot("plan").stderr
    assert ids() == {"C-1": "lib/zone.py", "C-2": "lib/api.py"}
    assert tasks()["lib/api.py"]["slots"] == {"filled": 1, "total": 3, "waived": 0}
    annotbot("plan", "--no-public-only")
    annotbot("sync")
    assert (ids()["C-3"], tasks()["lib/api.py"]["apis"]) == ("lib/_hidden.py", 2)


def test_status_filters_and_formats(project, monkeypatch):
    write(".", {"app/net/server.py": "def serve() -> None: ...\n"})
    annotbot("sync")
    assert list(tasks("--status=free", "app/net")) == ["app/net/client.py"]
    assert "| C-3 | `app/net/server.py` | 1 | 1/1 | ✅ done | | | |" in annotbot("status", "--format=markdown").stdout
    monkeypatch.chdir("app/net")
    assert annotbot("status", ".").stdout.splitlines() == [
        "Task  File               APIs  Coverage  Status  Claimant  Pull requests  Left",
        "C-2   app/net/client.py  1     0/1       free",
        "C-3   app/net/server.py  1     1/1       done",
        "",
        "Files done: 1/2 (50.0%). Slots filled: 1/2 (50.0%). Files where the bot has finished: 1/2 (50.0%).",
    ]


def test_status_imports_nothing_heavy(project):
    code = "import sys; from annotbot.cli.main import cli; cli(['status'], standalone_mode=False); print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "C-1" in loaded
    assert not loaded & {"git", "github", "urllib3", "libcst", "numpy", "rich", "annotbot.codemods.project.index"}


def test_plan_follows_a_file_that_was_moved_and_changed(project):
    commit(".", {"app/store/disk.py": module(*"abcdefgh")})
    annotbot("sync")
    git(".", "mv", "app/store/disk.py", "app/files.py")
    commit(".", {"app/files.py": module(*"abcdefghi"), "app/extra.py": module("extra")})
    Path("app/base.py").unlink()
    assert "Tasks: 1 added, 1 moved, 1 struck through." in annotbot("plan").stdout
    assert ids() == {
        "C-2": "app/net/client.py",
        "C-3": "app/net/server.py",
        "C-4": "app/files.py",
        "C-5": "app/extra.py",
    }


def test_waived_slots_are_not_written_and_count_as_done(project):
    configure('waive = ["app/base.py::hard_*", "app/net", "*::save"]')
    annotbot("submit", "--local")
    assert branches() == ["annotbot/annotate/C-1"]
    git(".", "merge", "--quiet", *branches())
    annotbot("sync")
    assert {task["status"] for task in tasks().values()} == {"done"}
    assert tasks()["app/base.py"]["slots"] == {"filled": 1, "total": 2, "waived": 1}


def test_an_excluded_file_leaves_the_campaign_until_it_is_back(project):
    write(".", {"pyproject.toml": '[tool.annotbot]\nexclude = ["app/net"]\n'})
    annotbot("sync")
    assert list(ids()) == ["C-1", "C-4"]
    configure("")
    annotbot("sync")
    assert list(ids()) == ["C-1", "C-2", "C-3", "C-4"]


def test_a_local_campaign(project):
    listed = Path("ANNOTBOT.md")
    listed.write_bytes(listed.read_bytes().replace(b"0/1 | \xf0\x9f\x94\xb5 free | |", b"0/1 | free | Ann |", 1))
    annotbot("submit", "--local")
    assert "Opened nothing" in annotbot("submit", "--local").stdout
    assert branches() == [f"annotbot/annotate/C-{n}" for n in (1, 3, 4)]
    git(".", "merge", "--quiet", "annotbot/annotate/C-1")
    git(".", "merge", "--quiet", "--squash", "annotbot/annotate/C-3")
    commit(".", {"app/store/disk.py": module("store")})
    assert "Updated annotbot/annotate/C-4" in annotbot("submit", "--local").stdout
    git(".", "merge", "--quiet", "annotbot/annotate/C-4")
    annotbot("sync")
    assert [task["status"] for task in tasks().values()] == ["partly done", "claimed", "done", "done"]
    assert "    left: hard_stop()" in annotbot("status", "--left").stdout


def test_a_dry_run_needs_no_list(tmp_path, quick):
    repository(tmp_path, FILES)
    steps = json.loads(annotbot("submit", "--dry-run", "--format=json", "app/net").stdout)["steps"]
    assert [step["files"] for step in steps] == [["app/net/client.py", "app/net/server.py"]]
    assert (git(".", "status", "--porcelain", "--ignored"), branches()) == ("", [])


def test_a_project_below_the_repositorys_root(tmp_path, quick, monkeypatch):
    repository(tmp_path, {f"backend/{name}": text for name, text in FILES.items()} | {"tools/x.py": module("x")})
    monkeypatch.chdir("backend")
    annotbot("plan")
    annotbot("submit", "--local", "app/store")
    assert (tmp_path / "ANNOTBOT.md").exists()
    assert git(tmp_path, "diff", "--name-only", "main", *branches()) == "backend/app/store/disk.py"


def test_bytes_and_modes_survive_gits_conversions(project):
    Path("app/store/disk.py").write_bytes(b"# -*- coding: latin-1 -*-\r\ndef save():\r\n    pass  # \xe9\r\n")
    Path("app/store/disk.py").chmod(0o755)
    commit(".", {})
    git(".", "config", "core.autocrlf", "true")
    annotbot("submit", "--local", "app/store")
    blob = subprocess.run(["git", "cat-file", "blob", f"{branches()[0]}:app/store/disk.py"], capture_output=True).stdout
    assert blob == b"# -*- coding: latin-1 -*-\r\ndef save() -> None:\r\n    pass  # \xe9\r\n"
    assert git(".", "ls-tree", branches()[0], "app/store/disk.py").startswith("100755")


def test_the_projects_command_gates_each_file(project):
    check = "import sys; sys.exit('no!' if any('serve() ->' in open(f).read() for f in sys.argv[1:]) else 0)"
    configure(f"command = {json.dumps([sys.executable, '-c', check, '{files}'])}")
    assert "Left app/net/server.py to people" in annotbot("submit", "--local", "app/net").stdout
    assert branches() == ["annotbot/annotate/C-2"]
    assert "1 left to people" in annotbot("submit", "--local", "app/net").stdout


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('command = "false"', "`false` fails before any edit"),
        ('command = "no-such-program"', "cannot run `no-such-program`"),
        ('command = "a \'b"', "campaign.command: no closing quotation"),
        ("max-file = 3", "did you mean max-files?"),
        ("max-files = 0", "campaign.max-files: expected int >= 1"),
        ('title = "$path"', "there is no $path, only $codemod"),
        ('branch = "a b"', "git does not accept"),
        ('file = "../LIST.md"', "outside the repository"),
        ('base = "nowhere"', "nowhere is not a commit"),
        ('codemod = "rename"\nfile = "ANNOTBOT.md"', "is the task list of `annotate`, not of `rename`"),
    ],
)
def test_a_wrong_setting_is_one_line(project, settings, message):
    configure(settings)
    (line,) = annotbot("submit", "--local", status=2).stderr.splitlines()
    assert message in line
    assert branches() == []


def test_check_stops_backsliding_but_not_old_or_moved_work(project):
    commit(".", {"app/store/disk.py": "def save() -> None: ...\n"})
    write(".", {"app/base.py": module("start") + "# Edited.\n", "app/stopping.py": module("hard_stop")})
    assert annotbot("plan", "--check").stdout == "No new work.\n"
    write(".", {"app/store/disk.py": module("save"), "app/new.py": module("start")})
    assert annotbot("plan", "--check", status=1).stdout.splitlines()[:2] == [
        "app/new.py:1: start()",
        "app/store/disk.py:1: save()",
    ]
    assert annotbot("plan", "--check", "--format=github", "app/store", status=1).stdout.startswith(
        "::error file=app/store/disk.py,line=1,"
    )
