"""What `imports` writes. Every case also runs before and after, and a second time."""

import random
import subprocess
import sys
from textwrap import dedent

import pytest

from annotbot.codemods.proposal import Why, no_progress, spliced
from annotbot.codemods.public_imports.codemod import PublicImports
from tests.editing.edits import project_of

KIT = {
    "kit/__init__.py": "from kit import tools\nfrom kit._parts import Cog as Cog, Pin as Pin\n",
    "kit/_parts.py": "class Cog: ...\nclass Pin: ...\nclass Saw: ...\nTEETH = 8\n",
    "kit/tools/__init__.py": "from kit._parts import Saw\nfrom ._drill import Drill\n__all__ = ['Drill', 'Saw']\n",
    "kit/tools/_drill.py": "class Drill: ...\n",
}


def output(project):
    paths = [str(project.root), str(project.environment.search_paths[0])]
    code = f"import sys, doctest; sys.path[:0] = {paths}; import main; assert not doctest.testmod(main).failed"
    run = subprocess.run([sys.executable, "-BS", "-c", code], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def rewritten(tmp_path, files, installed=KIT, path="main.py", **options):
    """The file's text after a run over the project, and what was left in it, by name."""
    project, codemod = project_of(tmp_path, files, installed, **options), PublicImports()
    before = output(project) if "main.py" in files else None
    findings = codemod.propose(project, project.files, no_progress)
    changes = {}
    for file in {proposal.path for proposal in findings.proposals}:
        proposals = [proposal for proposal in findings.proposals if proposal.path == file]
        source = project.source(file)
        text = spliced(source.text, codemod.render(project, file, proposals))
        assert codemod.difference(file, source.text, text, proposals) is None
        changes[file] = source.encode(text)
        file.write_bytes(changes[file])
    changed = project.with_changes(changes)
    assert before is None or output(project) == before
    assert not codemod.propose(changed, changed.files, no_progress).proposals
    left = {left.subject: left for left in findings.left if left.path == project.root / path}
    return changed.source(project.root / path).text, left


def text(code):
    return dedent(code).lstrip("\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from kit._parts import Cog\n", "from kit import Cog\n"),
        ("from kit._parts import Cog", "from kit import Cog"),
        ("from kit._parts import Cog, TEETH\r\n", "from kit import Cog\r\nfrom kit._parts import TEETH\r\n"),
        (
            "from kit._parts import Cog as Wheel, TEETH  # noqa: E402\n",
            "from kit import Cog as Wheel  # noqa: E402\nfrom kit._parts import TEETH  # noqa: E402\n",
        ),
        ("from kit import Pin\nfrom kit._parts import Cog\n", "from kit import Cog, Pin\n"),
        ("from kit import Cog\nfrom kit._parts import Cog\n", "from kit import Cog\n"),
        (
            "from kit._parts import Cog, Saw\nfrom kit.tools._drill import Drill\n",
            "from kit import Cog\nfrom kit.tools import Drill, Saw\n",
        ),
        (
            "from kit import Pin  # noqa: F401\nfrom kit._parts import Cog\n",
            "from kit import Cog\nfrom kit import Pin  # noqa: F401\n",
        ),
        (
            "from kit._parts import (\n    TEETH,  # count\n    # the wheel\n    Cog,  # round\n)\n",
            "from kit import (\n    # the wheel\n    Cog,  # round\n)\n"
            "from kit._parts import (\n    TEETH,  # count\n)\n",
        ),
        (
            "from kit import Pin\n# Why we need it.\nfrom kit._parts import Cog\n",
            "from kit import Pin\n# Why we need it.\nfrom kit import Cog\n",
        ),
        ("x = 1; from kit._parts import Cog, TEETH\n", "x = 1; from kit import Cog; from kit._parts import TEETH\n"),
        ("def f():\n\tfrom kit._parts import Cog\nf()\n", "def f():\n\tfrom kit import Cog\nf()\n"),
        ("import kit._parts\nkit._parts.Cog()\n", "import kit\nkit.Cog()\n"),
        ("import kit\nimport kit._parts\nkit._parts.Cog()\n", "import kit\nkit.Cog()\n"),
        ("import kit._parts\nkit._parts.Cog, kit._parts.Saw\n", "import kit.tools\nkit.Cog, kit.tools.Saw\n"),
        ("import kit._parts\nkit._parts.Cog, kit._parts.TEETH\n", "import kit._parts\nkit.Cog, kit._parts.TEETH\n"),
        ("import kit._parts as p\np.Cog\n", "import kit as p\np.Cog\n"),
        ("import kit as k\nk._parts.Saw.__name__\n", "import kit as k\nk.tools.Saw.__name__\n"),
        ("from kit.tools import _drill\n_drill.Drill\n", "from kit import tools\ntools.Drill\n"),
        ("import kit\nprint('é', f'{kit._parts.Cog}')\n", "import kit\nprint('é', f'{kit.Cog}')\n"),
        (
            "import kit\ndef f(a: 'list[kit._parts.Cog]', b: kit._parts.Pin): return 'kit._parts.Cog'\n",
            "import kit\ndef f(a: 'list[kit.Cog]', b: kit.Pin): return 'kit._parts.Cog'\n",
        ),
    ],
)
def test_forms(tmp_path, before, after):
    assert rewritten(tmp_path, {"main.py": before.encode()})[0] == after


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("try:\n    from kit._parts import Cog\nexcept ImportError:\n    Cog = None\n", "fallback"),
        ("try:\n    from kit.new import Cog\nexcept ImportError:\n    from kit._parts import Cog\n", "fallback"),
        ("import contextlib\nwith contextlib.suppress(ImportError):\n    from kit._parts import Cog\n", "fallback"),
        ("import sys\nif sys.version_info > (3,):\n    from kit._parts import Cog\n", "fallback"),
        ("import kit\nif hasattr(kit, '_parts'):\n    kit._parts.Cog\n", "fallback"),
        ("import kit\nkit._parts.Cog = None\n", "assigned"),
        ("import kit\nkit.Cog = None\nfrom kit._parts import Cog\n", "rebound"),
        ("import kit\nsetattr(kit, 'Cog', 1)\nfrom kit._parts import Cog\n", "rebound"),
        ("import kit\nfor name in ['Cog']:\n    setattr(kit, name, 1)\nfrom kit._parts import Cog\n", "rebound"),
        ("import sys, kit\nsys.modules['kit'].Cog = 1\nfrom kit._parts import Cog\n", "rebound"),
        ("from unittest import mock\nfrom kit._parts import Cog\nmock.patch('kit._parts.Cog')\n", "rebound"),
        ("from unittest.mock import patch\nfrom kit._parts import Cog\nT = 'kit.Cog'\npatch(T)\n", "rebound"),
        ("from unittest.mock import patch\nfrom kit._parts import Cog\npatch(f'{__name__}.Cog')\n", "rebound"),
        (
            "from unittest.mock import patch\nfrom kit import _parts\nfrom kit._parts import Cog\n"
            "patch.object(_parts, 'Cog')\n",
            "rebound",
        ),
        ("from unittest.mock import patch\nimport kit\npatch('main.kit')\nkit._parts.Cog\n", "main.kit is rebound"),
        ("import kit\nf = lambda kit: kit._parts.Cog\n", "more than one thing"),
        ("import kit._parts as p\np.Cog, p.TEETH\n", "still needed"),
        ("from kit._parts import TEETH\n", "no public path"),
        ("def f():\n    from gone._parts import Cog\n", "cannot be found"),
        ("from kit._parts import *\n", "no public path"),
    ],
)
def test_what_stays(tmp_path, code, reason):
    after, left = rewritten(tmp_path, {"main.py": code})
    assert after == code
    assert any(reason in found.reason for found in left.values()), left


