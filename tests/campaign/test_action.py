"""The Action and its examples. Each test needs its program on the PATH; docs/action.md says where to get them."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
WORKFLOWS = sorted((ROOT / "examples/workflows").glob("*.yml"))


def passes(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "command",
    [
        ("actionlint", *WORKFLOWS),
        ("zizmor", "--offline", "action.yml", *WORKFLOWS),
        ("check-jsonschema", "--builtin-schema=vendor.github-actions", "action.yml"),
        ("pre-commit", "validate-manifest", ".pre-commit-hooks.yaml"),
    ],
    ids=lambda command: command[0],
)
def test_linters_pass(command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    passes(*command)


@pytest.mark.skipif(not all(map(shutil.which, ["act", "unshare", "ip"])), reason="needs act, unshare and ip")
def test_the_action_runs_under_act(tmp_path):
    inside = 'ip link set lo up && exec "$0" -m tests.campaign.under_act "$1"'
    passes("unshare", "--net", "sh", "-c", inside, sys.executable, tmp_path)
