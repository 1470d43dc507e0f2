"""Check that an annotated Paddle still runs.

    python -m benchmarks.paddle_runtime FOLDER

FOLDER is an annotated copy of the `paddle` corpus. Its files are laid over a copy of an installed paddlepaddle 2.6.2.
Every module that imported before must import, and a small model must train to the same losses, eagerly and through
both of `to_static`'s translators. Exits with 1 if not.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.environments import environment, site_packages
from benchmarks.importing import import_failures, module_names

REQUIREMENTS = ("paddlepaddle==2.6.2", "numpy<2", "setuptools<80")

# A file of its own, since `to_static` reads the model's source.
_TRAINING = """
import json
import paddle
from paddle import nn


class Net(nn.Layer):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Conv2D(1, 4, 3), nn.BatchNorm2D(4), nn.ReLU(), nn.MaxPool2D(2), nn.Flatten())
        self.attention = nn.TransformerEncoderLayer(36, 2, 16, dropout=0.0)
        self.head = nn.Linear(36, 3)

    def forward(self, images):
        hidden = self.attention(self.features(images).unsqueeze(1)).squeeze(1)
        if hidden.abs().mean() > 0.1:
            hidden = nn.functional.gelu(hidden)
        return self.head(hidden)


def train(convert):
    paddle.seed(0)
    images, labels = paddle.randn([32, 1, 8, 8]), paddle.randint(0, 3, [32])
    net = convert(Net())
    optimizer = paddle.optimizer.Adam(0.01, parameters=net.parameters())
    losses = []
    for _ in range(20):
        loss = nn.functional.cross_entropy(net(images), labels)
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        losses.append(float(loss))
    return losses


losses = {
    "eager": train(lambda net: net),
    "to_static from source": train(lambda net: paddle.jit.to_static(net, full_graph=True)),
    "to_static from bytecode": train(lambda net: paddle.jit.to_static(net, full_graph=False)),
}
print(json.dumps(losses))
"""


def _copy(source: str, target: str) -> None:
    """The compiled libraries are large, and are not edited."""
    if source.endswith(".py"):
        shutil.copyfile(source, target)
    else:
        os.symlink(source, target)


def _lay_over(annotated: Path, root: Path) -> int:
    changed = 0
    for path in (annotated / "paddle").rglob("*.py"):
        target = root / path.relative_to(annotated)
        changed += target.exists() and target.read_bytes() != path.read_bytes()
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    return changed


def _losses(python: Path, root: Path) -> dict[str, list[float]]:
    script = root.parent / "train.py"
    script.write_text(_TRAINING)
    variables = {**os.environ, "PYTHONPATH": str(root), "OMP_NUM_THREADS": "1"}
    run = subprocess.run([python, "-B", script], cwd=root.parent, env=variables, capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"training failed:\n{run.stderr[-3000:]}")
    return json.loads(run.stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    annotated = parser.parse_args().folder
    if not (annotated / "paddle/__init__.py").is_file():
        parser.error(f"{annotated} has no paddle package")
    python = environment("paddle-runtime", REQUIREMENTS)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "site").resolve()
        caches = shutil.ignore_patterns("__pycache__")
        shutil.copytree(site_packages(python) / "paddle", root / "paddle", copy_function=_copy, ignore=caches)
        names = module_names(root)
        failed_before, before = import_failures(python, root, names), _losses(python, root)
        print(f"{_lay_over(annotated, root)} files differ from the installed ones")
        broken = {
            name: error for name, error in import_failures(python, root, names).items() if name not in failed_before
        }
        print(f"{len(names) - len(failed_before)} of {len(names)} modules imported before; {len(broken)} no longer do")
        for name, error in list(broken.items())[:20]:
            print(f"  {name}: {error}")
        after = _losses(python, root)
    for mode, losses in before.items():
        verdict = "the same at every step" if after[mode] == losses else f"DIFFERENT: ends at {after[mode][-1]!r}"
        print(f"{mode}: loss {losses[0]:.6f} to {losses[-1]:.6f} in {len(losses)} steps, {verdict}")
    sys.exit(bool(broken) or after != before)


if __name__ == "__main__":
    main()
