"""With real pyright."""

from tests.campaign.sandbox import module

# Each annotation is harmless alone. Together they say that an int is added to a str.
CLASHING = {
    "pyproject.toml": "",
    "app/__init__.py": "",
    "app/a/first.py": "def first():  # returns int\n    return eval('1')\n",
    "app/b/second.py": "def second():  # returns str\n    return eval('1')\n",
    "app/use.py": "from app.a.first import first\nfrom app.b.second import second\n\nfirst() + second()\n",
}


def test_a_batch_that_clashes_with_an_open_one_waits_and_is_then_held(new_stage, simple_codemod):
    stage = new_stage(CLASHING | {"app/b/other.py": module("other")})
    stage.run("plan")
    stage.run("submit", "app/a")
    assert "waits for an open batch; together they give app/use.py:4" in stage.run("submit").stdout
    stage.hub.merge(stage.pull_for("app/a/first.py"))
    stage.run("submit")
    pull = stage.pull_for("app/b/other.py")
    assert stage.hub.changed_files(pull) == ["app/b/other.py"]
    assert "`second()`: `str`, because of `app/use.py:4: Operator" in pull.body
    assert stage.tasks()["app/b/second.py"]["left"] == ["second()"]


def test_an_open_batch_that_the_base_has_made_wrong_is_withdrawn(new_stage, simple_codemod):
    stage = new_stage(CLASHING)
    stage.run("plan", "app/a")
    stage.run("submit")
    stage.hub.push("main", {"app/late.py": "from app.a.first import first\n\nfirst().upper()\n"})
    assert "Closed" in stage.run("submit").stdout
    assert stage.hub.open_pulls == []


def test_an_edit_that_holds_only_beside_another_batch_is_held(new_stage, simple_codemod):
    second = "from typing import Any\n\n\ndef second():  # returns Any\n    return ''\n"
    stage = new_stage(CLASHING | {"app/b/second.py": second})
    stage.run("plan")
    stage.run("submit")
    assert [stage.hub.changed_files(pull) for pull in stage.hub.pulls] == [["app/b/second.py"]]
