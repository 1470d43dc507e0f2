import os
import sys
import time
from contextlib import ExitStack
from functools import cache, partial
from itertools import count
from types import SimpleNamespace

import github.Requester
import pytest

from annotbot import interpreter, pipeline, workspace
from annotbot.campaign import prover, survey
from annotbot.outcome import Mode
from annotbot.publish import transport
from tests.campaign.fake.hub import Hub, git
from tests.campaign.fake.server import Server
from tests.campaign.sandbox import FILES, Returns, Stage, repository

_interpreter = cache(partial(interpreter.find_interpreter, None))


@pytest.fixture(autouse=True)
def waits(monkeypatch, tmp_path):
    """Cuts the tests off from the machine's tokens and git settings. Gives the seconds that a run would have slept."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GH_", "GIT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    slept = []
    monkeypatch.setattr(transport, "time", SimpleNamespace(sleep=slept.append, time=time.time))
    monkeypatch.setattr(github.Requester, "time", SimpleNamespace(sleep=lambda _: None))
    return slept


@pytest.fixture
def simple_codemod(monkeypatch):
    monkeypatch.setattr(survey, "load_codemod", lambda *_: Returns())


@pytest.fixture
def quick(simple_codemod, unverified):
    """For tests about git and GitHub."""


@pytest.fixture
def unverified(monkeypatch):
    """For tests where pyright is not the subject."""
    monkeypatch.setattr(prover, "pipeline", SimpleNamespace(run=partial(pipeline.run, mode=Mode.UNVERIFIED)))
    monkeypatch.setattr(prover, "new_errors_of_each", lambda _checker, _project, each, _: [[] for _ in each])
    for module in (survey, workspace):
        monkeypatch.setattr(module, "find_interpreter", lambda *_: _interpreter(sys.executable))


@pytest.fixture(scope="session")
def description():
    """GitHub's OpenAPI description, if GITHUB_OPENAPI names api.github.com.json of npm's @octokit/openapi."""
    if not (path := os.environ.get("GITHUB_OPENAPI")):
        return None
    from tests.campaign.fake.openapi import Description

    return Description(path)


@pytest.fixture
def new_stage(tmp_path, monkeypatch, description):
    """Every request that a test makes, and every answer, is checked against the description."""
    numbers, servers = count(), []

    def new(files=FILES):
        folder = tmp_path / f"stage{next(numbers)}"
        clone = repository(folder / "clone", files)
        servers.append(server := stack.enter_context(Server(Hub(folder / "hub", clone))))
        git(clone, "remote", "add", "origin", f"{server.hub.web_url}/{server.hub.name}.git")
        monkeypatch.chdir(clone)
        return Stage(server, clone)

    with ExitStack() as stack:
        yield new
    if description:
        answered = {repr(exchange): exchange for server in servers for exchange in server.answered}
        assert {problem for exchange in answered.values() for problem in description.problems(exchange)} == set()


@pytest.fixture
def stage(new_stage, quick):
    """With its tracking issue. The tasks are C-1 base.py, C-2 client.py, C-3 server.py and C-4 disk.py."""
    stage = new_stage()
    stage.run("plan")
    stage.server.log.clear()
    return stage
