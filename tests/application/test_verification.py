"""Verification with real pyright."""

import sys
from dataclasses import replace

import pytest

from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Findings, Splice, no_progress
from annotbot.outcome import Mode
from annotbot.verify import verifier
from annotbot.verify.alternatives import new_errors_of_each
from annotbot.verify.reach import reach
from annotbot.verify.server import Server
from annotbot.workspace import Workspace
from annotbot.writing import write_changes
from tests.application.projects import Given, lay_out, plain_pyright, run

LIBRARY = """
    old_error: int = "é😀"

    def scale(size, label):
        return size

    def reassigned(name, count):
        name = name.encode()
        return count

    def find(key):
        return TABLE[key]

    def one(a): pass
    def two(a): pass
    def three(a): pass

    def widened(amount): pass

    def sure(value): pass
    def unsure(value):
        sure(value)

    def broken_anyway(flag):
        return "😀😀" and undefined_name, old_error.missing

    class Base:
        def run(self, speed):
            return speed

    class Fast(Base):
        def run(self, speed):
            return speed

    class Box:
        def __init__(self, content, weight):
            self._content = content
            self.weight = weight

        def shout(self):
            return self._content.upper()

        def empty(self):
            self.weight = None

    def relayed(number):
        return number

    TABLE = eval("{}")
"""
CALLER = """
    from pkg.library import find, one, relayed, scale, three, two, widened

    def passes_on():
        return relayed(eval("1"))

    scale("big", "x")
    widened(1.5)
    one(find(1))
    two(find(2))
    three(find(3))
"""
FAR = """
    from pkg.caller import passes_on

    passes_on().upper()
"""
TYPES = {
    "scale(size)": "int",
    "scale(label)": "str",
    "reassigned(name)": "str",
    "reassigned(count)": "int",
    "reassigned()": "int",
    "find(key)": "int",
    "find()": "bytes",
    "one(a)": "str",
    "two(a)": "str",
    "three(a)": "str",
    "widened(amount)": "int;bytes;float",
    "sure(value)": "int",
    "unsure(value)": "str?",
    "broken_anyway(flag)": "bool",
    "Base.run(speed)": "int",
    "Fast.run(speed)": "str?",
    "Box.__init__(content)": "int",
    "Box.__init__(weight)": "float",
    "Box.weight": "float",
    "relayed(number)": "int",
    "relayed()": "int",
}
HELD = {
    "scale(size)": "reportArgumentType",
    "reassigned(name)": "reportAssignmentType",
    "find()": "reportArgumentType",
    "unsure(value)": "reportArgumentType",
    "Fast.run(speed)": "reportIncompatibleMethodOverride",
    "Box.__init__(content)": "reportAttributeAccessIssue",
    "Box.weight": "reportAttributeAccessIssue",
}
FILES = {"pkg/__init__.py": "", "pkg/library.py": LIBRARY, "pkg/caller.py": CALLER, "tools/far.py": FAR}


@pytest.fixture(scope="module", params=["whole files", "functions in focus"])
def verified(request, tmp_path_factory):
    # pyright's own settings leave out the file that the last error shows in.
    root = lay_out(tmp_path_factory.mktemp("verified"), FILES | {"pyrightconfig.json": '{"include": ["pkg"]}'})
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "functions in focus":
            patch.setattr(verifier, "SPLIT_BYTES", 0)
            patch.setattr("annotbot.verify.checker.SPLIT_BYTES", 0)
        return root, run(root, Given(TYPES), "pkg/library.py")


def test_only_the_slot_at_fault_is_held(verified):
    held = {held.edit.subject: held.problem.rule for held in verified[1].held if "relayed" not in held.edit.subject}
    assert held == HELD


def test_a_fallback_is_written_where_the_first_choice_fails(verified):
    assert {edit.subject: edit.summary for edit in verified[1].written}["widened(amount)"] == "float"


def test_an_error_two_files_away_and_outside_include_is_seen(verified):
    root, outcome = verified
    (problem,) = {held.problem for held in outcome.held if held.edit.subject == "relayed()"}
    assert (problem.path, problem.line) == (root / "tools/far.py", 3)
    assert [change.path for change in outcome.changes] == [root / "pkg/library.py"]


