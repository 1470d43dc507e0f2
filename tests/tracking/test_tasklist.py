import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from annotbot.tracking.campaign import Point
from annotbot.tracking.ids import TaskId
from annotbot.tracking.rows import HEADER, read_look, read_row, write_row
from annotbot.tracking.tasklist import TaskList
from annotbot.tracking.tasks import Claimant, Coverage, Status, Task, TaskListError
from tests.tracking.lists import (
    CAMPAIGN,
    FIXTURES,
    TODAY,
    activity,
    applied,
    by_id,
    day,
    inventory,
    synced,
    updated,
    work,
)

SEEDED = settings(derandomize=True, deadline=None, max_examples=200, database=None)
PADDLE = (FIXTURES / "paddle-typing.md").read_text(encoding="utf-8")
PADDLE_FILES = inventory(
    work("python/pkg/one.py", left=0),
    work("python/pkg/long_dir/two.py", left=0),
    *(work(f"python/pkg/{name}.py") for name in ("three", "four", "five", "six", "gone")),
)
THREE = inventory(work("base.py"), work("pkg/a.py"), work("pkg/b.py", left=0))


def paths(texts):
    return {name: task.path for name, task in by_id(texts).items() if not task.dropped}


def visible(text):
    return re.sub(" ?<!--annotbot .*?-->", "", text)


def test_ids_follow_the_inventory_and_a_second_run_writes_nothing():
    texts = synced([], THREE)
    assert paths(texts) == {"C-1": "base.py", "C-2": "pkg/a.py", "C-3": "pkg/b.py"}
    assert "| 1/3 (33.3%) | 8/12 (66.6%) | 1/3 (33.3%) |" in texts[0]
    listed = TaskList(texts)
    assert listed.writes(listed.campaign, updated(listed, THREE), TODAY.replace(day=9)) == []


def test_moved_files_keep_their_ids_and_deleted_ones_retire_them():
    texts = synced([], THREE)
    after = inventory(
        work("new.py"), work("core.py", shape="edited"), work("lib/a.py", shape="shape-of-pkg/a.py"),
        renamed={"base.py": "core.py"},
    )  # fmt: skip
    texts = synced(texts, after)
    assert paths(texts) == {"C-1": "core.py", "C-2": "lib/a.py", "C-4": "new.py"}
    assert "| ~~C-3~~ | ~~`pkg/b.py`~~" in texts[0]
    assert paths(synced(texts, inventory(*after.work.values(), work("pkg/b.py"))))["C-3"] == "pkg/b.py"


def test_a_row_deleted_by_hand_does_not_free_its_id():
    (text,) = synced([], THREE)
    assert paths(synced([re.sub(r"\| C-3 .*\n", "", text)], THREE))["C-4"] == "pkg/b.py"


def test_a_row_struck_by_hand_stays_out_of_the_campaign():
    (text,) = synced([], THREE)
    assert paths(synced([text.replace("| C-2 |", "| ~~C-2~~ |")], THREE)) == {"C-1": "base.py", "C-3": "pkg/b.py"}


def test_a_typed_name_is_a_claim():
    (text,) = synced([], THREE)
    (text,) = synced([text.replace("🔵 free | |", "🔵 free | Ada Lovelace |", 1)], THREE)
    assert by_id([text])["C-1"].status is Status.CLAIMED
    assert by_id(synced([text.replace("Ada Lovelace", "")], THREE))["C-1"].status is Status.FREE


def test_text_outside_the_markers_keeps_every_byte():
    (text,) = synced([], THREE)
    before, after = "\ufeff# Ours \r\n\r\n| Task | File |\r\n|-|-|\r\n| 9 | x.py |\r\n\r\n", "\r\nThanks  \nno end"
    (text,) = synced([before + text.replace("\n", "\r\n") + after], inventory(work("base.py", left=0)))
    assert text.startswith(before)
    assert text.endswith(after)
    assert "\n" not in text[len(before) : -len(after)].replace("\r\n", "")


