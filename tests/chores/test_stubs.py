import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.stubs.codemod import Stubs
from annotbot.codemods.stubs.equivalence import difference
from annotbot.codemods.stubs.style import Entry
from annotbot.outcome import Mode
from tests.chores.runs import code, run

COLOR = """
    enum class Color { Red = 1, Green, Blue = 0x10 };
    PYBIND11_MODULE(ext, m) {
      py::enum_<Color>(m, "Color").value("RED", Color::Red).value("GREEN", Color::Green).value("BLUE", Color::Blue);
    }
"""
REDUCE_OP = """
    class ReduceOp:
        SUM = ...
        MIN = ...

        class RedOpType(Enum): ...
"""


def synced(root, stub, cpp, **options):
    return run(root, Stubs(), {"ext.pyi": stub, "src/ext.cpp": cpp}, **options)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("RED = ...\n    BLUE = ...", "RED = ...\n    GREEN = ...\n    BLUE = ..."),
        ("RED = 1", "RED = 1\n    GREEN = 2\n    BLUE = 16"),
        ("# Cold.\n    BLUE: Color", "RED: Color\n    GREEN: Color\n    # Cold.\n    BLUE: Color"),
        ('RED = "r"\n    """Warm."""', 'RED = "r"\n    """Warm."""\n    GREEN = ...\n    BLUE = ...'),
        (
            "RED: ClassVar[Color]  # = 1",
            "RED: ClassVar[Color]  # = 1\n    GREEN: ClassVar[Color]\n    BLUE: ClassVar[Color]",
        ),
        ("RED: Literal[1]", "RED: Literal[1]\n    GREEN: Literal[2]\n    BLUE: Literal[16]"),
        ("...", "RED = ...\n    GREEN = ...\n    BLUE = ..."),
        ('"""Doc."""', '"""Doc."""\n    RED = ...\n    GREEN = ...\n    BLUE = ...'),
    ],
)
def test_members_take_the_stubs_style_and_the_sources_order(tmp_path, before, after):
    result = synced(tmp_path, f"class Color:\n    {before}\n", COLOR)
    assert result.text("ext.pyi") == f"class Color:\n    {after}\n" and not result.left


def test_an_empty_class_on_one_line_with_crlf_and_no_last_line_end(tmp_path):
    result = synced(tmp_path, b"import a\r\nclass Color: ...  # c", b"\xef\xbb\xbf// caf\xe9\r\n" + COLOR.encode())
    assert (
        result.text("ext.pyi") == "import a\r\nclass Color:  # c\r\n    RED = ...\r\n    GREEN = ...\r\n    BLUE = ..."
    )


def test_a_style_that_pyright_refuses_gives_way(tmp_path):
    stub = "from enum import Enum\nclass Color(Enum):\n    RED: int = ...\n    BLUE: int = ...\n"
    assert synced(tmp_path, stub, COLOR, mode=Mode.HOLD).written == {"Color.GREEN": "GREEN = ..."}


def test_bindings_decide_and_exported_values_go_where_the_others_are(tmp_path):
    cpp = """
        struct API_X ReduceOp { enum RedOpType { SUM, AVG, MIN, UNUSED }; };
        PyObject* init(PyObject* self) {
          auto module = py::handle(self).cast<py::module>();
          py::class_<::c::ReduceOp> reduce_op(module, "ReduceOp", R"(Don't "stop" here)");
          py::enum_<::c::ReduceOp::RedOpType>(reduce_op, "RedOpType")
              .value("SUM", SUM).value("AVG", AVG)
              // .value("OLD", OLD)
        #ifdef USE_NCCL
              .value("PREMUL", PREMUL)
        #endif
              .value("MIN", MIN).value("None", NONE)
              .export_values();
        }
    """
    result = synced(tmp_path, REDUCE_OP, cpp)
    assert result.text("ext.pyi") == code(REDUCE_OP).replace("    MIN", "    AVG = ...\n    MIN")
    assert result.left.keys() == {"ReduceOp.PREMUL", "ReduceOp.None"}
    assert "under #ifdef USE_NCCL" in result.left["ReduceOp.PREMUL"]


def test_headers_count_only_where_the_members_overlap(tmp_path):
    header = """
        #ifndef TYPES_H
        #define TYPES_H
        namespace c {
        struct TORCH_API ReduceOp : Base {
          enum RedOpType : uint8_t { SUM = 0, AVG = 1,  // mean
        #if GPU
            FAST,
        #endif
            MIN, OP_COUNT };
        };
        enum class Level { Off, Info };
        struct Other { enum class Mode { A, B }; };
        struct AllgatherOptions { int timeout; };
        }
        #endif
    """
    stub = code(REDUCE_OP) + "class Level:\n    OFF = ...\nclass Mode:\n    A = ...\nclass AllGatherOptions: ...\n"
    result = run(tmp_path, Stubs(), {"ext.pyi": stub, "inc/types.hpp": header}, stub_sources=("inc",))
    assert result.written == {"ReduceOp.AVG": "AVG = ..."}
    assert result.left.keys() == {"ReduceOp.FAST", "ReduceOp.OP_COUNT", "Level", "AllGatherOptions"}
    assert result.left["AllGatherOptions"].startswith("spelled AllgatherOptions at inc/types.hpp:")


