"""The fake is only worth as much as it is like GitHub."""

from dataclasses import replace

import pytest
from github import Auth, Github, GithubException

from tests.campaign.fake.api import Answer
from tests.campaign.fake.hub import ACTIONS_TOKEN


def test_pygithubs_own_objects_meet_githubs_errors_and_limits(new_stage):
    hub = new_stage().hub
    repository = Github(base_url=hub.api_url, auth=Auth.Token(ACTIONS_TOKEN), retry=None).get_repo(hub.name)
    hub.push("work", {"NOTES": "text"})
    assert repository.create_pull("main", "work", title="One", body="x").head.sha == hub.branches()["work"]
    for message, fields in {
        "A pull request already exists": {},
        "No commits between": {"head": "main"},
        "title is too long": {"title": "x" * 257},
        "body is too long": {"body": "x" * 65_537},
    }.items():
        with pytest.raises(GithubException, match=message):
            repository.create_pull(**{"base": "main", "head": "work", "title": "Two", "body": "x"} | fields)
    for number in range(30):
        hub.open("ann", f"Issue {number}")
    assert (len(repository.get_issues().get_page(0)), len(list(repository.get_issues()))) == (30, 31)


def test_the_description_notices_a_wrong_request_or_answer(stage, description):
    if description is None:
        pytest.skip("GITHUB_OPENAPI is not set, so no test checks the fake against GitHub's description")
    creation = next(exchange for exchange in stage.server.answered if exchange.verb == "POST")
    assert description.problems(creation) == []
    assert description.problems(replace(creation, body={"body": "no title"}))
    assert description.problems(replace(creation, answer=Answer(201, creation.answer.body | {"number": "1"})))
