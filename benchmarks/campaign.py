"""A whole campaign against the fake GitHub.

    python -m benchmarks.campaign [--corpus paddle] [--path paddle/distributed/fleet]

It goes from `plan` until the bot has nothing left. On the way a task is claimed, a pull request is closed, a
person pushes to another, and the rest are merged in shuffled order. It then checks the table against what happened,
and the final tree with a plain run of pyright. It exits with 1 if either is wrong.
"""

from __future__ import annotations

import argparse
import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.accuracy.corpus import build
from benchmarks.checking import new_errors, timed
from tests.campaign.fake.hub import ACTIONS_TOKEN, Hub, git
from tests.campaign.fake.server import Server
from tests.campaign.sandbox import repository

ANNOTBOT = (sys.executable, "-m", "annotbot")


def run(clone: Path, python: Path, path: str) -> bool:
    shuffle = random.Random(1).shuffle
    with Server(Hub(clone.parent / "hub", clone)) as server:
        hub = server.hub
        git(clone, "remote", "add", "origin", f"{hub.web_url}/{hub.name}.git")

        def annotbot(*arguments: object) -> dict:
            access = {"GITHUB_TOKEN": ACTIONS_TOKEN, "GITHUB_API_URL": hub.api_url}
            result = timed(clone, *ANNOTBOT, *arguments, "--issue=auto", "--format=json", **access)
            print(f"{arguments[0]}: {result.seconds:.0f} s, {result.cpu_seconds:.0f} s of CPU", flush=True)
            return json.loads(result.output)

        annotbot("plan", path, "--python", python)
        claimed = next(task for task in annotbot("status")["tasks"] if task["status"] == "free")
        hub.comment(hub.issues[0], "ann", f"【报名】：{claimed['id']}")
        declined, pushed, pushed_head = None, None, None
        while True:
            receipt = annotbot("submit", "--python", python, "--max-open=10", "--max-new=10")
            for line in [*(f"{s['action']} {s.get('title', s['name'])}" for s in receipt["steps"]), *receipt["notes"]]:
                print(f"  {line}", flush=True)
            pulls = hub.open_pulls
            if not pulls:
                print(f"  {receipt['reason']}")
                break
            shuffle(pulls)
            if declined is None:
                hub.close(declined := pulls.pop())
                # It stays open over the next run, in which the base has moved.
                pushed = pulls.pop()
                name = hub.changed_files(pushed)[0]
                pushed_head = hub.push(pushed.branch, {name: hub.read(name, pushed.branch) + "# Reviewed.\n"})
            for pull in pulls:
                hub.merge(pull)
        table = annotbot("status")

    final = clone.parent / "final"
    git(clone.parent, "clone", "--quiet", hub.bare(), final)
    timed(final, *ANNOTBOT, "plan", path, "--python", python, "--no-cache")
    recount = {
        t["path"]: t["slots"] for t in json.loads(timed(final, *ANNOTBOT, "status", "--format=json").output)["tasks"]
    }
    wrong = [] if pushed.head == pushed_head else ["the person's push was overwritten"]
    # Merges are squashed, so each pull request's own diff is still there to be read.
    files = {pull.number: hub.changed_files(pull) for pull in hub.pulls}
    for task in table["tasks"]:
        pulls = [pull for pull in hub.pulls if task["path"] in files[pull.number]]
        listed = [pull for pull in pulls if pull.merged or pull is declined]
        slots = recount[task["path"]]
        holds = {
            "done": slots["filled"] == slots["total"],
            "claimed": task["id"] == claimed["id"] and not pulls,
            "declined": pulls == [declined],
            "partly done": [pull.merged for pull in listed] == [True],
            "free": not listed,
        }
        status = next((status for status, holding in holds.items() if holding), None)
        for_people = status in ("partly done", "free")
        expected = (status, slots, [f"#{pull.number}" for pull in listed], for_people)
        if (task["status"], task["slots"], task["pull_requests"], bool(task["left"])) != expected:
            wrong.append(f"{task}, expected {expected}")
    print(
        f"{len(hub.pulls)} pull requests, {sum(pull.merged for pull in hub.pulls)} merged; {len(server.log)} requests"
    )
    print(json.dumps(table["progress"]))
    added = new_errors(clone, final, python)
    print(f"{len(wrong)} wrong rows, {len(added)} new errors", *wrong, *added, sep="\n")
    return not wrong and not added


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--corpus", default="paddle")
    parser.add_argument("--path", default="paddle/distributed/fleet")
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave it there")
    arguments = parser.parse_args()
    corpus = build(arguments.corpus)
    with tempfile.TemporaryDirectory() as scratch:
        clone = repository(shutil.copytree(corpus / "input", Path(arguments.keep or scratch, "clone").resolve()), {})
        python = corpus / "venv/bin/python"
        if not run(clone, python, arguments.path):
            sys.exit(1)


if __name__ == "__main__":
    main()
