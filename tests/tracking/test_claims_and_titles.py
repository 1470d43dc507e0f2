import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotbot.tracking.claims import read_requests
from annotbot.tracking.ids import Roster, TaskId, spell_ids
from annotbot.tracking.titles import ids_in_title

LETTERED = Roster(TaskId(series, n, 2 if series == "B" else 1) for series in "ABCDE" for n in range(1, 500))
NUMBERED = Roster(TaskId("", n) for n in range(1, 400))
SEEDED = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def asked(comment, roster=LETTERED):
    return "; ".join(
        f"{request.verb.value} {' '.join(map(str, roster.resolve(request.spans)))}"
        for request in read_requests(comment, roster)
    )


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("/claim C-3, C-5", "claim C-3 C-5"),
        ("/Claim c3 and c5 please", "claim C-3 C-5"),
        ("Happy to help!\r\n\r\n  /claim C-3\r\n", "claim C-3"),
        ("`/claim C-3`", "claim C-3"),
        ("/claim `C-3`, `C-4`", "claim C-3 C-4"),
        ("/claim C-3, 2 days at most", "claim C-3"),
        ("/claim C–3", "claim C-3"),
        ("/claim B-3", "claim B-03"),
        ("/unclaim C-3\n/claim C-4", "release C-3; claim C-4"),
        ("/retry C-3", "retry C-3"),
        ("【报名】：C-116", "claim C-116"),
        ("【报名】：C-73、C-75、C-76、C-78", "claim C-73 C-75 C-76 C-78"),
        ("【报名】：C-91, C-92, C-93", "claim C-91 C-92 C-93"),
        ("【报名】：C-106,C-109", "claim C-106 C-109"),
        ("【报名】：Ｃ－１０６，Ｃ－１０９", "claim C-106 C-109"),
        ("你好【报名】C-7", "claim C-7"),
        ("C-20 放弃", "release C-20"),
        ("放弃 C-20，认领 C-21", "release C-20; claim C-21"),
        ("【报名】：E-[1-3]", "claim E-1 E-2 E-3"),
        ("【报名】：C-[1-3]、C-16、C-[67-68]", "claim C-1 C-2 C-3 C-16 C-67 C-68"),
        ("【报名】：A+2，A*4\\A - 1, A- 24, A234, a432", "claim A-2 A-4 A-1 A-24 A-234 A-432"),
        ("【报名】：A-70][A-71", "claim A-70 A-71"),
        ("【报名】：C-25/26", "claim C-25 C-26"),
        ("【报名】：A-1~A-3", "claim A-1 A-2 A-3"),
        ("【报名】：A-1-3", "claim A-1 A-2 A-3"),
        ("【报名】：C-5 PR 66996, 7", "claim C-5"),
        ("【报名】：~~C-1~~、C-2", "claim C-2"),
        ("~~【报名】：D-[37-44]~~", ""),
        ("> /claim C-3\n\nThanks", ""),
        ("```\n/claim C-3\n```", ""),
        ("Comment `/claim C-3` or `【报名】：C-3` to take one", ""),
        ("I would not /claim C-3", ""),
        ("/claimed C-3", ""),
        ("<!-- /claim C-3 -->", ""),
        ("C-3 looks hard", ""),
    ],
)
def test_lettered_claims(comment, expected):
    assert asked(comment) == expected


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("【报名】：1、3、5-7", "claim 1 3 5 6 7"),
        ("认领30", "claim 30"),
        ("认领 31 32", "claim 31 32"),
        ("认领 7-9", "claim 7 8 9"),
        ("认领35-37", "claim 35 36 37"),
        ("认领 38、39", "claim 38 39"),
        ("认领 No.5: PLR1701", "claim 5"),
        ("意向认领 task 26, 27, 28", "claim 26 27 28"),
        ("[报名]: 1, 2, 3", "claim 1 2 3"),
        ("报名: 7", "claim 7"),
        ("【取消报名】：2、3", "release 2 3"),
        ("谁认领 3?", ""),
    ],
)
def test_numbered_claims(comment, expected):
    assert asked(comment, NUMBERED) == expected


def test_a_bare_number_needs_a_single_series():
    assert asked("/claim 3", Roster([TaskId("C", 3)])) == "claim C-3"
    assert asked("/claim 3") == "claim "


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("[Typing][C-50] Add type annotations for `python/paddle/A-1.py`", "C-50"),
        ("[Typing][A-54,A-55,A-56] Add type annotations for 7 files", "A-54 A-55 A-56"),
        ("[Typing][C-43, C-44][BUAA] Add", "C-43 C-44"),
        ("[Typing][A-58,A59] Add", "A-58 A-59"),
        ("[Typing][B-02,B-4] Add", "B-02 B-04"),
        ("[Typing][C-25/26, C-[40-42], C-83] Add", "C-25 C-26 C-40 C-41 C-42 C-83"),
        ("【typing】【c-5】 Add", "C-5"),
        ("[WIP][Typing all] [C-5]", "C-5"),
        ("[Typing] C-5: add annotations", "C-5"),
        ("[C-5] Annotate the server", "C-5"),
        ("Annotate the server (C-5)", "C-5"),
        ("[Typing][debug] x", ""),
        ("[Typing][TCH001][TCH003] x", ""),
        ("[Typing][PEP585 Upgrade][BUAA][21-30] x", ""),
        ("[Typing] Fix 3 things", ""),
        ("[CodeStyle][C-5] another campaign's task", ""),
        ('Revert "[Typing][C-5] Add type annotations"', ""),
        ("Follow C-99 rules", ""),
    ],
)
def test_lettered_titles(title, expected):
    assert " ".join(map(str, ids_in_title(title, "Typing", LETTERED))) == expected


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        (" reformat example code with google style in No. 203 - 205", "203 204 205"),
        (" reformat example code with google style in No.1-No.3", "1 2 3"),
        (" reformat example code with google style in No.22-24,26,27", "22 23 24 26 27"),
        (" reformat example code with google style in No. 246 and 247", "246 247"),
        (" reformat example code with google style in 211,281,308,323", "211 281 308 323"),
        (" reformat example code with google style in 192-194", "192 193 194"),
        ("[task 248-249,266-267,269] reformat in `path/*`", "248 249 266 267 269"),
        ("[task cleanup 376~378] reformat", "376 377 378"),
        (" reformat in 3 files", ""),
    ],
)
def test_numbered_titles(ending, expected):
    assert " ".join(map(str, ids_in_title(f"[WIP][xdoctest]{ending}", "xdoctest", NUMBERED))) == expected


@SEEDED
@given(st.sets(st.tuples(st.sampled_from("ABC"), st.integers(1, 30)), min_size=1))
def test_spelled_ids_read_back(pairs):
    ids = sorted(TaskId(*pair) for pair in pairs)
    assert ids_in_title(f"[Typing][{spell_ids(ids)}] Add", "Typing", LETTERED) == ids
    (request,) = read_requests(f"/claim {spell_ids(ids)}", LETTERED)
    assert LETTERED.resolve(request.spans) == ids


PIECES = [*"[]【】()`~-,/、 \n\r>:C5０²", "/claim", "报名", "放弃", "Typing", "No.", "9" * 5000, "<!--", "```", "to"]


@SEEDED
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_any_text_gives_only_tasks_that_exist(text):
    for roster in (LETTERED, NUMBERED):
        spans = [span for request in read_requests(text, roster) for span in request.spans]
        for task in [*roster.resolve(spans), *ids_in_title(text[:256], "Typing", roster)]:
            assert task.series in roster.series
            assert 1 <= task.number < 500