def test_adopts_paddles_table_and_keeps_its_look():
    (text,) = synced([PADDLE], PADDLE_FILES, activity())
    shown = visible(text)
    for line in [
        "| ✅A-1 | `python/pkg/one.py` | 1 | ✅@alice | Owner/Repo#101 |",
        "| ✅A-2 | `python/pkg/long_dir/`<br>`two.py` | 1 | ✅@carol | Owner/Repo#102 |",
        "| ~~🔵A-4~~ | ~~`python/pkg/gone.py`~~ | ~~1~~ | | |",
        "| 🙋B-01 | `python/pkg/four.py` | 1 | 🙋@dave | |",
        "| 🔵B-02 | `python/pkg/five.py` | 1 | | |",
        "| 🔵B-03 | `python/pkg/six.py` | 1 | | |",
        "| 7 | 3 | 0 | 0 | 2 | 0 | 28.6% |",
        "> 排名不分先后 @alice(1) @carol(1)",
    ]:
        assert line + "\n" in shown
    assert text.startswith(PADDLE[: PADDLE.index('<!--table_start="A"-->')])
    assert by_id([text])["A-3"].coverage == Coverage(2, 4)
    assert synced([text], PADDLE_FILES, activity()) == [text]


def test_adopts_a_table_with_numbers_and_marks_in_the_file_cell():
    text = (
        "| 序号 | 行数 | 文件 | 认领人 Github id | PR 链接 |\n| - | - | - | - | - |\n"
        "| 1 | 74 | `one.py` ✅(2023/8/30)| @alice | https://github.com/Owner/Repo/pull/102|\n"
        "| 2 | 77 | `two.py` | | |\n"
    )
    files = inventory(work("one.py", left=0), work("two.py", left=0), work("three.py"))
    (text,) = synced([text], files, activity())
    assert "| 1 | 74 | `one.py` ✅(2023/8/30) | @alice | https://github.com/Owner/Repo/pull/102 |\n" in visible(text)
    assert "| 2 | 77 | `two.py`✅(2025/3/1) | | |\n| 3 | | `three.py` | | |\n" in visible(text)


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace(" | ", "|"),
        lambda text: text.replace(" | ", " \t |\u00a0 "),
        lambda text: re.sub(r"(?m)^\| (.*) \|$", r"\1 |", text),
        lambda text: re.sub(r"(?m)^\|", "  | --- |", text),
        lambda text: text.replace("A-", "a-").replace("API", "api").replace("<br/>", "<BR>"),
        lambda text: text.replace("| --- ", "|:---:"),
        lambda text: text.replace("`python/pkg/one.py`", "[one.py is `python\\pkg\\one.py`](x)"),
        lambda text: text.replace("`python/pkg/three.py`", "./python/pkg/three.py"),
    ],
)
def test_tables_as_people_edit_them_read_the_same(edit):
    assert TaskList([edit(PADDLE)]).tasks == TaskList([PADDLE]).tasks


def test_an_extra_column_keeps_its_cells():
    (text,) = synced([], THREE)
    text = text.replace("| Left |\n|", "| Left | Notes |\n| --- |").replace("free | | | |", "free | | | | a \\| b |")
    (text,) = synced([text], inventory(work("base.py", left=0)))
    assert "| 4/4 | ✅ done | | | | a \\| b |" in text


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text.replace("| C-2 |", "| c-1 |"), "two rows have the id C-1"),
        (lambda text: text.replace("| C-2 |", "| C-2b |"), "'C-2b' is not an id"),
        (lambda text: text.removesuffix("<!-- annotbot:end -->\n"), "lacks its <!-- annotbot:end -->"),
        (lambda text: re.sub("<!-- annotbot:table.*", "", text), "opening marker is gone"),
        (lambda text: text.replace("| File |", "| Where |"), "Task and File columns"),
        (lambda text: text.replace("| C-2 |", "<<<<<<< HEAD\n| C-2 |"), "merge conflict"),
        (lambda text: "```\n" + text.replace("```", ""), "code block is never closed"),
        (lambda text: text.replace('"version":1', '"version":2'), "later annotbot"),
        (lambda text: text.replace('"paths"', "paths"), "marker is damaged"),
    ],
)
def test_a_damaged_list_is_refused(edit, message):
    with pytest.raises(TaskListError, match=message):
        TaskList([edit(synced([], THREE)[0])])


def test_another_repositorys_table_is_not_struck_through():
    with pytest.raises(TaskListError, match="none of its files"):
        synced([PADDLE.replace("~~", "")], THREE)


def many(count, left=2):
    return inventory(*(work(f"src/package_{n % 70}/module_{n}.py", left=left) for n in range(count)))


def test_five_thousand_tasks_fit_within_the_limit():
    texts = synced(["Our words.\n"], many(5000), limit=62_000)
    assert max(map(len, texts)) <= 62_000
    assert len(TaskList(texts).tasks) == 5000


