"""Compares one stub with the C++ sources."""

from __future__ import annotations

import difflib
import keyword
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from annotbot.codemods.cpp.bindings import Bound, Kind, Member
from annotbot.codemods.cpp.unit import name_path, text_of
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Function, Import, Module, Variable
from annotbot.codemods.proposal import Left, Proposal, Why
from annotbot.codemods.stubs import fields, style
from annotbot.codemods.stubs.native import Native, sole
from annotbot.codemods.stubs.stub import Holder, declares, holder_at, is_special, line_of, path_of
from annotbot.codemods.stubs.style import Entry

Outcome = Proposal[Entry] | Left

_SENTINEL = re.compile(r"(^k?|_)(count|last|end|sentinel)(_|$)|^k?_*(num|max)(_|(?-i:[A-Z][a-z]))|_max$", re.I)


@dataclass(frozen=True)
class _Wanted:
    """A name that the sources give to Python."""

    name: str
    kind: str
    where: str
    #: Why it must not be added, if so.
    doubt: str = ""
    value: Callable[[], int | None] = lambda: None
    member: Member | None = None


class Drift:
    def __init__(self, project: Project, stub: Module) -> None:
        self._project = project
        self._stub = stub
        self._native = project.view(Native)
        self._wanted: dict[Holder, dict[str, _Wanted]] = defaultdict(dict)
        #: Holders of which every member is known, so that any other entry is stale.
        self._closed: set[Holder] = set()
        self._outcomes: dict[str, Outcome] = {}

    def outcomes(self) -> list[Outcome]:
        bound = self._own_bindings()
        if bound:
            self._read_bindings(bound)
        else:
            self._read_headers()
        for holder in (self._stub, *self._stub.classes):
            if holder in self._wanted or holder in self._closed:
                self._compare(holder)
        return sorted(self._outcomes.values(), key=lambda outcome: outcome.line)

    def _own_bindings(self) -> list[Bound]:
        """Nothing, unless the sources bind this module by its name, or some name that it declares."""
        stem = self._stub.name.rpartition(".")[2]
        everything = self._native.bound
        if named := any(bound.module == stem for bound in everything):
            unnamed = not any(bound.module == stem and bound.in_submodule for bound in everything)
            own = [bound for bound in everything if bound.module == stem or not bound.module]
            own = [b for b in own if b.module or unnamed or (b.path and holder_at(self._stub, b.path[:1]))]
        else:
            # A stub that is named after no module may stand for one, as `pkg/__init__.pyi` does for `pkg._core`.
            modules = {bound.module for bound in everything if self._overlaps(bound) and not bound.in_submodule}
            own = [bound for bound in everything if bound.module in modules or not bound.module]
        return own if named or any(map(self._overlaps, own)) else []

    def _overlaps(self, bound: Bound) -> bool:
        names = bound.path[:1] or [member.name for member in bound.members]
        return any(isinstance(self._stub.binding(name), Class | Function) for name in names)

    def _read_bindings(self, everything: Sequence[Bound]) -> None:
        by_path: dict[tuple[str, ...], list[Bound]] = defaultdict(list)
        for bound in everything:
            by_path[bound.path].append(bound)
        for path, group in by_path.items():
            where = self._native.where(group[0].unit, group[0].offset)
            if path and (outer := holder_at(self._stub, path[:-1])):
                self._want(outer, [_Wanted(path[-1], "enum" if group[0].is_enum else "class", where)])
            rivals = len({name_path(bound.cpp_type)[-1:] for bound in group}) > 1
            doubt = f"several C++ types are bound as {'.'.join(path)}" if rivals else ""
            holder = holder_at(self._stub, path)
            for bound in group:
                members = [self._bound_member(bound, member, doubt) for member in bound.members]
                if bound.is_enum:
                    self._want_values(path, members, bound.exports_values)
                elif holder:
                    self._want(holder, members)
            if holder and not rivals and not any(bound.is_open for bound in group):
                self._closed.add(holder)

    def _bound_member(self, owner: Bound, member: Member, doubt: str) -> _Wanted:
        offset = member.node.start_byte
        doubt = doubt or _under(member.unit.conditions_at(offset) - owner.unit.conditions_at(owner.offset))
        where = self._native.where(member.unit, offset)
        return _Wanted(member.name, member.kind, where, doubt, partial(self._number, owner, member), member)

    def _number(self, owner: Bound, member: Member) -> int | None:
        enum = sole(self._native.enumerations((name_path(owner.cpp_type) or ("",))[-1]), owner.cpp_type)
        name = name_path(text_of(member.target))[-1:]
        return next((found.value for found in enum.members if (found.name,) == name), None) if enum else None

    def _read_headers(self) -> None:
        for cls in self._stub.classes:
            path = path_of(cls)
            enums = [enum for enum in self._native.enumerations(cls.name) if enum.path == path]
            outer = holder_at(self._stub, path[:-1])
            homes = [cls, outer] if outer and not any(enum.is_scoped for enum in enums) else [cls]
            known = {name for home in homes for name in home.bindings}
            matching = [enum for enum in enums if any(member.name in known for member in enum.members)]
            if len({tuple(member.name for member in enum.members) for enum in matching}) == 1:
                enum = matching[0]
                around = enum.unit.conditions_at(enum.node.start_byte)
                members: list[_Wanted] = []
                for member in enum.members:
                    doubt = _under(enum.unit.conditions_at(member.node.start_byte) - around)
                    if member is enum.members[-1] and _SENTINEL.search(member.name):
                        doubt = "it looks like an end marker, which bindings leave out"
                    where = self._native.where(enum.unit, member.node.start_byte)
                    members.append(_Wanted(member.name, Kind.VALUE, where, doubt, lambda m=member: m.value))
                self._want_values(path, members, not enum.is_scoped)
                self._closed.add(cls)
            elif enums:
                where = self._native.where(enums[0].unit, enums[0].node.start_byte)
                reason = "several enums have this name" if matching else "its enum shares no member with it"
                self._leave(cls, "", cls, f"not compared: {reason} ({where})")
            elif (records := self._native.records(cls.name)) and all(r.path[-1] != cls.name for r in records):
                where = self._native.where(records[0].unit, records[0].node.start_byte)
                self._leave(cls, "", cls, f"spelled {records[0].path[-1]} at {where}")

    def _want_values(self, path: tuple[str, ...], members: Sequence[_Wanted], exported: bool) -> None:
        """Exported values belong to the enum and to the scope around it. They go where the stub keeps the others."""
        own, outer = holder_at(self._stub, path), holder_at(self._stub, path[:-1]) if exported else None
        homes = [home for home in (own, outer) if home and any(m.name in home.bindings for m in members)]
        for home in homes or filter(None, [own]):
            self._want(home, members)
        if outer and outer not in homes and own and members:
            place = "the module" if isinstance(outer, Module) else outer.qualname
            if members[0].member is not None:
                self._leave(own, "", own, f"export_values() also puts its members in {place} ({members[0].where})")

    def _want(self, holder: Holder, names: Iterable[_Wanted]) -> None:
        wanted = self._wanted[holder]
        for name in names:
            if name.name not in wanted or (wanted[name.name].doubt and not name.doubt):
                wanted[name.name] = name

    def _compare(self, holder: Holder) -> None:
        wanted = self._wanted[holder]
        inherited = self._project.hierarchy.mro(holder)[1:] if isinstance(holder, Class) else []
        extra = [
            name
            for name in holder.bindings
            if name not in wanted and not is_special(name) and not isinstance(holder.binding(name), Import)
            if not any(
                name in self._wanted.get(base, ()) or base.module is not self._stub
                for base in inherited
                if name in base.bindings
            )
        ]
        for name, found in wanted.items():
            if is_special(name) or declares(self._project, holder, name):
                continue
            if near := _near_miss(name, extra):
                extra.remove(near)
                self._leave(holder, near, holder.bindings[near][0], f"spelled {name} at {found.where}")
            else:
                self._add(holder, found)
        for name in extra if holder in self._closed else ():
            entry = holder.bindings[name][0]
            # A stub has aliases and protocols of its own, and pybind11 gives each enum a name and a value.
            helper = isinstance(holder, Module) and (name.startswith("_") or isinstance(entry, Variable))
            if not helper and name not in ("name", "value", "_value_"):
                self._leave(holder, name, entry, "not found in the sources: stale, or added from Python")

    def _add(self, holder: Holder, found: _Wanted) -> None:
        missing = f"{found.kind} missing from the stub ({found.where})"
        order = tuple(name for name, other in self._wanted[holder].items() if other.kind == found.kind)
        doubt = found.doubt
        if not found.name.isidentifier() or keyword.iskeyword(found.name):
            doubt = "Python cannot spell its name"
        elif style.is_crowded(holder):
            doubt = "the class is written on one line"
        lines = None if doubt else self._lines(holder, found, order)
        if lines is None:
            doubt = doubt or ("its type cannot be told" if found.kind == Kind.FIELD else "")
            self._leave(holder, found.name, holder, f"{missing}; {doubt}" if doubt else missing)
            return
        subject = holder.qualify(found.name)
        entry = Entry(path_of(holder), found.name, lines, order)
        key = self._key(subject)
        proposal = Proposal(key, self._stub.path, line_of(holder), subject, lines[-1], missing, entry)
        plain = f"{found.name} = ..."
        if found.kind == Kind.VALUE and lines != (plain,):
            # pyright refuses some styles that older stubs have, such as `RED: int = ...` in an Enum.
            fallback = replace(proposal, summary=plain, edit=replace(entry, lines=(plain,)))
            proposal = replace(proposal, fallbacks=(fallback,))
        self._outcomes[key] = proposal

    def _lines(self, holder: Holder, found: _Wanted, order: Sequence[str]) -> tuple[str, ...] | None:
        if found.kind == Kind.VALUE:
            return (style.enum_member(holder, found.name, found.value(), order),)
        member = found.member
        written = fields.cpp_type(self._native, member) if member and found.kind == Kind.FIELD else None
        type_ = written and fields.python_type(self._native, self._stub, written)
        if not member or not type_ or any(word in holder.bindings for word in re.findall(r"(?<![\w.])\w+", type_)):
            return None
        if member.static:
            return (f"{found.name}: {fields.class_variable(self._stub, type_)}",)
        peers = [holder.binding(w.name) for w in self._wanted[holder].values() if w.member and w.member.read_only]
        plain = sum(isinstance(p, Variable) for p in peers) > sum(isinstance(p, Function) for p in peers)
        if member.read_only and not plain:
            return "@property", f"def {found.name}(self) -> {type_}: ..."
        return (f"{found.name}: {type_}",)

    def _key(self, subject: str) -> str:
        return f"{self._project.relative(self._stub.path)}:{subject}"

    def _leave(self, holder: Holder, name: str, at: Holder | Function | Variable | Import, reason: str) -> None:
        subject = holder.qualify(name) if name else holder.qualname
        key = self._key(subject)
        self._outcomes[key] = Left(key, self._stub.path, line_of(at), subject, Why.MANUAL, reason)


def _under(conditions: frozenset[str]) -> str:
    return f"it is under {' and '.join(sorted(conditions))}" if conditions else ""


def _near_miss(name: str, entries: Sequence[str]) -> str | None:
    """An entry that the sources lack and that is the name in another case, or with a slip.

    Digits are no slip, and nor is a leading underscore: Python code often wraps `_open` as `open`.
    """

    def folded(text: str) -> str:
        return text.replace("_", "").lower()

    def marks(text: str) -> list[str]:
        return re.findall(r"^_+|\d+", text)

    peers = {folded(entry): entry for entry in entries if marks(entry) == marks(name)}
    letters = sorted(folded(name))
    close = difflib.get_close_matches(folded(name), peers, 1, 0.88)
    close += [peer for peer in peers if len(peer) > 3 and sorted(peer) == letters]
    return peers[close[0]] if close else None
