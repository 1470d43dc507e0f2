"""A small project, a fake GitHub that holds it, and a clone in which the commands run."""

import ast
import json
import re
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from annotbot.cli.main import cli
from annotbot.codemods.proposal import Findings, Item, Left, Proposal, Splice, Why
from tests.campaign.fake.hub import ACTIONS_TOKEN, git
from tests.campaign.fake.server import Server


def module(*names):
    return "\n\n".join(f"def {name}():\n    pass\n" for name in names)


FILES = {
    "pyproject.toml": "",
    "app/__init__.py": "",
    "app/base.py": module("start", "hard_stop"),
    "app/net/client.py": "from app.base import start\n\n\n" + module("call"),
    "app/net/server.py": "from app.net.client import call\n\n\n" + module("serve"),
    "app/store/disk.py": module("save"),
}


class Returns:
    """A codemod whose results do not depend on inference. It adds `-> None`, or what a comment on the line says.

    It leaves functions named `hard_...` alone, and `# needs f` ties an edit to the one for `f`.
    """

    name = "annotate"
    title = "Add type annotations for"
    suffixes = (".py",)

    def survey(self, project, path):
        functions = project.source(path).nodes(ast.FunctionDef)
        return [Item(f"{node.name}()", node.lineno, node.returns is not None, node.name) for node in functions]

    def propose(self, project, paths, progress):
        found = []
        for path in paths:
            lines = project.source(path).text.splitlines()
            for item in (item for item in self.survey(project, path) if not item.done):
                place = item.api, path, item.line, item.subject
                said = dict(re.findall(r"# (needs|returns) (\w+)", lines[item.line - 1]))
                if item.api.startswith("hard_"):
                    found.append(Left(*place, Why.MANUAL, "it needs @overload"))
                else:
                    requires = frozenset(filter(None, [said.get("needs")]))
                    found.append(Proposal(*place, said.get("returns", "None"), "its body", None, requires=requires))
        return Findings.of(found)

    def render(self, project, path, proposals):
        source = project.source(path)
        ends = [source.text.index("):", source.offset(proposal.line, 0)) + 1 for proposal in proposals]
        return [Splice(end, end, f" -> {proposal.summary}") for end, proposal in zip(ends, proposals, strict=True)]

    def difference(self, path, before, after, proposals):
        return None

    def suspects(self, project, fault, applied):
        return list(applied)


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, encoding="utf-8")


def commit(folder, files, message="Change"):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", message)


def repository(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--quiet", "--template=", "--initial-branch=main")
    commit(folder, files)
    return folder


def annotbot(*arguments, status=0, env=None):
    """Run a command in the current folder."""
    result = CliRunner().invoke(cli, [*map(str, arguments)], env=env, catch_exceptions=False)
    assert status is None or result.exit_code == status, result.output
    return result


def tasks_in(result):
    return {task["path"]: task for task in json.loads(result.stdout)["tasks"]}


@dataclass
class Stage:
    server: Server
    clone: Path
    token: str | None = ACTIONS_TOKEN

    @property
    def hub(self):
        return self.server.hub

    @property
    def issue(self):
        return next(issue for issue in self.hub.issues if issue.title == "[Typing] Task list")

    def run(self, *arguments, status=0, issue="auto", **variables):
        environment = {"GITHUB_TOKEN": self.token, "GITHUB_API_URL": self.hub.api_url, **variables}
        return annotbot(*arguments, *(["--issue", issue] if issue else []), status=status, env=environment)

    def tasks(self):
        return tasks_in(self.run("status", "--format=json"))

    def statuses(self):
        return {task["id"]: task["status"] for task in self.tasks().values()}

    def pull_for(self, path):
        (pull,) = (pull for pull in self.hub.open_pulls if path in self.hub.changed_files(pull))
        return pull

    def configure(self, settings):
        write(self.clone, {"pyproject.toml": f"[tool.annotbot.campaign]\n{settings}\n"})
