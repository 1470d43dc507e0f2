"""Wraps a signature that its new annotations have made too long."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from annotbot.codemods.editing.lines import PRAGMA, Lines, smallest_splices, width
from annotbot.codemods.editing.splitting import Splitter, prefers_black
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Function
from annotbot.codemods.proposal import Splice, spliced

#: Outside expressions, a signature holds no strings, so comments are all that can hide its punctuation.
_PUNCTUATION = re.compile(r"#[^\r\n]*|\S")
_LINE_END = re.compile(r"\r\n?|\n")


def closing_parenthesis(function: Function) -> int:
    return _ends(function)[0]


def _ends(function: Function) -> tuple[int, int]:
    """The offsets of the parenthesis that closes its parameters, and of the colon before its body."""
    source, node = function.module.source, function.node
    inner = [*getattr(node, "type_params", ()), *function.parameters, *function.defaults.values()]
    start = max((source.span(part)[1] for part in inner), default=source.span(node)[0])
    closing = start
    for match in _PUNCTUATION.finditer(source.text, start):
        if match[0] == ")":
            closing = match.start()
        elif match[0] == ":":
            return closing, match.start()
        elif match[0] == "-" and node.returns:
            rest = _PUNCTUATION.finditer(source.text, source.span(node.returns)[1])
            return closing, next(found.start() for found in rest if found[0] == ":")
    raise AssertionError("a def has a colon")


@dataclass
class _Parameter:
    """A parameter, or the marker `*` or `/`."""

    start: int
    end: int
    node: ast.arg | None = None
    comment: str = ""
    above: list[str] = field(default_factory=list[str])


class Signature:
    def __init__(self, project: Project, lines: Lines, function: Function, inserted: Sequence[Splice]) -> None:
        self._project = project
        self._lines = lines
        self._function = function
        self._inserted = inserted
        self._source = lines.source
        self._limit = project.options.line_length

    def splices(self) -> list[Splice]:
        """The insertions, and the changes of layout that they call for."""
        lines, node = self._lines, self._function.node
        growth: Counter[int] = Counter()
        for splice in self._inserted:
            growth[self._source.line_of(splice.start)] += width(splice.text)
        too_long = {line for line, added in growth.items() if width(lines.text(line)) + added > self._limit}
        if not too_long or lines.is_hand_formatted(node.lineno):
            return list(self._inserted)
        return self._wrapped() or list(self._inserted)

    def _wrapped(self) -> list[Splice] | None:
        lines, source, node = self._lines, self._source, self._function.node
        closing, colon = _ends(self._function)
        opening, parameters, loose, has_comma = self._parameters(closing)
        indent, last_line = lines.indent(node.lineno), source.line_of(colon)
        body_indent = lines.indent(node.body[0].lineno).removeprefix(indent)
        step = "\t" if "\t" in body_indent + indent else body_indent if body_indent == "  " else "    "
        splitter = Splitter(self._limit, step, self._project.view(prefers_black))

        after = source.text[colon + 1 : lines.start(last_line + 1)].rstrip()
        after = after if after.strip() == "..." or after.lstrip().startswith("#") else ""
        head, tail = source.text[source.span(node)[0] : opening + 1], self._edited(closing, colon + 1)
        texts = [self._edited(parameter.start, parameter.end) for parameter in parameters]
        comments = [*loose, *(text for parameter in parameters for text in (parameter.comment, *parameter.above))]
        is_exploded = bool(parameters) and all(self._opens_line(at) for at in (closing, *(p.start for p in parameters)))
        # A pragma covers one line. Wrapping would take from that line what it is there for.
        if not is_exploded and any(map(PRAGMA.search, (*comments, *texts, tail, after))):
            return None
        if "#" in head or _LINE_END.search(head):
            return None
        gaps = _Gaps(source.text, lines.newline(node.lineno))
        stays_apart = has_comma or any(comments) or any(map(_LINE_END.search, (*texts, tail)))
        if not stays_apart and splitter.fits(indent + head + ", ".join(texts) + tail + after):
            if last_line == node.lineno:
                return None
            gaps.join(opening, closing, parameters, "", "")
            return [*self._inserted, *gaps.splices]
        if not parameters:
            return None if stays_apart else self._with_return([*self._inserted], splitter, indent, head + ")", after)
        one_line = head + ", ".join(texts) + ")"
        if splitter.black and not stays_apart and splitter.breaks_return_only(indent, one_line, tail[5:-1]):
            gaps.join(opening, closing, parameters, "", "")
            return self._with_return([*self._inserted, *gaps.splices], splitter, indent, one_line, after)
        inner = indent + step
        if not stays_apart and len(texts) > 1 and splitter.fits(inner + ", ".join(texts)):
            gaps.join(opening, closing, parameters, f"\n{inner}", f"\n{indent}")
        elif not (is_exploded and has_comma) and not any(map(PRAGMA.search, comments)):
            gaps.explode(opening, closing, parameters, loose, indent, inner)
        else:
            inner = lines.indent(source.line_of(parameters[0].start))
        splices = [*self._inserted, *gaps.splices]
        for parameter, text in zip(parameters, texts, strict=True):
            is_new = text != source.text[parameter.start : parameter.end]
            if (is_new or not is_exploded) and not PRAGMA.search(parameter.comment):
                splices = self._with_parameter(splices, splitter, inner, parameter, text)
        return splices if PRAGMA.search(after) else self._with_return(splices, splitter, indent, ")", after)

    def _opens_line(self, offset: int) -> bool:
        return not self._source.text[self._lines.start(self._source.line_of(offset)) : offset].strip()

    def _edited(self, start: int, end: int) -> str:
        inside = [Splice(s.start - start, s.end - start, s.text) for s in self._inserted if start < s.start <= end]
        return spliced(self._source.text[start:end], inside)

    def _replaced(self, splices: list[Splice], start: int, end: int, new: list[str]) -> list[Splice]:
        text = self._lines.newline(self._function.node.lineno).join(new).lstrip()
        replaced = [s for s in self._inserted if start < s.start <= end]
        return [
            *smallest_splices(start, self._source.text[start:end], text),
            *(s for s in splices if s not in replaced),
        ]

    def _with_parameter(
        self, splices: list[Splice], splitter: Splitter, indent: str, parameter: _Parameter, text: str
    ) -> list[Splice]:
        node = parameter.node
        if node is None or splitter.fits(f"{indent}{text},") or _LINE_END.search(text):
            return splices
        value = self._function.defaults.get(node.arg)
        default = self._source.text[slice(*self._source.span(value))] if value else ""
        name, _, annotation = text.removesuffix(f" = {default}").partition(": ")
        if not annotation or not name.lstrip("*").isidentifier() or (default and not text.endswith(f" = {default}")):
            return splices
        new = splitter.parameter(indent, name, annotation, default, ",")
        return self._replaced(splices, parameter.start, parameter.end, [*new[:-1], new[-1].removesuffix(",")])

    def _with_return(
        self, splices: list[Splice], splitter: Splitter, indent: str, head: str, after: str
    ) -> list[Splice]:
        closing, colon = _ends(self._function)
        tail = self._edited(closing, colon + 1)
        if not tail.startswith(") -> ") or _LINE_END.search(tail):
            return splices
        new = splitter.returns(indent, f"{head} -> ", tail[5:-1].strip(), f":{after}")
        if len(new) == 1:
            return splices
        new[0], new[-1] = new[0].removeprefix(indent + head[:-1]), new[-1].removesuffix(after)
        own, *others = self._replaced([], closing, colon + 1, new)
        return [*(s for s in splices if not closing < s.start <= colon + 1), own, *others]

    def _parameters(self, closing: int) -> tuple[int, list[_Parameter], list[str], bool]:
        """The opening parenthesis, the parameters, the comments after the one and the last, and the last comma."""
        source, function = self._source, self._function
        start = max((source.span(p)[1] for p in getattr(function.node, "type_params", ())), default=0)
        opening = source.text.index("(", start or source.span(function.node)[0])
        parts = [*function.parameters, *function.defaults.values()]
        found: list[_Parameter] = []
        current: _Parameter | None = None
        first, above = "", list[str]()
        for begin, end, part in self._tokens(opening + 1, closing, parts):
            token = source.text[begin:end]
            if part is None and token.startswith("#"):
                if self._opens_line(begin):
                    above.append(token)
                elif found:
                    found[-1].comment = f"{found[-1].comment}  {token}".lstrip()
                else:
                    first = token
            elif part is None and token == ",":
                current = None
            elif token != "\\":
                if current is None:
                    current = _Parameter(begin, end, above=above)
                    found.append(current)
                else:
                    current.comment = ""  # Comments inside a parameter are part of its text.
                current.end, above = end, []
                current.node = part if isinstance(part, ast.arg) else current.node
        return opening, found, [first, *above], current is None and bool(found)

    def _tokens(
        self, start: int, end: int, parts: Sequence[ast.arg | ast.expr]
    ) -> Iterator[tuple[int, int, ast.AST | None]]:
        """Whole parameters and defaults, and the comments and punctuation between them."""
        for part in sorted(parts, key=self._source.span):
            begin, finish = self._source.span(part)
            yield from ((*match.span(), None) for match in _PUNCTUATION.finditer(self._source.text, start, begin))
            yield begin, finish, part
            start = finish
        yield from ((*match.span(), None) for match in _PUNCTUATION.finditer(self._source.text, start, end))


class _Gaps:
    """Rewrites only what stands between parameters, so that each keeps its identity for the verifier."""

    def __init__(self, text: str, newline: str) -> None:
        self._text = text
        self._newline = newline
        self.splices: list[Splice] = []

    def _set(self, start: int, end: int, new: str) -> None:
        old, new = self._text[start:end], new.replace("\n", self._newline)
        if old != new:
            kept = old.startswith(",") and new.startswith(",")
            self.splices.append(Splice(start + kept, end, new[kept:]))

    def _fill(self, opening: int, closing: int, parameters: list[_Parameter], gaps: list[str]) -> None:
        starts, ends = [opening + 1, *(p.end for p in parameters)], [*(p.start for p in parameters), closing]
        for start, end, gap in zip(starts, ends, gaps, strict=True):
            self._set(start, end, gap)

    def join(self, opening: int, closing: int, parameters: list[_Parameter], before: str, after: str) -> None:
        gaps = [before, *[", "] * (len(parameters) - 1), after] if parameters else [""]
        self._fill(opening, closing, parameters, gaps)

    def explode(
        self, opening: int, closing: int, parameters: list[_Parameter], loose: list[str], indent: str, inner: str
    ) -> None:
        ends = [f"  {loose[0]}", *(f",  {parameter.comment}" for parameter in parameters)]
        starts = [*((parameter.above, inner) for parameter in parameters), (loose[1:], indent)]
        gaps = [
            "\n".join([end.rstrip(), *(inner + comment for comment in comments), margin])
            for end, (comments, margin) in zip(ends, starts, strict=True)
        ]
        self._fill(opening, closing, parameters, gaps)
