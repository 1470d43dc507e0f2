from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotbot.campaign.settings import CampaignSettings
from annotbot.campaign.survey import dependencies_first
from annotbot.codemods.errors import AnnotbotError
from annotbot.outcome import Change, Edit, Held, Outcome, Problem
from annotbot.publish.batches import batches, groups, units
from annotbot.publish.description import Description
from annotbot.publish.marker import MarkedFile, Marker, read_marker, with_marker
from annotbot.publish.owners import Owners
from annotbot.tracking.ids import Roster, TaskId
from annotbot.tracking.titles import ids_in_title

SEEDED = settings(derandomize=True, deadline=None, database=None)
CODEOWNERS = """\ufeff# A comment
*            @all
*.pyi        @stubs  # and a trailing one
/src/        @Core @acme/team
docs/*       docs@example.com
tests/       @qa
**/gen       @bots
/src/free/
!src/a.py    @nobody
src/[ab].py  @nobody
src/a.py     not-an-owner
my\\ dir/    @space
""".replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("path", "owners"),
    [
        ("setup.py", "@all"),
        ("lib/deep/x.pyi", "@stubs"),
        ("src/a.py", "@acme/team @core"),
        ("lib/src/a.py", "@all"),
        ("Src/a.py", "@all"),
        ("src/free/a.py", ""),
        ("docs/conf.py", "docs@example.com"),
        ("docs/ext/x.py", "@all"),
        ("src/tests/unit/x.py", "@qa"),
        ("a/b/gen/x.py", "@bots"),
        ("my dir/x.py", "@space"),
    ],
)
def test_codeowners(path, owners):
    files = {".github/CODEOWNERS": CODEOWNERS.encode(), "CODEOWNERS": b"* @second"}
    assert " ".join(Owners(files.get).of(path)) == owners


PATHS = [f"d{n % 3}/f{n}.py" for n in range(12)]


@SEEDED
@given(
    st.lists(st.tuples(st.sampled_from(PATHS), st.sampled_from(PATHS)), max_size=5),
    st.integers(1, 5),
    st.integers(1, 60),
)
def test_batches_hold_each_file_once_within_the_caps_and_keep_links(links, max_files, max_lines):
    made = [b for group in groups(units(PATHS, links), lambda _: ()) for b in batches(group, len, max_files, max_lines)]
    assert sorted(path for batch in made for path in batch.paths) == sorted(PATHS)
    for batch in made:
        assert all((one in batch.paths) == (other in batch.paths) for one, other in links)
        assert len(batch.units) == 1 or (len(batch.paths) <= max_files and sum(map(len, batch.paths)) <= max_lines)


@SEEDED
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9))))
def test_what_others_need_comes_first(edges):
    needs = {Path(str(9 - n)): {Path(str(9 - a)) for a, b in edges if b == n and a < b} for n in range(10)}
    order = dependencies_first(needs)
    assert sorted(order) == sorted(needs)
    assert all(order.index(needed) < order.index(path) for path in needs for needed in needs[path])


def test_a_huge_batch_fits_githubs_limits():
    paths = [Path("long_folder_name/" * 15, f"module_{n}.py") for n in range(10)]
    edits = tuple(Edit("k", path, n, f"f{n}(x)", "int", "a reason " * 50, 0.7) for path in paths for n in range(500))
    held = tuple(Held(edit, "", Problem(edit.path, 1, "rule", "`@team` " * 500)) for edit in edits)
    outcome = Outcome(Path(), tuple(Change(path, b"", b"x") for path in paths), edits, held)
    ids = {str(path): TaskId("C", 100 + 7 * n) for n, path in enumerate(paths)}
    values = {"codemod": "annotate", "tag": "Typing", "action": "Annotate", "tracker": "Part of #1"}
    description, defaults = Description(outcome, str, ids, values), CampaignSettings()
    title, body = description.title(defaults.title), description.body(defaults.body)
    assert title.endswith("] Annotate 10 files")
    assert ids_in_title(title, "Typing", Roster(ids.values())) == list(ids.values())
    assert len(body) < 60_000
    assert body.endswith("Part of #1\n")
    assert "**Worth a look**" in body


def test_a_version_1_marker_still_reads():
    body = (
        'Text\r\n\r\n<!-- annotbot:pull {"version":1,"codemod":"annotate","branch":"annotbot/annotate/C-1","seal":"ab",'
        '"files":[{"id":"C-1","path":"a\\u003e.py","shape":"s1"}],"unchanged":[{"id":"C-2","path":"b.py","shape":"s2"}],'
        '"withdrawn":true} -->\r\n\r\nA remark that someone added.'
    )
    assert read_marker(body) == Marker(
        codemod="annotate",
        branch="annotbot/annotate/C-1",
        seal="ab",
        files=(MarkedFile("C-1", "a>.py", "s1"),),
        unchanged=(MarkedFile("C-2", "b.py", "s2"),),
        withdrawn=True,
    )
    with pytest.raises(AnnotbotError, match="later annotbot"):
        read_marker(body.replace('"version":1', '"version":2'))


@SEEDED
@given(st.text(), st.text())
def test_any_marker_reads_back(body, path):
    marker = Marker(codemod="annotate", branch="b", seal="s", files=(MarkedFile("C-1", f"{path}-->", ""),))
    assert read_marker(with_marker(body, marker)) == marker