@pytest.mark.parametrize(
    ("front", "reason"),
    [
        ("from ._a import X as X\n", None),
        ("from ._a import *\n__all__ = ['X']\n", None),
        ("from . import _a\nX = _a.X\n__all__ = ['X']\n", None),
        ("from ._a import X as X\nX = [X][0]\n", "does not prove"),
        ("from ._a import X as X\nfrom ._b import *\n", "does not prove"),
        ("from ._a import X as X\ndef swap():\n    global X\n    X = 1\n", "does not prove"),
        ("from ._a import X as X\nglobals().update(X=1)\n", "does not prove"),
        ("from ._a import X as X\nfrom . import _a\n_a.X = 1\n", "rebound"),
        ("import typing\nif typing.TYPE_CHECKING:\n    from ._a import X as X\n", "does not prove"),
    ],
)
def test_an_import_that_runs_needs_the_same_object(tmp_path, front, reason):
    library = {"lib/__init__.py": front, "lib/_a.py": "class X: ...\n", "lib/_b.py": "X = 2\n"}
    code = "import typing\nfrom lib._a import X\nif typing.TYPE_CHECKING:\n    from lib._a import X as Y\n"
    after, left = rewritten(tmp_path, {"main.py": code}, library)
    assert "    from lib import X as Y\n" in after
    assert ("\nfrom lib import X\n" in after) == (reason is None)
    assert reason is None or (reason in left["lib._a.X"].reason and left["lib._a.X"].why is Why.MANUAL)