def test_plain_pyright_agrees_and_a_second_run_changes_nothing(verified):
    root, outcome = verified
    (root / "pyrightconfig.json").unlink()
    before = plain_pyright(root)
    write_changes(outcome.changes)
    assert before.total() == 3 and plain_pyright(root) == before
    again = run(root, Given(TYPES), "pkg/library.py", jobs=1)
    assert not again.changes
    assert [held.edit for held in again.held] == [held.edit for held in outcome.after_writing().held]


def test_exposed_errors_are_listed_and_the_edits_kept(tmp_path):
    root = lay_out(tmp_path, {"a.py": "import absent\n\ndef f(x): pass\n\nf('text')\n"})
    outcome = run(root, Given({"f(x)": "int"}), mode=Mode.EXPOSE)
    assert b"def f(x: int)" in outcome.changes[0].after and not outcome.held
    assert [(problem.line, problem.rule) for problem in outcome.exposed] == [(5, "reportArgumentType")]
    assert outcome.unresolved == ("absent",)


def test_settings_above_the_root_are_respected(tmp_path):
    files = {"pyrightconfig.json": '{"reportArgumentType": false}', "sub/setup.py": "def f(x): pass\nf('text')\n"}
    outcome = run(lay_out(tmp_path, files) / "sub", Given({"f(x)": "int"}))
    assert [edit.subject for edit in outcome.written] == ["f(x)"]


def test_settings_that_pyright_rejects_are_a_failure(tmp_path):
    root = lay_out(tmp_path, {"pyrightconfig.json": "{nonsense", "a.py": "def f(x): pass\n"})
    with pytest.raises(AnnotbotError, match=r"pyrightconfig\.json.*could not be parsed"):
        run(root, Given({"f(x)": "int"}))


def test_a_crash_of_pyright_is_a_failure(tmp_path, monkeypatch):
    crash = [sys.executable, "-c", "import sys; sys.exit('FATAL ERROR: heap out of memory')"]
    monkeypatch.setattr("annotbot.verify.server._command", lambda heap: crash)
    with pytest.raises(AnnotbotError, match="pyright stopped: FATAL ERROR: heap out of memory"):
        run(lay_out(tmp_path, {"a.py": "def f(x): pass\n"}), Given({"f(x)": "int"}))


def test_any_contents_can_be_checked_against_any_base(tmp_path):
    root = lay_out(tmp_path, {"a.py": "def f(x): return missing\n", "b.py": "from a import f\nf('text')\n"})
    typed = {root / "a.py": b"# moved\ndef f(\n    x: int,\n): return missing\n"}
    with Workspace(root, python=sys.executable, cache=False) as workspace:
        (problem,) = new_errors_of_each(workspace.checker, workspace.project, [typed], no_progress)[0]
        assert (problem.path.name, problem.line) == ("b.py", 2)
        mended = workspace.project.with_changes({root / "b.py": b"from a import f\nf(1)\n"})
        assert new_errors_of_each(workspace.checker, mended, [typed], no_progress)[0] == []
        assert new_errors_of_each(workspace.checker, workspace.project, [typed], no_progress)[0] == [problem]


class Tied(Given):
    """Each proposal requires all the others, wherever they are, and nothing is suspected."""

    def propose(self, project, paths, progress):
        found = super().propose(project, project.files, no_progress).proposals
        return Findings(tuple(replace(p, requires=frozenset(other.key for other in found)) for p in found))

    def suspects(self, project, fault, applied):
        return []


def test_tied_proposals_fall_together(tmp_path):
    root = lay_out(tmp_path, {"a.py": "def f(x): pass\n", "b.py": "def g(y): pass\n", "c.py": "import a\na.f('')\n"})
    outcome = run(root, Tied({"f(x)": "int", "g(y)": "int"}))
    assert not outcome.changes
    assert [(held.edit.subject, held.problem.path.name) for held in outcome.held] == [
        ("f(x)", "c.py"),
        ("g(y)", "c.py"),
    ]


def test_a_tie_to_a_file_that_was_not_given_names_it(tmp_path):
    root = lay_out(tmp_path, {"a.py": "def f(x): pass\n", "b.py": "def g(y): pass\n"})
    outcome = run(root, Tied({"f(x)": "int", "g(y)": "int"}), "a.py", mode=Mode.UNVERIFIED)
    assert not outcome.changes and [held.reason.rpartition(" ")[2] for held in outcome.held] == ["b.py"]


