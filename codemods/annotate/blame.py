"""Which annotations may have caused an error, and which of them to give up first.

An error is a value that does not fit its place. The place's own annotation, if it has one, surely ends the error by
going. An annotation that the value came from may: a checker can infer the same type without it.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator, Mapping

from annotbot.codemods.annotate.slicing import Place, Slicer, Step
from annotbot.codemods.evaluation.operators import METHODS
from annotbot.codemods.project.catalogue import Catalogue
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import Located, Source
from annotbot.codemods.project.symbols import Class, Function, FunctionNode, Module, Scope, Variable
from annotbot.codemods.proposal import Fault, Proposal
from annotbot.codemods.slots import Annotation, Kind

_MOST_SUSPECTS = 16
#: How often an error goes with an annotation that its value came straight from.
_SOURCE_CHANCE = {Kind.PARAMETER: 0.85, Kind.RETURN: 0.65, Kind.ATTRIBUTE: 0.6}
_WORD = re.compile(r"[^\W\d]\w*")
_QUOTED = re.compile(r'"([^"]*)"')
_PARAMETER = re.compile(r'parameter "\**(\w+)"')
_FUNCTION = re.compile(r'in function "(\w+)"')
_MISMATCH = re.compile(r'parameter "(\w+)" of type "(.*)" in function "(\w+)"')
_ABOUT_ARGUMENTS = re.compile(r"overloads|\*\* must")
_MEMBER = re.compile(r'(?:method|variable|[Aa]ttribute) "(\w+)"|^ *"(\w+)" (?:is|overrides)', re.MULTILINE)
_POSITION = re.compile(r"Parameter (\d+) type mismatch")
_COMPARISONS: dict[type, str] = {
    ast.Lt: "lt",
    ast.Gt: "gt",
    ast.LtE: "le",
    ast.GtE: "ge",
    ast.In: "contains",
    ast.NotIn: "contains",
}


def suspects(project: Project, fault: Fault, applied: Mapping[str, Proposal[Annotation]]) -> list[str]:
    module = project.module_at(fault.path)
    if module is None:
        return []
    slicer = project.view(Slicer)
    slicer.show(applied)
    chances = _Examination(project, slicer, module, fault, applied).chances
    # Of two annotations that conflict, the less certain is likelier to be the wrong one.
    return sorted(chances, key=lambda key: (-chances[key] * (1.5 - applied[key].confidence), key))[:_MOST_SUSPECTS]


def _enclosing(source: Source, start: int, end: int) -> list[Located]:
    """The nodes that hold the range, outermost first."""
    line = source.line_of(start)
    found: list[Located] = []
    pending = list(ast.iter_child_nodes(source.tree))
    while pending:
        node = pending.pop()
        if not isinstance(node, Located):
            pending += ast.iter_child_nodes(node)
            continue
        first = min([node, *getattr(node, "decorator_list", ())], key=lambda part: part.lineno)
        inside = first.lineno <= line <= (node.end_lineno or 0)
        if inside and source.span(first)[0] <= start and end <= source.span(node)[1]:
            found.append(node)
            pending = list(ast.iter_child_nodes(node))
    return found


class _Examination:
    def __init__(
        self,
        project: Project,
        slicer: Slicer,
        module: Module,
        fault: Fault,
        applied: Mapping[str, Proposal[Annotation]],
    ) -> None:
        self._project = project
        self._slicer = slicer
        self._fault = fault
        self._applied = applied
        self._words = set(_WORD.findall(fault.message))
        self._types = {word for quoted in _QUOTED.findall(fault.message) for word in _WORD.findall(quoted)}
        #: For each key, the chance that the error goes with it.
        self.chances: dict[str, float] = {}
        self._nodes = _enclosing(module.source, fault.start, fault.end)
        statement = next((node for node in reversed(self._nodes) if isinstance(node, ast.stmt)), None)
        if statement is None or isinstance(statement, ast.Import | ast.ImportFrom) or " import " in fault.excerpt:
            self._imports()
        if statement is None:
            return
        self._scope = module.scope_at(statement)
        definition = next((child for child in self._scope.children if child.node is statement), None)
        if isinstance(definition, Function):
            self._signature(definition)
        elif isinstance(definition, Class):
            self._bases(definition)
        self._statement(statement)
        self._passing()
        self._protocols()
        self._described()
        self._swallowing()
        if isinstance(self._scope, Function):
            # An annotation can also make code reachable, or a test narrow.
            self._places(self._scope.parameters, 0.03)

    def _is_applied(self, place: Place) -> bool:
        return self._slicer.keys.get(place) in self._applied

    def _places(self, places: Iterable[Place], chance: float) -> None:
        for place in filter(self._is_applied, places):
            key = self._slicer.keys[place]
            self.chances[key] = max(self.chances.get(key, 0), chance)

    def _trace(self, step: Step, weight: float = 1.0) -> None:
        for place, nearness in self._slicer.sources(step, self._is_applied).items():
            if self._is_applied(place):
                proposal = self._applied[self._slicer.keys[place]]
                self._places([place], weight * nearness * self._source_chance(proposal))

    def _source_chance(self, proposal: Proposal[Annotation]) -> float:
        slot = proposal.edit.slot
        chance = _SOURCE_CHANCE[slot.kind]
        if self._words.isdisjoint(_WORD.findall(proposal.summary)):
            chance *= 0.6
        default = slot.function.defaults.get(slot.name) if slot.kind is Kind.PARAMETER else None
        if isinstance(default, ast.Constant):
            # Without the annotation, the parameter still has its default's type.
            kind = "None" if default.value is None else type(default.value).__name__
            details = self._fault.message.partition("\n")[2] or self._fault.message
            if f'"{kind}" is not' in details or details.endswith((f'"{kind}"', f'"{kind}" is not supported')):
                chance *= 0.4
        return chance

    def _imports(self) -> None:
        named = set(_WORD.findall(self._fault.excerpt)) | self._words
        for key, proposal in self._applied.items():
            if proposal.path == self._fault.path and named.intersection(_WORD.findall(proposal.summary)) - {"None"}:
                self.chances[key] = 0.5

    def _signature(self, function: Function) -> None:
        source = function.module.source
        if "Override" in self._fault.rule:
            self._overriding([function, *self._project.hierarchy.overridden(function)])
            if function.owner is not None:
                self._variables(function.owner, function.name)
            return
        for parameter in function.parameters:
            default = function.defaults.get(parameter.arg)
            if source.span(parameter)[0] <= self._fault.start <= source.span(default or parameter)[1]:
                self._places([parameter], 1.0)
                return
        last = function.parameters[-1] if function.parameters else None
        in_return = self._fault.start == self._fault.end or (last and self._fault.start > source.span(last)[1])
        self._places([function.node], 1.0 if in_return else 0.5)
        if not in_return:
            # Its name or a decorator: the function as a whole conflicts with a namesake, or does not fit.
            namesakes = [other for other in function.scope.bindings[function.name] if isinstance(other, Function)]
            for other in namesakes:
                self._places([other.node, *other.parameters], 0.4 if other is function else 0.3)
            self._places(self._differences(namesakes), 0.9)

    def _differences(self, namesakes: list[Function]) -> Iterator[Place]:
        """Two definitions of one name are allowed where their signatures are the same."""
        for places in zip(*([other.node, *other.parameters] for other in namesakes), strict=False):
            forms = [self._applied.get(self._slicer.keys.get(place, "")) for place in places]
            if len({form and form.summary for form in forms}) > 1:
                yield from places

    def _overriding(self, methods: list[Function]) -> None:
        message = self._fault.message
        named = [method for method in methods[1:] if method.owner and method.owner.name in self._words]
        for method in methods:
            weight = 1.0 if method is methods[0] else 0.9 if method in named else 0.3
            numbers = [int(number) - 1 for number in _POSITION.findall(message)]
            names = _PARAMETER.findall(message)
            self._places([p for i, p in enumerate(method.parameters) if i in numbers or p.arg in names], weight)
            self._places(method.parameters, 0.15 * weight)
            for decorator in method.node.decorator_list:
                self._trace((method.scope, decorator), 0.5 * weight)
            self._trace((method, None), weight * (1.4 if "eturn type" in message or method.is_property else 0.3))

    def _variables(self, cls: Class, name: str) -> None:
        self._places(self._slicer.declarations(cls, name), 0.9)
        for onward, factor in self._slicer.member(cls, name, self._is_applied):
            if not isinstance(onward, ast.AST):
                self._trace(onward, 0.6 * factor)

    def _bases(self, cls: Class) -> None:
        for name in self._members():
            found = [base.binding(name) for base in self._project.hierarchy.mro(cls)]
            self._overriding([method for method in found if isinstance(method, Function)])
            for base in self._project.hierarchy.mro(cls):
                self._variables(base, name)

    def _members(self) -> list[str]:
        return list(dict.fromkeys(a or b for a, b in _MEMBER.findall(self._fault.message)))

    def _statement(self, statement: ast.stmt) -> None:
        scope, rule, innermost = self._scope, self._fault.rule, self._nodes[-1]
        if rule == "reportReturnType" or "return type" in self._fault.message.partition("\n")[0].lower():
            self._places(
                [scope.node] if isinstance(scope, Function) and not isinstance(statement, FunctionNode) else [], 1
            )
        targets = list(_targets(statement))
        is_refused = rule in ("reportAssignmentType", "reportRedeclaration") or "Cannot assign" in self._fault.message
        if is_refused or any(innermost is target for target in targets):
            for target in targets:
                self._declared(target, 1.0 if innermost is target or len(targets) == 1 else 0.7)
        elif self._fault.start == self._fault.end:
            self._places([statement], 1.0)
        if isinstance(innermost, ast.Attribute) and isinstance(innermost.ctx, ast.Store):
            self._declared(innermost, 1.0)
        if isinstance(innermost, ast.Attribute) and self._fault.start > scope.module.source.span(innermost)[0]:
            self._trace((scope, innermost.value))  # The range is the attribute's name, so the receiver lacks it.
        elif rule == "reportCallIssue" and not _ABOUT_ARGUMENTS.search(self._fault.message) and self._calls():
            self._trace((scope, self._calls()[-1].func))  # No type of an argument makes it misnamed or one too many.
            return
        elif isinstance(innermost, ast.expr):
            self._trace((scope, innermost))
            if isinstance(innermost, ast.Call) and rule != "reportReturnType":
                self._arguments(innermost, 0.8 if rule == "reportCallIssue" else 0.2)
        # What else is in the statement: the other operand, the container, the assigned value.
        for depth, node in enumerate(reversed(self._nodes[self._nodes.index(statement) :])):
            stored = isinstance(getattr(innermost, "ctx", None), ast.Store) or isinstance(statement, ast.AugAssign)
            weight = 0.9 if stored or innermost is statement else 0.45 if depth <= 1 else 0.15
            for child in _operands(node):
                if child is not innermost and child not in self._nodes and child is not getattr(node, "func", None):
                    self._trace((scope, child), weight)

    def _declared(self, target: ast.expr, chance: float) -> None:
        """The annotation that an assignment's target is bound by."""
        if isinstance(target, ast.Name):
            scope: Scope | None = self._scope
            while scope is not None:
                for binding in scope.bindings.get(target.id, ()):
                    if isinstance(binding, Variable | Function):
                        self._places([binding.node], chance if scope is self._scope else 0.5 * chance)
                scope = scope.parent
            if isinstance(self._scope, Class):
                for base in self._project.hierarchy.mro(self._scope):
                    self._variables(base, target.id)
        elif isinstance(target, ast.Attribute):
            for cls in self._slicer.classes(self._scope, target.value):
                self._places(self._slicer.declarations(cls, target.attr), chance)
                for base in self._project.hierarchy.mro(cls):
                    for method in base.bindings.get(target.attr, ()):
                        if isinstance(method, Function):
                            self._places(method.parameters, chance)
                            self._places([method.node], 0.3 * chance)
        elif isinstance(target, ast.Subscript):
            self._trace((self._scope, target.value), chance)

    def _arguments(self, call: ast.Call, weight: float) -> None:
        for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
            self._trace((self._scope, argument), weight)

    def _passing(self) -> None:
        """The parameter that the message names, of the function that is called around the error."""
        headline = self._fault.message.partition("\n")[0]
        names, functions = _PARAMETER.findall(headline), _FUNCTION.findall(headline)
        for node in reversed(self._nodes):
            callees: list[tuple[Function, float]] = []
            if isinstance(node, ast.Call) and not names and self._slicer.is_value(self._scope, node.func):
                self._trace((self._scope, node.func), 0.6)
            if isinstance(node, ast.Call) and names and not (node is self._nodes[-1] and len(self._calls()) > 1):
                callees = self._slicer.callees(self._scope, node.func)
                if isinstance(node.func, ast.Attribute):  # A container's methods take what its type says.
                    self._trace((self._scope, node.func.value), 0.7)
            elif isinstance(node, ast.Subscript):
                callees = [(f, 1.0) for f in self._slicer.special(self._scope, node.value, *functions)]
            elif isinstance(node, ast.BinOp | ast.AugAssign | ast.Compare):
                self._operators(node)
            callees = [(f, factor) for f, factor in callees if not functions or f.name in functions]
            for function, factor in callees:
                twins = [other for other in function.scope.bindings[function.name] if isinstance(other, Function)]
                self._places((p for other in twins for p in other.parameters if p.arg in names), 0.9 * factor)
                self._places(_receiving(function, names), factor)
                for base in self._project.hierarchy.overridden(function):
                    self._places(_receiving(base, names), 0.3 * factor)
            if callees:
                return
        for function, factor in self._slicer.namesakes(functions[0]) if functions else ():
            self._places(_receiving(function, names), factor)

    def _calls(self) -> list[ast.Call]:
        return [node for node in self._nodes if isinstance(node, ast.Call)]

    def _operators(self, node: ast.BinOp | ast.AugAssign | ast.Compare) -> None:
        """The methods behind an operator that the message finds unsupported."""
        if self._fault.rule != "reportOperatorIssue":
            return
        operators = node.ops if isinstance(node, ast.Compare) else [node.op]
        stems = filter(None, ((METHODS | _COMPARISONS).get(type(operator)) for operator in operators))
        names = [f"__{prefix}{stem}__" for stem in stems for prefix in ("", "r", "i")]
        methods = [method for side in _operands(node) for method in self._slicer.special(self._scope, side, *names)]
        for cls in self._named_classes():
            methods += [m for name in names if isinstance(m := self._project.names.member(cls, name), Function)]
        self._places((parameter for method in methods for parameter in method.parameters), 0.7)

    def _named_classes(self) -> list[Class]:
        """The message tells a value's class where the slicer cannot."""
        catalogue = self._project.view(Catalogue)
        found = (symbol for word in sorted(self._types) for symbol in catalogue.named(word, self._scope.module))
        return [symbol for symbol in found if isinstance(symbol, Class) and symbol.name in self._types]

    def _protocols(self) -> None:
        """Methods that the message finds unfit, in a class that is used as a protocol or by a statement."""
        for name in self._members():
            for method, factor in self._slicer.namesakes(name):
                if method.owner is not None and method.owner.name in self._words:
                    self._places([method.node, *method.parameters], 0.7 * factor)

    def _described(self) -> None:
        """The parameters that fit the message by name and type. A descriptor's is called where no call is written."""
        for name, wanted, function in _MISMATCH.findall(self._fault.message):
            words = set(_WORD.findall(wanted)) - {"None"}
            parameters = [p for method in self._slicer.methods(function) for p in _receiving(method, [name])]
            forms = {p: self._applied[self._slicer.keys[p]] for p in parameters if self._is_applied(p)}
            fitting = [p for p, form in forms.items() if words.intersection(_WORD.findall(form.summary))]
            self._places(fitting, 0.9 / max(len(fitting), 1) ** 0.5)

    def _swallowing(self) -> None:
        """After `__exit__() -> bool`, code runs on though the `with` block ended early."""
        if "Unbound" in self._fault.rule or "all code paths" in self._fault.message:
            owner = next((node for node in reversed(self._nodes) if isinstance(node, FunctionNode)), None)
            source = self._scope.module.source
            for item in ast.walk(owner) if owner else source.nodes(ast.withitem):
                if isinstance(item, ast.withitem):
                    scope = self._scope.module.scope_at(item.context_expr)
                    exits = self._slicer.special(scope, item.context_expr, "__exit__", "__aexit__")
                    self._places((method.node for method in exits), 0.9)
                    self._trace((scope, item.context_expr), 0.5)


def _receiving(function: Function, names: list[str]) -> list[ast.arg]:
    """The parameters of these names, or else the one that collects other keywords."""
    rest = function.node.args.kwarg
    return [p for p in function.parameters if p.arg in names] or ([rest] if rest and names else [])


def _targets(statement: ast.stmt) -> Iterator[ast.expr]:
    pending: list[ast.expr | None] = [*getattr(statement, "targets", ()), getattr(statement, "target", None)]
    pending += [item.optional_vars for item in getattr(statement, "items", ())]
    for target in pending:
        if isinstance(target, ast.Tuple | ast.List):
            pending += target.elts
        elif target is not None:
            yield target


def _operands(node: ast.AST) -> Iterator[ast.expr]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            yield child
        elif isinstance(child, ast.keyword | ast.withitem | ast.comprehension):
            yield from _operands(child)