def test_the_source_decides_where_a_stub_claims_the_same_object(tmp_path):
    library = {"lib/__init__.pyi": "from ._a import X as X\n", "lib/_a.py": "class X: ...\n"}
    for source, expected in [("from ._a import X\n", "lib"), ("class X: ...\n", "lib._a")]:
        files = {"main.py": "from lib._a import X\n", "api.pyi": "from lib._a import X\n"}
        after, _ = rewritten(tmp_path / expected, files, {**library, "lib/__init__.py": source})
        assert after == f"from {expected} import X\n"
        assert (tmp_path / expected / "project/api.pyi").read_text() == "from lib import X\n"


def test_a_side_effect_is_neither_lost_nor_gained(tmp_path):
    library = {
        "zoo/__init__.py": "from zoo._core import KINDS as KINDS\n",
        "zoo/_core.py": "KINDS = []\nclass Cage: ...\nclass Key: ...\n",
        "zoo/_owl.py": "from zoo._core import KINDS\nKINDS.append('owl')\n",
        "zoo/cages.py": "from zoo._core import Cage as Cage\nprint('heavy')\n",
        "zoo/keys.py": "from zoo._core import Key as Key\n",
    }
    after, left = rewritten(
        tmp_path, {"main.py": "from zoo._owl import KINDS\nfrom zoo._core import Cage, Key\n"}, library
    )
    assert after == "from zoo._owl import KINDS\nfrom zoo._core import Cage\nfrom zoo.keys import Key\n"
    assert "side effects" in left["zoo._owl.KINDS"].reason
    assert "would also run zoo.cages" in left["zoo._core.Cage"].reason


def test_code_that_runs_never_relies_on_an_import_that_does_not(tmp_path):
    library = {**KIT, "kit/extra.py": "from kit._parts import TEETH as TEETH\n"}
    code = "import typing, kit\nif typing.TYPE_CHECKING:\n    import kit._parts\nprint(kit._parts.TEETH)\n"
    assert rewritten(tmp_path, {"main.py": code}, library)[0] == code


def test_imports_with_side_effects_keep_their_order(tmp_path):
    library = {
        "lib/__init__.py": "",
        "lib/_a.py": "print('a')\nclass A: ...\n",
        "lib/m.py": "print('m')\nclass M: ...\n",
        "lib/z.py": "from lib._a import A as A\n",
    }
    after, _ = rewritten(tmp_path, {"main.py": "from lib._a import A\nfrom lib.m import M\n"}, library)
    assert after == "from lib.z import A\nfrom lib.m import M\n"


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("", "from . import Stone\n"),
        ("from ._run import *\n", "from ._parts import Stone\n"),
        ("def load():\n    from . import _run\nload()\n", "from ._parts import Stone\n"),
        (
            "import importlib\nfor n in ['_run']:\n    importlib.import_module(f'.{n}', __name__)\n",
            "from ._parts import Stone\n",
        ),
    ],
)
def test_inside_its_package_only_a_file_out_of_reach_is_rewritten(tmp_path, opening, expected):
    files = {
        "mill/__init__.py": f"{opening}from ._parts import Stone as Stone\n",
        "mill/_parts.py": "class Stone: ...\n",
        "mill/_run.py": "from ._parts import Stone\n",
        "main.py": "import mill._run\n",
    }
    assert rewritten(tmp_path, files, path="mill/_run.py")[0] == expected
    assert (tmp_path / "project/mill/__init__.py").read_text() == files["mill/__init__.py"]


def test_a_module_that_others_take_from_the_file_stays(tmp_path):
    files = {"a.py": "from kit.tools import _drill\n_drill.Drill\n", "main.py": "from a import _drill\n"}
    assert rewritten(tmp_path, files, path="a.py")[0] == files["a.py"]


def test_two_private_imports_become_one_sorted_public_one(tmp_path):
    files = {
        "pad/__init__.py": "from . import static, util\n",
        "pad/base/__init__.py": "from .core import Executor, Program\n__all__ = []\n",
        "pad/base/core.py": "__all__ = []\nclass Executor: ...\nclass Program: ...\n",
        "pad/framework.py": "from .base import Program\n__all__ = []\n",
        "pad/roles.py": "__all__ = []\nclass Role: ...\n",
        "pad/static.py": "from .base.core import Executor, Program\n__all__ = ['Executor', 'Program']\n",
        "pad/util.py": """
            from typing import TYPE_CHECKING

            if TYPE_CHECKING:
                from pad.base import Executor
                from pad.framework import Program
                from pad.roles import Role
            """,
    }
    after, left = rewritten(tmp_path, files, path="pad/util.py")
    assert after.endswith(":\n    from pad.roles import Role\n    from pad.static import Executor, Program\n")
    assert left["pad.roles.Role"].tally == "Private names used inside their own package"


