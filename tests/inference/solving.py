"""Runs inference on a small project."""

from annotbot.codemods.annotate.codemod import decide
from annotbot.codemods.proposal import no_progress
from annotbot.codemods.types.spelling import spell
from tests.editing.edits import project_of


def decisions(root, files, installed=None, **options):
    """By subject, such as `f(x)` and `f()`. A string stands for the file `main.py`."""
    project = project_of(root, {"main.py": files} if isinstance(files, str) else files, installed, **options)
    paths = [path for path in project.files if path.suffix == ".py"]
    return {decision.slot.subject: decision for decision in decide(project, paths, no_progress)}


def written(decision):
    return spell(decision.choices[0].type) if decision.choices else None


def seen(decision, source):
    """What one source of evidence said. Unlike the verdict, that does not depend on the ranking model."""
    return {spell(clue.type) for clue in decision.clues if clue.source is source}
