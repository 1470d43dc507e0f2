"""paddlenlp's old-style examples, and Paddle's own with their prompts removed."""

from __future__ import annotations

import ast
import doctest
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from xdoctest.parser import DoctestParser

from annotbot.codemods.doctests.blocks import Block, named_blocks
from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.examples import examples
from annotbot.codemods.project.source import Source, parse
from annotbot.codemods.proposal import Splice, spliced
from benchmarks.chores.releases import annotbot, release, tally


def measure(scratch: Path) -> Iterator[tuple[bool, str]]:
    yield from _paddlenlp(scratch)
    yield from _paddle(scratch)


def _blocks(root: Path) -> dict[tuple[Path, str], Block]:
    sources = (Source(path, path.read_bytes()) for path in sorted(root.rglob("*.py")))
    return {(source.path, name): block for source in sources for name, block in named_blocks(source).items()}


def _both_parse(block: Block) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            DoctestParser().parse(block.code)
            # Paddle's examples bring directives of its own runner, which doctest does not know.
            steps = doctest.DocTestParser().get_examples(re.sub(r"#\s*doctest:", "#", block.code))
            return all(compile(step.source, "", "single", ast.PyCF_ONLY_AST) for step in steps)
    except Exception:
        return False


def _explained(root: Path, report: dict, path: Path, name: str) -> tuple[bool, str]:
    entries = (entry for entry in (*report["left"], *report["skipped"]) if root / entry["path"] == path)
    reason = next((entry["reason"] for entry in entries if entry.get("subject", name) == name), None)
    return reason is not None, f"  {path.relative_to(root)} {name}: {reason}"


def _paddlenlp(scratch: Path) -> Iterator[tuple[bool, str]]:
    root = release("paddlenlp==2.8.1", scratch, keep=".py")
    directives = sum(len(re.findall(rb"code-block:: python", path.read_bytes())) for path in root.rglob("*.py"))
    old = {key: block for key, block in _blocks(root).items() if not block.has_prompts}
    report = annotbot(root, "doctests", "paddlenlp", "--no-verify")
    new = _blocks(root)
    done = {key for key in old if new[key].has_prompts and _both_parse(new[key])}
    marked = {key for key, block in old.items() if block.declared and block.under_directive}
    yield (
        len(done & marked) >= 33,
        f"paddlenlp 2.8.1: {len(done & marked)} of {directives} `code-block:: python` convert",
    )
    for key in sorted(old.keys() - done):
        yield _explained(root, report, *key)
    yield True, f"  {directives - len(marked)} of the directives open no example in a docstring"
    measured = f"with unmarked blocks, {len(done)} of {len(old)} convert, and doctest and xdoctest parse them"
    yield len(done) == len(report["written"]), f"{measured}; {tally(report)}"


def _without_prompts(block: Block) -> str:
    """In the old style, where output is a comment."""
    [example] = examples("\n".join(row.spelled for row in block.rows))
    columns = dict(enumerate(example.columns, example.line))
    lines = [
        row.spelled[columns[n] :] if columns.get(n) else "" if row.is_blank else f"# {line.spelled}"
        for n, (row, line) in enumerate(zip(block.rows, block.lines, strict=True))
    ]
    return "\n".join(block.margin + line if line else "" for line in lines)


def _statements(block: Block) -> str | None:
    try:
        return "".join(ast.dump(parse(example.code)) for example in examples(block.code))
    except SourceError:
        return None


def _outputs(block: Block) -> set[tuple[str, ...]]:
    """The expected output of each print, as words."""
    text = re.sub(r"#\s*doctest:", "#", "\n".join(line.text for line in block.lines))
    found = re.findall(r"^>>> (print\(.*)\n((?:(?!>>>|\.\.\. ).+(?:\n|$))+)", text, re.MULTILINE)
    return {(call.partition("#")[0].strip(), *want.split()) for call, want in found}


def _paddle(scratch: Path) -> Iterator[tuple[bool, str]]:
    root = release("paddlepaddle==2.6.2", scratch, keep=".py/")
    prompted = {key: block for key, block in _blocks(root).items() if block.has_prompts and block.declared}
    original = {key: block for key, block in prompted.items() if _statements(block)}
    edits: dict[Path, list[Splice]] = {}
    for (path, _), block in original.items():
        edits.setdefault(path, []).append(Splice(block.rows[0].start, block.rows[-1].end, _without_prompts(block)))
    for path, splices in edits.items():
        source = Source(path, path.read_bytes())
        path.write_bytes(source.encode(spliced(source.text, splices)))
    report = annotbot(root, "doctests", "paddle", "--no-verify")
    new = _blocks(root)
    same = [key for key in original if key in new and _statements(new[key]) == _statements(original[key])]
    parsed = sum(_both_parse(new[key]) for key in same)
    yield (
        len(same) == parsed >= 2100,
        f"Paddle 2.6.2: of {len(prompted)} examples, {len(original)} are valid Python; without prompts, {len(same)} "
        f"convert back to the same statements, and doctest and xdoctest parse {parsed}; {tally(report)}",
    )
    for key in sorted(original.keys() - same):
        yield _explained(root, report, *key)
    counts: Counter[str] = Counter()
    for key in same:
        before, after = _outputs(original[key]), _outputs(new[key])
        counts.update(authors=len(before), restored=len(before & after), other=len(after - before))
    yield True, "of {authors} outputs of a print, {restored} are output again; {other} others".format_map(counts)