@pytest.mark.parametrize("start", [[], [PADDLE]])
def test_stopping_after_any_page_loses_nothing(start):
    def files(count):
        return inventory(*PADDLE_FILES.work.values(), *many(count).work.values())

    def grown(listed):
        finished = [replace(task, bot_finished=True, left=("a", "b")) for task in updated(listed, files(150))]
        return listed.writes(CAMPAIGN, finished, TODAY, 7000)

    texts = synced(start, files(100), limit=7000)
    writes = grown(TaskList(texts))
    assert len(writes) > len(texts) > 1
    for stop in range(len(writes)):
        broken = applied(texts, writes[:stop])
        assert paths(texts).items() <= paths(broken).items()
        assert by_id(applied(broken, grown(TaskList(broken)))) == by_id(applied(texts, writes))


ODD = st.lists(st.sampled_from([*"`|\\<>@#% \n\r\t✅🔵\u2028\udc80", "~~", "-->", "::", "<br>", "a", "é", "/"])).map(
    "".join
)
LOOKS = [
    read_look("|".join(HEADER), []),
    read_look("序号|文件|API 数量|认领人|PR 链接", ["🔵A-1|"]),
    read_look("序号|文件|API 数量|认领人|PR 链接", []),
]


@SEEDED
@given(ODD, ODD, st.sampled_from(Status), st.sampled_from(LOOKS), st.booleans())
def test_any_name_reads_back_and_stays_text(path, slot, status, look, dropped):
    claimants = (Claimant("@a-b", Status.CLAIMED, second=True, derived=True),)
    task = Task(
        TaskId("C", 7), f"{path}.py", 3, Coverage(1, 5, 1), status, claimants, ("#4",), "abc", True,
        (f"f({slot.encode('utf-8', 'replace').decode()})",), dropped,
    )  # fmt: skip
    line = write_row(task, look, TODAY)
    assert read_row(line, look) == task
    columns = len(look.columns)
    html = MarkdownIt("commonmark").enable("table").render(f"{'|h' * columns}|\n{'|-' * columns}|\n{line}\n")
    assert (html.count("<tr>"), html.count("<td>"), html.count("@"), html.count("-->")) == (2, columns, 1, 1)


@SEEDED
@given(
    st.lists(st.tuples(st.integers(0, 2500), st.integers(0, 30), ODD | st.text(max_size=4)), max_size=4), st.booleans()
)
def test_a_mangled_list_is_refused_or_keeps_its_ids(edits, adopted):
    (text,) = synced([PADDLE] if adopted else [], PADDLE_FILES)
    for start, length, new in edits:
        text = text[:start] + new + text[start + length :]
    try:
        before = by_id([text])
        texts = synced([text], PADDLE_FILES)
    except TaskListError:
        return
    assert before.keys() <= by_id(texts).keys()


def test_a_version_1_list_still_opens_whole():
    listed = TaskList([(FIXTURES / "version-1.md").read_text(encoding="utf-8")])
    history = (Point(TODAY, 3, 0, 0), Point(TODAY.replace(day=4), 3, 1, 2))
    assert listed.campaign == replace(CAMPAIGN, paths=("src",), history=history)
    claimants = (Claimant("@ann", derived=True), Claimant("@bo", second=True, derived=True))
    assert listed.tasks == (
        Task(
            TaskId("B", 2),
            "src/d.py",
            1,
            Coverage(1, 3),
            Status.DECLINED,
            (),
            ("Owner/Repo#8",),
            "dfe1cd91",
            True,
            ("g(a)", "g()"),
        ),
        Task(TaskId("C", 1), "src/a|b.py", 3, Coverage(1, 7, 2), Status.CLAIMED, claimants, shape="42b9223e"),
        Task(
            TaskId("C", 2),
            "src/c.py",
            1,
            Coverage(3, 6),
            Status.PARTLY_DONE,
            (),
            ("#4", "#7"),
            "0388d351",
            True,
            ("f(x)", "f(y)", "f()"),
        ),
        Task(TaskId("C", 3), "src/gone.py", 2, Coverage(0, 4), shape="9b5c84f3", dropped=True, missing=True),
    )
    assert str(listed.next_id("C")) == "B-03"


def test_the_chart_keeps_its_ends_and_its_size():
    campaign = CAMPAIGN
    for number in range(300):
        campaign = campaign.recording(Point(day(number).date(), 300, number, number))
    assert (len(campaign.history), campaign.history[0].done, campaign.history[-1].done) == (40, 0, 299)
