"""Public paths, for libraries of several kinds."""

import pytest

from annotbot.codemods.project.facts import MemoryStore
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.public import PublicPaths
from tests.editing.edits import project_of

#: Implementation modules empty their `__all__`, and namespace modules fill theirs.
LISTING = {
    "pad/__init__.py": "from .base.core import Tensor\n__all__ = ['Tensor']\n",
    "pad/base/__init__.py": "from .core import Program, Tensor\n__all__ = []\n",
    "pad/base/core.py": """
        __all__ = []
        class _Shared:
            def clone(self): ...
            def hidden(self): ...
        class Program(_Shared):
            def __init__(self):
                def inner(): ...
            def _private(self): ...
            def hidden(self): ...
        class Tensor: ...
        """,
    "pad/base/roles.py": "class Role:\n    def run(self): ...\n",
    "pad/framework.py": "from .base import Program\n__all__ = []\n",
    "pad/static/__init__.py": "from ..base.core import Program\n__all__ = ['Program']\n",
}
#: Underscores mark what is private.
MARKING = {
    "tor/__init__.py": "from ._tensor import Tensor as Tensor\nfrom .core.frame import Frame as Frame\n",
    "tor/_tensor.py": "class Tensor: ...\nclass Storage: ...\n",
    "tor/core/__init__.py": "",
    "tor/core/frame.py": "class Frame: ...\n",
    "tor/core/errors.py": "class Missing: ...\nclass Invalid: ...\nclass Denied: ...\n",
    "tor/nn/__init__.py": "from ._layers import *\nfrom ..core.errors import Missing as Missing\n",
    "tor/nn/_layers.py": "__all__ = ['Linear']\nclass Linear: ...\nclass Helper: ...\n",
    "tor/optim.py": "from tor import Tensor\nclass Adam: ...\n",
    "_front/__init__.py": "class Fixture: ...\n",
    "front/__init__.py": "from _front import Fixture\n__all__ = ['Fixture']\n",
}


def import_path(project, dotted, importer="main.py"):
    found = project.view(PublicPaths).import_path(project.names.absolute(dotted), project.load(project.root / importer))
    return found and str(found)


@pytest.mark.parametrize("installed", [False, True])
@pytest.mark.parametrize(
    ("dotted", "expected"),
    [
        ("pad.framework.Program", "pad.static.Program"),
        ("pad.base.Tensor", "pad.Tensor"),
        ("pad.base.roles.Role", "pad.base.roles.Role"),
        ("tor._tensor.Tensor", "tor.Tensor"),
        ("tor._tensor.Storage", "tor._tensor.Storage"),
        ("tor.core.frame.Frame", "tor.Frame"),
        ("tor.nn._layers.Linear", "tor.nn.Linear"),
        ("tor.nn._layers.Helper", "tor.nn._layers.Helper"),
        ("tor.optim.Adam", "tor.optim.Adam"),
        ("_front.Fixture", "front.Fixture"),
    ],
)
def test_import_path(tmp_path, installed, dotted, expected):
    libraries = LISTING | MARKING
    project = project_of(tmp_path, {"main.py": "", **({} if installed else libraries)}, libraries if installed else {})
    assert import_path(project, dotted) == expected


def test_the_standard_library(tmp_path):
    project = project_of(tmp_path, {"main.py": ""})
    for dotted in ["io.BytesIO", "asyncio.Task", "weakref.WeakSet", "importlib.machinery.ModuleSpec", "threading.Lock"]:
        assert import_path(project, dotted) == dotted


def test_a_module_stays_public_if_only_a_few_of_its_names_are_exported_elsewhere(tmp_path):
    project = project_of(tmp_path, MARKING)
    paths = project.view(PublicPaths).paths
    assert list(map(str, paths(project.names.absolute("tor.Frame")))) == ["tor.Frame"]
    assert "tor.core.errors.Missing" in map(str, paths(project.names.absolute("tor.nn.Missing")))


def test_is_public(tmp_path):
    project = project_of(tmp_path, LISTING)
    functions = [function for path in project.files for function in project.load(path).functions]
    public = {function.qualname for function in functions if project.view(PublicPaths).is_public(function)}
    assert public == {"_Shared.clone", "Program.__init__", "Program.hidden"}


def test_a_class_of_the_importer_needs_no_import(tmp_path):
    assert import_path(project_of(tmp_path, MARKING), "tor.optim.Adam", "tor/optim.py") is None


def test_scripts_reach_their_neighbours_by_a_bare_name(tmp_path):
    files = {"my-tools/model.py": "class Row: ...\n", "my-tools/run.py": "", "other/run.py": ""}
    project = project_of(tmp_path, files)
    row = project.load(project.root / "my-tools/model.py").binding("Row")
    paths = [project.view(PublicPaths).import_path(row, project.load(project.root / name)) for name in list(files)[1:]]
    assert [path and str(path) for path in paths] == ["model.Row", None]


def test_a_warm_run_parses_only_the_files_on_the_way(tmp_path):
    files = {
        **LISTING,
        "main.py": "",
        "pad/more.py": "from .base import Program\n__all__ = ['Program']\n",
        "far.py": "",
    }
    root, store = project_of(tmp_path, files).root, MemoryStore()
    for _ in range(2):
        project = Project(root, store=store)
        assert import_path(project, "pad.base.Program") == "pad.more.Program"
    assert "tree" not in vars(project.source(root / "far.py"))