@pytest.mark.parametrize(
    "names",
    [
        {"ns": "py", "rw": "def_readwrite", "ro": "def_readonly", "prop": "def_property_readonly", "open": "PYBIND11"},
        {"ns": "nb", "rw": "def_rw", "ro": "def_ro", "prop": "def_prop_ro", "open": "NB"},
    ],
)
def test_fields_are_added_and_the_rest_is_reported(tmp_path, names):
    cpp = """
        struct Inner {};
        struct Options {
          int64_t rank; std::vector<std::optional<Inner>> parts; std::chrono::milliseconds timeout;
          const double scale = 1; Mystery what; Inner* next; int base; static bool debug;
          std::string name() const;
        };
        template <class T> using shared_class_ = $ns::class_<T, std::shared_ptr<T>>;
        void more($ns::class_<Options>& cls) { cls.def("later", &later); }
        $open_MODULE(ext, m) {
          $ns::class_<Inner>(m, "Inner");
          auto options = shared_class_<Options>(m, "Options").def($ns::init<>())
              .$rw("rank", &Options::rank).$rw("parts", &Options::parts).$rw("timeout", &Options::timeout);
          options.$rw("what", &Options::what).$rw("next", &Options::next).$rw("base", &Options::base)
              .$ro("scale", &Options::scale).$prop("name", &Options::name).$rw_static("debug", &Options::debug)
              .def("run", [](Options& o) { return o.value("x"); }).def("receive", &receive);
          m.def("version", &version);
          m.def_submodule("sub").def("hidden", &hidden);
        }
    """
    for name, value in names.items():
        cpp = cpp.replace(f"${name}", value)
    stub = """
        from datetime import timedelta
        from typing import ClassVar, List, Optional
        class Inner: ...
        class Base:
            base: int
        class Options(Base):
            rank: int
            def recieve(self) -> None: ...
            def later(self) -> None: ...
            def gone(self) -> None: ...
    """
    result = synced(tmp_path, stub, cpp)
    assert result.written == {
        "Options.parts": "parts: List[Optional[Inner]]",
        "Options.timeout": "timeout: timedelta",
        "Options.scale": "def scale(self) -> float: ...",
        "Options.name": "def name(self) -> str: ...",
        "Options.debug": "debug: ClassVar[bool]",
    }
    assert "    @property\n    def scale" in result.text("ext.pyi") and "def gone" in result.text("ext.pyi")
    assert {
        subject: reason.split(" (")[0].split(" at ")[0].split(":")[0] for subject, reason in result.left.items()
    } == {
        "Options.what": "field missing from the stub",
        "Options.next": "field missing from the stub",
        "Options.run": "function missing from the stub",
        "version": "function missing from the stub",
        "Options.recieve": "spelled receive",
        "Options.gone": "not found in the sources",
        "Base": "not found in the sources",
    }


def test_another_modules_enum_of_the_same_name_is_not_used(tmp_path):
    other = 'PYBIND11_MODULE(other, m) { py::enum_<Hue>(m, "Color").value("PINK", 1); }'
    result = run(tmp_path, Stubs(), {"ext.pyi": "class Color:\n    RED = ...\n", "a.cpp": COLOR, "b.cpp": other})
    assert result.written.keys() == {"Color.GREEN", "Color.BLUE"}


def test_values_exported_to_the_module(tmp_path):
    stub = "class Color:\n    RED = ...\n    BLUE = ...\nRED = Color.RED\nBLUE = Color.BLUE\n"
    result = synced(tmp_path, stub, COLOR.replace("Blue);", "Blue).export_values();"))
    assert result.written == {"Color.GREEN": "GREEN = ...", "GREEN": "GREEN = Color.GREEN"}


def test_an_empty_stub_only_gets_a_report(tmp_path):
    assert synced(tmp_path, "", COLOR).left == {"Color": "enum missing from the stub (src/ext.cpp:3)"}


def test_sources_without_cpp_are_an_error(tmp_path):
    with pytest.raises(AnnotbotError, match=r"no C\+\+ file"):
        run(tmp_path, Stubs(), {"ext.pyi": "class A: ...\n"})


def test_a_long_chain_needs_no_deep_recursion(tmp_path):
    values = "".join(f'\n.value("V{n}", V{n})' for n in range(2000))
    stub = "class E:\n" + "".join(f"    V{n} = ...\n" for n in range(1999))
    assert synced(tmp_path, stub, f'void f(py::module m) {{ py::enum_<E>(m, "E"){values}; }}').written.keys() == {
        "E.V1999"
    }


@pytest.mark.parametrize(
    "after", ["class A:\n    Y = ...\n", "class A:\n    X = ...\nY = ...\n", "class A:\n    X = 1\n    Y = ...\n"]
)
def test_the_equivalence_check_refuses_any_other_change(after):
    entries = [Entry(("A",), "Y", ("Y = ...",), ("X", "Y"))]
    assert difference("class A:\n    X = ...\n", "class A:\n    X = ...\n    Y = ...\n", entries) is None
    assert difference("class A:\n    X = ...\n", after, entries)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.sets(st.integers(0, 6), min_size=1))
def test_removed_members_come_back_exactly(tmp_path_factory, kept):
    def stub(numbers):
        return "class E:\n" + "".join(f"    M{n} = {n}\n" for n in sorted(numbers))

    header = f"enum class E {{ {', '.join(f'M{n}' for n in range(7))} }};"
    assert synced(tmp_path_factory.mktemp("p"), stub(kept), header).text("ext.pyi") == stub(range(7))
