"""Puts prompts on one block of code."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from annotbot.codemods.doctests.blocks import Block
from annotbot.codemods.doctests.docstring import Row
from annotbot.codemods.doctests.output import is_per_process, print_call, read_output
from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.source import parse
from annotbot.codemods.proposal import Splice

_REQUIRED = re.compile(r"\s*#\s*require[ds]? *: *(\w+(?: *, *\w+)*)\s*$", re.IGNORECASE)


@dataclass(frozen=True)
class _Step:
    """The lines that share one `>>>`: a statement, or several joined by semicolons."""

    first: int
    stop: int
    statements: tuple[ast.stmt, ...]


def convert(block: Block, runner: Callable[[], str]) -> Splice:
    """`runner` gives the word that opens a directive. Raises `SourceError` with the reason to leave the block."""
    if any(
        "\n" in line.text or "\r" in line.text or line.text.count("\t") > line.spelled.count("\t")
        for line in block.lines
    ):
        raise SourceError("an escape in it becomes a line break or a tab, since the docstring is not raw")
    steps = _steps(parse(block.code))
    if not steps:
        raise SourceError("holds no statement")
    lines = [block.margin + line if line else "" for line in _prompted(block.lines, steps, runner)]
    rows = block.docstring.rows
    if block.under_directive and not rows[block.first - 1].is_blank:
        lines.insert(0, "")
    if block.stop < len(rows) and not rows[block.stop].is_blank:
        lines.append("")  # doctest would take the next line for output.
    return Splice(block.rows[0].start, block.rows[-1].end, block.docstring.newline.join(lines))


def _steps(tree: ast.Module) -> list[_Step]:
    steps: list[_Step] = []
    for statement in tree.body:
        first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ()))) - 1
        stop = statement.end_lineno or first + 1
        if steps and first < steps[-1].stop:
            steps[-1] = _Step(steps[-1].first, stop, (*steps[-1].statements, statement))
        else:
            steps.append(_Step(first, stop, (statement,)))
    return steps


def _prompted(lines: Sequence[Row], steps: Sequence[_Step], runner: Callable[[], str]) -> Iterator[str]:
    position = 0
    unanswered = False
    for step in steps:
        yield from (_remark(line, runner) for line in lines[position : step.first])
        position = step.stop
        if hasattr(step.statements[-1], "body"):
            while position < len(lines) and lines[position].indent and not lines[position].is_blank:
                position += 1  # A comment that closes the body.
        code = [_spelled(step, number, lines[number]) for number in range(step.first, position)]
        call = print_call(step.statements[0]) if len(step.statements) == 1 else None
        answer = _answer(call, lines, position) if call else None
        # Below two prints in a row, several lines may be the output of both.
        if answer and unanswered and sum(not line[0].isspace() for line in answer.output) > 1:
            answer = None
        unanswered = call is not None and answer is None
        if answer:
            code[-1], position = answer.last_line, answer.stop
            yield from (f">>> # {note}" for note in answer.notes)
        yield f">>> {code[0]}"
        yield from (f"... {line}" if line else "..." for line in code[1:])
        yield from answer.output if answer else ()
    yield from (_remark(line, runner) for line in lines[position:])


def _spelled(step: _Step, number: int, line: Row) -> str:
    """xdoctest takes a comment at the margin for the end of the statement around it."""
    if not line.spelled.startswith("#"):
        return line.spelled
    texts = (n for part in step.statements for n in ast.walk(part) if isinstance(n, ast.Constant | ast.JoinedStr))
    ends = [node.end_lineno for node in texts if node.lineno <= number < (node.end_lineno or 0)]
    if number + 1 in ends:
        raise SourceError("a string ends on a line that starts with #, which xdoctest cannot parse")
    return line.spelled if ends else f"    {line.spelled}"


@dataclass(frozen=True)
class _Answer:
    #: The last line of the print, without the output that stood on it.
    last_line: str
    output: tuple[str, ...]
    notes: tuple[str, ...]
    stop: int


def _answer(call: ast.Call, lines: Sequence[Row], stop: int) -> _Answer | None:
    last = lines[stop - 1]
    end = stop
    while end < len(lines) and lines[end].text.lstrip().startswith("#"):
        end += 1
    code_follows = end < len(lines) and not lines[end].is_blank
    below = [line.spelled.replace("#", " ", 1) for line in lines[stop:end]]
    code = last.text.encode()[: call.end_col_offset].decode()
    beside = last.text[len(code) :]
    if beside.lstrip().startswith("#") and last.text == last.spelled:
        # Lines that go on below are lined up with the comment, or start at the margin.
        aligned = all(line.indent for line in lines[stop:end])
        head = " " * len(code) + beside.replace("#", " ", 1) if aligned else beside.lstrip().replace("#", " ", 1)
        if output := read_output(call, [head, *below], code_follows):
            return _Answer(code, output.lines, output.notes, stop + output.taken - 1)
        if (
            is_per_process(beside)
            or any(line.indent for line in lines[stop:end])
            or re.search(r"[(\[{][^)\]}]*$", beside)
        ):
            return None  # The comments below go on with this one.
    output = read_output(call, below, code_follows)
    return output and _Answer(last.spelled, output.lines, output.notes, stop + output.taken)


def _remark(line: Row, runner: Callable[[], str]) -> str:
    if line.is_blank:
        return ""
    if required := _REQUIRED.match(line.text):
        needs = [need.strip().upper() for need in required[1].split(",")]
        if needs == ["SKIPTEST"]:
            return f">>> # {runner()}: +SKIP('marked as skiptest')"
        return f">>> # {runner()}: +REQUIRES({', '.join(f'env:{need}' for need in needs)})"
    return f">>> {line.spelled.lstrip()}"
