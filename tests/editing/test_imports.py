"""Where the imports of new annotations go."""

import pytest

from tests.editing.edits import after, annotated, project_of

FUTURE = "from __future__ import annotations\n"
GUARD = "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from pathlib import Path\n"
OLD, NEW = "def f(x): ...\n", "def f(x: Path): ...\n"


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("", f"{FUTURE}\n{GUARD}\n\n"),
        (
            '#!/bin/sh\n# coding: utf-8\n"""Doc."""\n',
            f'#!/bin/sh\n# coding: utf-8\n"""Doc."""\n\n{FUTURE}\n{GUARD}\n\n',
        ),
        ("# Copyright\n# and more\n\n\n", f"# Copyright\n# and more\n\n{FUTURE}\n{GUARD}\n\n"),
        ("#!/bin/sh\n# About f.\n", f"#!/bin/sh\n\n{FUTURE}\n{GUARD}\n\n# About f.\n"),
        ("# About f.\n", f"{FUTURE}\n{GUARD}\n\n# About f.\n"),
        ("# type: ignore\nimport os\n\n\n", f"# type: ignore\n{FUTURE}\nimport os\n{GUARD}\n\n"),
        ('"""D."""\n\n# Why os.\nimport os\n\n\n', f'"""D."""\n\n{FUTURE}\n# Why os.\nimport os\n{GUARD}\n\n'),
        ("# Licence\n# pyre-ignore\nimport os\n", f"# Licence\n{FUTURE}\n# pyre-ignore\nimport os\n{GUARD}\n\n"),
        ("from __future__ import division\n", f"from __future__ import annotations, division\n\n{GUARD}\n\n"),
        (
            "import os\nfrom weakref import ref\n\nimport numpy\n\nX = 1\n",
            f"{FUTURE}\nimport os\nfrom typing import TYPE_CHECKING\nfrom weakref import ref\n\nimport numpy\n\n"
            "if TYPE_CHECKING:\n    from pathlib import Path\n\nX = 1\n",
        ),
        (
            "from typing import Any, cast\n",
            f"{FUTURE}\n{GUARD.replace('TYPE_CHECKING', 'TYPE_CHECKING, Any, cast', 1)}\n\n",
        ),
        (
            "from typing import Any\nfrom typing import cast\n",
            f"{FUTURE}\nfrom typing import TYPE_CHECKING\nfrom typing import Any\nfrom typing import cast\n\n"
            "if TYPE_CHECKING:\n    from pathlib import Path\n\n\n",
        ),
        (
            "import typing as t\n",
            f"{FUTURE}\nimport typing as t\n\nif t.TYPE_CHECKING:\n    from pathlib import Path\n\n\n",
        ),
        (
            f"{FUTURE}import typing\nif typing.TYPE_CHECKING:\n\timport re\n"
            "\tfrom pathlib import (  # why\n\t\tPurePath,\n\t)\n",
            f"{FUTURE}import typing\nif typing.TYPE_CHECKING:\n\timport re\n\tfrom pathlib import Path\n"
            "\tfrom pathlib import (  # why\n\t\tPurePath,\n\t)\n",
        ),
        ("__all__ = []\nimport os\n", f"{FUTURE}\n__all__ = []\nimport os\n{GUARD}\n\n"),
        (
            "TYPE_CHECKING = True\n",
            f"{FUTURE}\nimport typing as _typing\n\nif _typing.TYPE_CHECKING:\n    from pathlib import Path\n\n"
            "TYPE_CHECKING = True\n",
        ),
    ],
)
def test_placement(tmp_path, before, expected):
    project = project_of(tmp_path, {"main.py": (before + OLD).encode()})
    assert annotated(project, {"f(x)": "pathlib.Path"}) == expected + NEW


def test_a_docstring_that_shares_its_line_gets_quotes_in_place_of_the_future_import(tmp_path):
    project = project_of(tmp_path, {"main.py": f'"""D."""; x = (\n1)\n{OLD}'})
    assert annotated(project, {"f(x)": "pathlib.Path"}) == f'"""D."""; x = (\n1)\n\n{GUARD}\n\ndef f(x: "Path"): ...\n'


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_encoding_and_line_ends_stay(tmp_path, newline, encoding):
    head = "# coding: latin-1\n" if encoding == "latin-1" else "# Copyright é\n"
    saved = f"{head}def f(é='é', x=1): ...".replace("\n", newline).encode(encoding)
    project = project_of(tmp_path, {"main.py": saved})
    expected = f"{head}\n{FUTURE}\n{GUARD}\n\ndef f(é='é', x: Path = 1): ...".replace("\n", newline)
    assert after(project, annotated(project, {"f(x)": "pathlib.Path"})).data(project.files[0]) == expected.encode(
        encoding
    )


def test_sections_and_order(tmp_path):
    files = {"app/__init__.py": "", "app/model.py": "class Row: ...\nclass DB: ...\n", "app/main.py": "def f(x): ...\n"}
    project = project_of(tmp_path, files, {"ext.py": "class E: ...\n"})
    types = {"f(x)": "typing.Mapping[app.model.Row, app.model.DB] | ext.E | _io.BytesIO | typing.Self"}
    assert (
        annotated(project, types, "app/main.py")
        .split("if TYPE_CHECKING:\n")[1]
        .startswith(
            "    from collections.abc import Mapping\n    from io import BytesIO\n\n"
            "    from ext import E\n    from typing_extensions import Self\n\n    from app.model import DB, Row\n\n\n"
        )
    )


@pytest.mark.parametrize(
    ("own", "neighbour", "expected"),
    [
        ("from . import other\n", "", ".model"),
        ("import app\n", "from .model import Row\n", "app.model"),
        ("", "from .model import Row\n", ".model"),
        ("", "from app.model import Row\n", "app.model"),
    ],
)
def test_relative_imports_follow_the_file_and_then_the_project(tmp_path, own, neighbour, expected):
    files = {
        "app/__init__.py": "",
        "app/model.py": "class Row: ...\n",
        "app/other.py": neighbour,
        "app/a.py": own + OLD,
    }
    assert f"    from {expected} import Row\n" in annotated(
        project_of(tmp_path, files), {"f(x)": "app.model.Row"}, "app/a.py"
    )


def test_a_long_import_is_wrapped(tmp_path):
    project = project_of(tmp_path, {"main.py": OLD}, line_length=50)
    text = annotated(project, {"f(x)": "typing.Mapping | typing.Sequence | typing.Iterable"})
    assert "    from collections.abc import (\n        Iterable,\n        Mapping,\n        Sequence,\n    )\n" in text