def test_docstring_examples(tmp_path):
    before = '''
        import kit

        def f():
            r""">>> kit._parts.Pin and None

            See kit._parts.Cog, or \\d.

            >>> from kit._parts import TEETH, Cog  # both
            >>> for _ in range(1):
            ...     from kit._parts import (
            ...         Saw,
            ...     )
            >>> Cog
            <class 'kit._parts.Cog'>
            """
        '''
    after = (
        text(before).replace(">>> kit._parts.Pin", ">>> kit.Pin").replace("kit._parts import (", "kit.tools import (")
    )
    after = after.replace(
        "kit._parts import TEETH, Cog", "kit import Cog  # both\n    >>> from kit._parts import TEETH"
    )
    assert rewritten(tmp_path, {"main.py": before})[0] == after


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"keep_imports": ("kit._parts.Cog",)}, "kit._parts"),
        ({"import_packages": ("other",)}, "kit._parts"),
        ({"import_packages": ("kit",)}, "kit"),
        ({"private_paths": ("kit.Cog",)}, "kit.extra"),
        ({"public_paths": {"kit.Cog": "kit.extra.Cog"}}, "kit.extra"),
        ({"public_paths": {"kit.Cog": "kit._parts.Cog"}}, "kit._parts"),
    ],
)
def test_settings(tmp_path, options, expected):
    library = {**KIT, "kit/extra.py": "from kit._parts import Cog as Cog\n"}
    after, _ = rewritten(tmp_path, {"main.py": "from kit._parts import Cog\n"}, library, **options)
    assert after == f"from {expected} import Cog\n"


def test_a_public_path_stays_and_guides_the_choice(tmp_path):
    library = {**KIT, "kit/extra.py": "from kit._parts import Cog as Cog\n"}
    files = {"main.py": "from kit._parts import Cog\n", "other.py": "from kit.extra import Cog\n"}
    assert rewritten(tmp_path, files, library)[0] == files["other.py"]


def test_a_name_that_is_public_under_another_keeps_its_local_name(tmp_path):
    library = {"lib/__init__.py": "from ._a import _X as X\n__all__ = ['X']\n", "lib/_a.py": "class _X: ...\n"}
    assert rewritten(tmp_path, {"main.py": "from lib._a import _X\n"}, library)[0] == "from lib import X as _X\n"


@pytest.mark.parametrize(
    "after",
    ["from kit import Cog\nx = 2\n", "from kit import Cog, Pin\nx = 1\n", "x = 1\nfrom kit import Cog\n", "x = (\n"],
)
def test_equivalence_refuses_other_changes(tmp_path, after):
    project, codemod = project_of(tmp_path, {"main.py": "from kit._parts import Cog\nx = 1\n"}, KIT), PublicImports()
    proposals = codemod.propose(project, project.files, no_progress).proposals
    assert codemod.difference(project.files[0], project.source(project.files[0]).text, after, proposals)


@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_statements_keeps_its_names_and_comments(tmp_path, seed):
    chance = random.Random(seed)
    offers = {"kit._parts": ["Cog", "Pin", "Saw", "TEETH"], "kit": ["Cog", "Pin"], "kit.tools._drill": ["Drill"]}
    notes = (f"# note{number}." for number in range(100))
    code = ""
    for module in chance.choices(list(offers), k=5):
        names = chance.sample(offers[module], chance.randint(1, len(offers[module])))
        names = [name + chance.choice(["", "", f" as {name.lower()}"]) for name in names]
        inside = "".join(f"    {name},{chance.choice(['', '  ' + next(notes)])}\n" for name in names)
        listed = chance.choice([", ".join(names), f"(\n{inside})", f"(  {next(notes)}\n{inside}    {next(notes)}\n)"])
        code += chance.choice(["", "", "\n", f"{next(notes)}\n"])
        code += f"from {module} import {listed}{chance.choice(['', '', '  ' + next(notes)])}\n"
    code += "print(sorted((k, repr(v)) for k, v in vars().items() if k[0] != '_'))\n"
    after, left = rewritten(tmp_path, {"main.py": code.encode()})
    assert set(left) <= {"kit._parts.TEETH"}
    assert all(f"# note{number}." in after for number in range(100) if f"# note{number}." in code)
