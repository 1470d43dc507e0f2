"""The same edits and holds, whatever the hash seed, the number of processes and the cache."""

import json
import shutil
import sys
from pathlib import Path

from tests.application.projects import annotbot, lay_out

EXAMPLE = Path(__file__).parents[2] / "examples/parameter_server"
CONFLICTS = "".join(
    f'def scale{n}(factor):\n    """Args:\n        factor (int): It.\n    """\n    return factor * 2\n\n\n'
    f'def use{n}(name):\n    """Args:\n        name (str): It.\n    """\n    return scale{n}(name)\n\n\n'
    for n in range(5)
)


def test_the_output_depends_on_nothing_but_the_input(tmp_path):
    root = lay_out(shutil.copytree(EXAMPLE, tmp_path / "example"), {"conflicts.py": CONFLICTS})

    def report(seed, *options):
        arguments = ("annotate", ".", "--check", "--format=json", "--python", sys.executable, *options)
        return json.loads(annotbot(root, *arguments, env={"PYTHONHASHSEED": seed}).stdout)

    first = report("1", "--jobs=1", "--no-cache")
    assert first["written"] and first["held"]
    report("2", "--no-verify")  # Leaves the files' summaries in the cache, and no result for the next run.
    assert report("3", "--jobs=2") == first
    assert report("4") == first
