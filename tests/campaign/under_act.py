"""Runs the Action under act against the fake GitHub. test_action.py starts it in a network namespace of its own.

    python -m tests.campaign.under_act FOLDER

With ACTION_WHEELS set to a folder of wheels for annotbot's dependencies and setuptools, the Action installs itself.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from tests.campaign.fake.hub import ACTIONS_TOKEN, Hub, git
from tests.campaign.fake.server import Server
from tests.campaign.sandbox import repository

ROOT = Path(__file__).parents[2]
FILES = {
    "pyproject.toml": "",
    "my lib/README": "A folder with a space, for the `paths` input.\n",
    "lib/__init__.py": "",
    "lib/one/a.py": "def repeat(count=1):\n    print('a' * count)\n",
    "lib/two/b.py": "def scale(factor=1.5):\n    print(2 * factor)\n",
    "lib/three/c.py": "def name(prefix='x'):\n    print(prefix + 'y')\n",
}


def workflow(steps):
    wheels = os.environ.get("ACTION_WHEELS")
    inputs = {} if wheels else {"executable": str(Path(sys.executable).with_name("annotbot"))}
    used = [{"uses": "./.annotbot", "id": f"s{n}", "with": inputs | step} for n, step in enumerate(steps)]
    show = {
        "run": 'echo "OUTPUTS $OUTPUTS" | tr -d "\\n"',
        "env": {"OUTPUTS": f"${{{{ toJSON(steps.s{len(steps) - 1}.outputs) }}}}"},
    }
    job = {"runs-on": "ubuntu-latest", "steps": [{"uses": "actions/checkout@v6"}, *used, show]}
    variables = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wheels or ""}
    return json.dumps({"on": "workflow_dispatch", "env": variables, "jobs": {"job": job}})


def main(folder):
    # act asks a public address for its own on every start, and no option stops that.
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this only in a loopback-only namespace"
    clone = repository(folder / "clone", FILES)
    for name in ("annotbot", "codemods", "tracking"):
        shutil.copytree(
            ROOT / name, clone / ".annotbot" / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("action.yml", "pyproject.toml", "README.md"):
        if (ROOT / name).exists():
            shutil.copy(ROOT / name, clone / ".annotbot")
    with Server(Hub(folder / "hub", clone)) as server:
        hub = server.hub
        git(clone, "remote", "add", "origin", f"{hub.web_url}/{hub.name}.git")

        def act(*steps, succeeds=True):
            (folder / "workflow.yml").write_text(workflow(steps))
            environment = {
                "PATH": f"{Path(sys.executable).resolve().parent}:/usr/bin:/bin",
                "HOME": str(folder / "home"),
                "ACT_DISABLE_VERSION_CHECK": "1",
                "DOCKER_HOST": f"unix://{folder}/none.sock",
            }
            command = [
                shutil.which("act"), "workflow_dispatch", "-W", folder / "workflow.yml",
                "-P", "ubuntu-latest=-self-hosted",
                "--action-offline-mode", "--pull=false", "--no-cache-server", "--container-daemon-socket", "-",
                "--github-instance", hub.web_url.removeprefix("http://"), "-s", f"GITHUB_TOKEN={ACTIONS_TOKEN}",
                "--env", f"GITHUB_SERVER_URL={hub.web_url}", "--env", f"GITHUB_API_URL={hub.api_url}",
                "--env", f"GITHUB_GRAPHQL_URL={hub.web_url}/graphql",
            ]  # fmt: skip
            done = subprocess.run(command, cwd=clone, env=environment, capture_output=True, text=True)
            log = done.stdout + done.stderr
            print(log)
            assert (done.returncode == 0) == succeeds
            return log

        log = act(
            {"paths": "lib\nmy lib\n", "args": "--max-new 1"},
            {"command": "submit", "shard": "1/2"},
            {"command": "submit", "shard": "2/2"},
            {"command": "submit", "shard": "collect", "args": "--max-open=2"},
            {"command": "check", "since": "HEAD"},
            {"command": "sync"},
        )
        assert (len(hub.issues), len(hub.pulls)) == (1, 2)
        assert hub.issues[0].body.count("🚧 in review | |") == 2
        assert git(hub.bare(), "log", "-1", "--format=%an", hub.pulls[0].branch) == "github-actions[bot]"
        assert '"files": "3"' in log
        assert f'"task-list": "{hub.web_url}/{hub.name}/issues/1"' in log
        assert "### annotbot" in log

        (clone / "lib/new.py").write_text("def bare(x): ...\n")
        git(clone, "add", "lib")
        git(clone, "commit", "--quiet", "--message", "Backslide")
        assert "::error file=lib/new.py,line=1" in act({"command": "check"}, succeeds=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
