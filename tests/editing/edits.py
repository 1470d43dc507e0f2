"""Annotates a small project with given types, and checks what must hold for every edit."""

import ast
from textwrap import dedent

from annotbot.codemods.editing.annotations import can_spell, render
from annotbot.codemods.options import Options
from annotbot.codemods.project.environment import Environment
from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import spliced
from annotbot.codemods.slots import Annotation, attribute_slots, signature_slots
from annotbot.codemods.types.model import ELLIPSIS, NONE, PARAMETERS, Type, literal, union


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())


def project_of(root, files, installed=None, **options):
    write(root / "project", files)
    write(root / "site", installed or {})
    return Project(root / "project", Options(**options), Environment((root / "site",)))


def type_of(text):
    """`a.b.C` is class `C` of module `a.b`, `a.C__D` is `D` inside `C`, and a bare name is a builtin."""

    def read(node):
        match node:
            case ast.Constant(value=value):
                return NONE if value is None else ELLIPSIS if value is ... else literal(value)
            case ast.BinOp(left=left, right=right):
                return union([read(left), read(right)])
            case ast.List(elts=items):
                return Type(PARAMETERS, tuple(map(read, items)))
            case ast.Subscript(value=head, slice=index):
                return Type(read(head).name, tuple(map(read, getattr(index, "elts", [index]))))
        module, _, name = ast.unparse(node).rpartition(".")
        return Type(f"{module or 'builtins'}:{name.replace('__', '.')}")

    return read(ast.parse(text, mode="eval").body)


def slots_of(project, path):
    functions = project.load(project.root / path).functions
    return {slot.subject: slot for f in functions for slot in (*signature_slots(f), *attribute_slots(f))}


def annotated(project, types, path="main.py"):
    """The file's new text. `types` maps subjects, such as `f(x)` and `f()`, to types."""
    module, slots = project.load(project.root / path), slots_of(project, path)
    annotations = [Annotation(slots[subject], type_of(text)) for subject, text in types.items()]
    assert all(can_spell(project, annotation.slot, annotation.type) for annotation in annotations)
    text = spliced(module.source.text, render(project, module, annotations))
    assert text == spliced(module.source.text, render(project, module, annotations[::-1]))
    compile(text, path, "exec", dont_inherit=True)
    return text


def after(project, text, path="main.py"):
    source = project.source(project.root / path)
    return project.with_changes({source.path: source.encode(text)})
