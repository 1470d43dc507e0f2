"""Runs the case pages through the whole pipeline, without pyright: the guards alone must keep each program working."""

import os
import re
import subprocess
import sys

import pytest

from annotbot import pipeline
from annotbot.codemods.annotate import codemod
from annotbot.codemods.annotate.equivalence import difference
from annotbot.codemods.hazards.guards import Guards
from annotbot.codemods.inference.decision import Choice, Decision
from annotbot.codemods.project.source import Source
from annotbot.codemods.proposal import Why, no_progress
from annotbot.outcome import Mode
from annotbot.workspace import Workspace
from tests.cases.pages import quoted, read_cases
from tests.editing.edits import type_of

CASES = list(read_cases())
SUBJECTS = r"((?:`[^`]+`(?:, | and )?)+)"


def test_every_kind_has_a_case():
    assert {case.kind for case in CASES} >= set(range(1, 46))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.kind or 'other'}: {case.title}")
def test_case(case, tmp_path, monkeypatch):
    root = tmp_path.resolve()
    monkeypatch.setenv("PYTHONPATH", str(root / "site-packages"))
    save(case, root)
    give_types(case, monkeypatch)
    runs = not case.said(r"Not run: .*")
    before = runs and behaviour(root)
    assert not runs or before.returncode == 0, before.stderr

    outcome = annotate(root)
    assert outcome.written and not outcome.held and not outcome.skipped
    for statement in case.statements:
        check(statement, case, root, outcome)
    for change in outcome.changes:
        assert difference(Source(change.path, change.before).text, Source(change.path, change.after).text) is None
    if runs:
        after = behaviour(root)
        assert (after.returncode, after.stdout) == (0, before.stdout), after.stderr
    assert not annotate(root).changes

    if case.said(r"Unguarded, it breaks\."):
        save(case, root)
        for question in ("slot_hazard", "type_hazard", "future_import_hazard"):
            monkeypatch.setattr(Guards, question, lambda *_: None)
        annotate(root)
        broken = behaviour(root)
        assert (broken.returncode, broken.stdout) != (0, before.stdout)


def save(case, root):
    formats = {match[1]: match[2] for match in case.said(r"`(.*)` is saved as `(.*)` with CRLF\.")}
    for name, text in case.files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, formats.get(name, "utf-8"), newline="\r\n" if name in formats else "\n")


def behaviour(root):
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    command = [sys.executable, "-B", "-Wignore", "main.py"]
    return subprocess.run(command, cwd=root, env=environment, capture_output=True, encoding="utf-8", timeout=120)


def annotate(root):
    with Workspace(root, python=sys.executable, jobs=1, cache=False) as workspace:
        outcome = pipeline.run(workspace, codemod.Annotate(), [root], Mode.UNVERIFIED, no_progress)
    for change in outcome.changes:
        change.path.write_bytes(change.after)
    return outcome


def give_types(case, monkeypatch):
    every = [match[1] for match in case.said(r"Every slot is given `(.*)`\.")]
    given = [(quoted(match[1]), match[2]) for match in case.said(rf"{SUBJECTS} (?:is|are) given `([^`]*)`\.")]

    def decide(slot):
        texts = [text for names, text in given if any(covers(name, slot.subject) for name in names)] or every
        return Decision(slot, tuple(Choice(type_of(text), 1.0, "given") for text in texts[-1:]), "no type is given")

    if every or given:
        monkeypatch.setattr(codemod, "infer", lambda project, slots, *_: list(map(decide, slots)))


def covers(name, subject):
    return subject == name or subject.startswith(f"{name}(")


def check(statement, case, root, outcome):
    def said(pattern):
        return re.fullmatch(pattern, statement)

    def written(name):
        return [edit.summary for edit in outcome.written if covers(name, edit.subject)]

    def left(name):
        return [entry for entry in outcome.left if covers(name, entry.subject)]

    if match := said(rf"{SUBJECTS} (?:is|are) guarded: (.*)"):
        for name in quoted(match[1]):
            assert left(name) and not written(name), name
            assert all(entry.why is Why.GUARDED and match[2] in entry.reason for entry in left(name)), left(name)
    elif match := said(rf"{SUBJECTS} (?:is|are) annotated\."):
        for name in quoted(match[1]):
            assert written(name) and not left(name), (name, left(name))
    elif match := said(rf"{SUBJECTS} stays? bare\."):
        for name in quoted(match[1]):
            assert left(name) and not written(name), name
    elif match := said(r"`([^`]*)` gets ((?:`[^`]*`(?: or )?)+)(nothing)?\."):
        assert written(match[1]) or (match[3] and left(match[1])), (statement, left(match[1]))
        assert set(written(match[1])) <= set(quoted(match[2])), statement
    elif match := said(r"`([^`]*)` never gets (.*)\."):
        assert written(match[1]) or left(match[1]), statement
        assert not set(written(match[1])) & set(quoted(match[2])), statement
    elif match := said(r"`([^`]*)` (has|lacks) `(.*)`\."):
        text = Source(root / match[1], (root / match[1]).read_bytes()).text
        wanted = match[3].replace(r"\n", "\n").replace(r"\r", "\r")
        assert (wanted in text) == (match[2] == "has"), f"{statement}\n{text}"
    elif match := said(r"`([^`]*)` is unchanged\."):
        assert (root / match[1]).read_text("utf-8") == case.files[match[1]]
    else:
        assert said(r".* given `.*`\.|Unguarded, it breaks\.|Not run: .*|.* is saved as .*"), f"unknown: {statement}"
