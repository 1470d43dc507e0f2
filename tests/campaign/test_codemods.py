"""Each real codemod's campaign, from `plan` to a merged branch."""

from pathlib import Path

import pytest

from tests.campaign.fake.hub import git
from tests.campaign.sandbox import annotbot, repository, tasks_in

CASES = {
    "annotate": ({"lib/a.py": "def greet():\n    print('hello')\n"}, "lib/a.py", "def greet() -> None:"),
    "imports": (
        {
            "lib/__init__.py": "from lib._core import Engine\n\n__all__ = ['Engine']\n",
            "lib/_core.py": "class Engine: ...\n",
            "use.py": "from lib._core import Engine\n",
        },
        "use.py",
        "from lib import Engine",
    ),
    "doctests": (
        {
            "lib/a.py": 'def f():\n    """Do it.\n\n    Examples:\n'
            '        .. code-block:: python\n\n            x = 1\n    """\n'
        },
        "lib/a.py",
        ">>> x = 1",
    ),
    "rename": (
        {
            "lib/a.py": "class Pool:\n    def _maxSize(self):\n        return 1\n",
            "lib/sub/b.py": "from lib.a import Pool\n\n\nclass Big(Pool):\n"
            "    def size(self):\n        return self._maxSize()\n",
        },
        "lib/sub/b.py",
        "self._max_size()",
    ),
    "stubs": (
        {
            "lib/_C.pyi": "from enum import Enum\n\nclass Op(Enum):\n    SUM = ...\n",
            "src/init.cpp": "PYBIND11_MODULE(_C, m) {\n"
            '  py::enum_<Op>(m, "Op").value("SUM", Op::SUM).value("AVG", Op::AVG);\n}\n',
        },
        "lib/_C.pyi",
        "AVG",
    ),
    "typetests": (
        {"lib/a.py": "def twice(n: int) -> int:\n    return 2 * n\n"},
        "typetests/check_lib__a.py",
        "def check_twice(",
    ),
}


@pytest.mark.parametrize("codemod", CASES)
def test_a_campaign_of(codemod, tmp_path, unverified):
    files, path, expected = CASES[codemod]
    repository(tmp_path, {"pyproject.toml": "", "lib/__init__.py": "", **files})
    option = f"--codemod={codemod}"
    annotbot("plan", option)
    annotbot("submit", "--local", option)
    annotbot("submit", "--local", option)
    (branch,) = git(".", "for-each-ref", "--format=%(refname:short)", "refs/heads/annotbot").split()
    assert branch.startswith(f"annotbot/{codemod}/C-")
    git(".", "merge", "--quiet", branch)
    assert expected in Path(path).read_text()
    annotbot("sync", option)
    assert {task["status"] for task in tasks_in(annotbot("status", option, "--format=json")).values()} == {"done"}