class Careless(Given):
    def render(self, project, path, proposals):
        subjects = {proposal.subject for proposal in proposals}
        if "g(y)" in subjects:
            raise KeyError("oops")
        end = len(project.source(path).text)
        return [*super().render(project, path, proposals), *[Splice(end, end, "exit()\n")] * ("h(z)" in subjects)]


def test_an_edit_that_fails_or_changes_behaviour_is_held_alone(tmp_path):
    root = lay_out(tmp_path, {"a.py": "def f(x): pass\ndef g(y): pass\ndef h(z): pass\n"})
    outcome = run(root, Careless({"f(x)": "int", "g(y)": "int", "h(z)": "int"}), mode=Mode.UNVERIFIED)
    assert [edit.subject for edit in outcome.written] == ["f(x)"] and b"exit" not in outcome.changes[0].after
    assert "KeyError" in outcome.held[0].reason and "more than it may" in outcome.held[1].reason


class Stepwise(Given):
    """Proposes one more slot each time, as inference does when an edit is evidence for the next."""

    def propose(self, project, paths, progress):
        return Findings(super().propose(project, paths, progress).proposals[:1])


def test_edits_that_lead_to_others_land_in_one_run(tmp_path):
    root = lay_out(tmp_path, {"a.py": "def f(x): pass\n\ndef g(y): pass\n"})
    outcome = run(root, Stepwise({"f(x)": "int", "g(y)": "str"}), mode=Mode.UNVERIFIED)
    assert [(edit.line, edit.subject) for edit in outcome.written] == [(1, "f(x)"), (3, "g(y)")]
    lines = outcome.changes[0].after.decode().splitlines()
    assert [lines[edit.line - 1] for edit in outcome.after_writing().written] == [
        "def f(x: int): pass",
        "def g(y: str): pass",
    ]


def test_the_last_pass_sees_what_only_a_new_pyright_process_reports(tmp_path):
    code = "from collections import abc\nclass Tags(abc.Container):\n    def __contains__(self, tag): return True\n"
    root = lay_out(tmp_path, {"a.py": code})
    before = plain_pyright(root)
    write_changes(run(root, Given({"Tags.__contains__(tag)": "str", "Tags.__contains__()": "bool"})).changes)
    assert "-> bool" in (root / "a.py").read_text() and plain_pyright(root) == before


def test_a_file_that_only_shares_the_package_is_not_checked(tmp_path):
    files = {
        "pkg/__init__.py": "from .edited import f\nfrom .other import *\n__all__ = ['f']\n",
        "pkg/edited.py": "def f(x): pass\n",
        "pkg/other.py": "from typing import Any\nimport pkg\nnames: Any = pkg.__all__\n",
        "pkg/caller.py": "import pkg\npkg.f(1)\n",
    }
    root = lay_out(tmp_path, files)
    changes = {root / "pkg/edited.py": b"from typing import Any\ndef f(x: list[Any]): pass\n"}
    assert [path.stem for path in reach(Project(root), changes)] == ["__init__", "caller", "edited"]


@pytest.mark.parametrize(("cutting", "kept"), [("step2", {"step3()", "apart(x)"}), ("step3", {"apart(x)"})])
def test_an_error_that_the_unedited_code_only_hid_costs_the_annotations_around_it(tmp_path, monkeypatch, cutting, kept):
    """In large circular code pyright misses errors that it reaches by inference. Here a filter does the missing."""
    check = Server.check

    def forgetful(server, texts, paths):
        is_reached = tmp_path / "a.py" in paths and f"def {cutting}():" in (texts[tmp_path / "b.py"] or "")
        return ([] if is_reached else errors for errors in check(server, texts, paths))

    monkeypatch.setattr(Server, "check", forgetful)
    monkeypatch.setattr("annotbot.verify.rounds._LARGE_BYTES", 0)
    chain = "".join(f"def step{n + 1}():\n    return step{n}()\n" for n in range(3))
    files = {
        "a.py": "from b import step3\nstep3().copy()\n",
        "b.py": f"from c import step0\n{chain}",
        "c.py": "def step0():\n    return [*([1] if input() else None)]\n",
        "d.py": "def apart(x): pass\n",
    }
    outcome = run(lay_out(tmp_path, files), Given({"step2()": "list[int]", "step3()": "list[int]", "apart(x)": "int"}))
    assert {held.problem.rule for held in outcome.held} == {"reportOptionalIterable"}
    assert {edit.subject for edit in outcome.written} == kept
