"""The cause of an error is among its first suspects, so that no wider search is needed. With real pyright."""

import pytest

from annotbot.codemods.annotate.blame import suspects
from annotbot.verify.search import Search
from tests.application.projects import Given, lay_out, run

FILES = {
    "library.py": """
        import functools

        _place = eval("0")

        def set_place(place):
            global _place
            _place = place

        def current_place():
            global _place
            if _place is None:
                _place = eval("1")
            return _place

        def configure(name, **options): pass

        def calculator():
            def step(line): pass
            return step, 1

        class Guard:
            def __enter__(self): pass
            def __exit__(self, *details):
                return eval("False")

        class Layer:
            def __init__(self):
                self.hooks = []
            def __call__(self): pass

        class shared:
            def __init__(self, method): pass
            def __get__(self, instance, owner):
                return eval("0")

        class Server:
            @shared
            def address(cls): pass

        def register(lookup):
            return eval("lookup")

        @register
        class Lookup:
            def __init__(self, left): pass

        class Exact(Lookup): pass

        class Query:
            def __xor__(self, other): pass

        def locked(method):
            def wrapper(*arguments): return eval("0")
            return wrapper

        class Logger:
            @locked
            def __new__(cls): pass

            @property
            def level(self): return eval("0")

            @level.setter
            def level(self, value): pass

            def reset(self):
                self.level = "quiet"

        def settings(): return eval("0")

        def migrate(editor, index):
            editor.add(index, concurrently=True)

        class Editor:
            def add(self, index): pass
    """,
    "user.py": """
        import library
        from library import Exact, Guard, Layer, Query, Server, calculator, configure, current_place

        current_place().device()
        configure("a", verbose=True)
        step, _ = calculator()
        step(None)

        def guarded():
            with Guard():
                found = eval("1")
            return found

        for hook in Layer().hooks:
            hook()

        Server().address.lower()
        Exact(1)
        library.Logger()
        print(**library.settings())
        query = Query()
        query ^= Query()
    """,
}
CAUSES = {
    "set_place(place)": "str",
    "configure(options)": "str",
    "calculator.step(line)": "int",
    "Guard.__exit__()": "bool",
    "Layer.hooks": "list[Layer | None]",
    "shared.__get__(instance)": "Layer",
    "shared.__get__()": "int",
    "locked.wrapper(arguments)": "int",
    "Logger.level(value)": "int",
    "settings()": "list[int]",
    "register()": "type[object]",
    "Query.__xor__(other)": "Layer",
}


@pytest.mark.parametrize("cause", CAUSES)
def test_a_distant_cause_is_found_without_a_wide_search(tmp_path, monkeypatch, cause):
    monkeypatch.setattr(Search, "_widen", lambda *_: pytest.fail("the suspects lack the cause"))
    outcome = run(lay_out(tmp_path, FILES), Given({cause: CAUSES[cause], "configure(name)": "str"}))
    assert [held.edit.subject for held in outcome.held] == [cause]
    assert [edit.subject for edit in outcome.written] == ["configure(name)"]


def test_a_misnamed_argument_is_blamed_on_the_receiver(tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(Given, "suspects", lambda _, *given: seen.append(suspects(*given)) or seen[-1])
    outcome = run(lay_out(tmp_path, FILES), Given({"migrate(editor)": "Editor", "migrate(index)": "int?"}))
    assert "migrate(editor)" in seen[0][0]
    assert [held.edit.subject for held in outcome.held] == ["migrate(editor)"]
