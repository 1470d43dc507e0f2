"""The search, against a model of a checker: an error shows when all of its causes are applied."""

import random
from types import SimpleNamespace

import pytest

from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Fault, Proposal
from annotbot.verify.comparison import place_of
from annotbot.verify.ledger import Ledger
from annotbot.verify.search import Search


def settle(root, count, causes, suspects):
    """Returns the keys that stay, and the number of rounds."""
    paths = [root / f"m{number}.py" for number in range(5)]
    proposals = [Proposal(f"k{n}", paths[n % 5], n, f"f{n}()", "int", "", None) for n in range(count)]
    faults = [Fault(paths[number % 5], number, number + 1, "rule", "") for number in range(len(causes))]
    codemod = SimpleNamespace(suspects=lambda project, fault, applied: suspects[fault.start])
    search = Search(Project(root), codemod, Ledger(proposals))
    watched = []
    while True:
        applied = search.applied()
        present = [fault for fault in watched or faults if causes[fault.start] <= applied.keys()]
        if not present and not watched:
            return set(applied), search.rounds
        assert search.rounds < 400
        watched = search.advance(present, applied, exact=not watched)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("many_errors", [0, 3000])
def test_it_ends_without_errors_however_poor_the_suspects(tmp_path, monkeypatch, seed, many_errors):
    monkeypatch.setattr("annotbot.verify.search._MANY_ERRORS", many_errors)
    chance = random.Random(seed)
    keys = [f"k{n}" for n in range(60)]
    causes = [set(chance.sample(keys, chance.randint(1, 3))) for _ in range(chance.randint(1, 12))]
    suspects = [chance.sample(keys, chance.randint(0, 3)) + sorted(cause)[: chance.randint(0, 3)] for cause in causes]
    kept, _ = settle(tmp_path, 60, causes, suspects)
    assert not any(cause <= kept for cause in causes)
    assert len(kept) >= 60 - 2 * len(causes)


@pytest.mark.parametrize("seed", range(40))
def test_with_true_suspects_nothing_is_held_that_could_stay(tmp_path, seed):
    chance = random.Random(seed)
    keys = [f"k{n}" for n in range(40)]
    causes = [set(chance.sample(keys, chance.randint(1, 3))) for _ in range(20)]
    kept, _ = settle(tmp_path, 40, causes, [chance.sample(sorted(cause), len(cause)) for cause in causes])
    assert not any(cause <= kept for cause in causes)
    assert all(any(cause <= kept | {key} for cause in causes) for key in set(keys) - kept)


def test_independent_errors_share_their_rounds(tmp_path):
    causes = [{f"k{n}"} for n in range(0, 900, 3)]
    kept, rounds = settle(tmp_path, 900, causes, [list(cause) for cause in causes])
    assert (len(kept), rounds) == (600, 2)


def test_an_innocent_first_suspect_is_restored(tmp_path):
    kept, _ = settle(tmp_path, 4, [{"k2"}], [["k0", "k1", "k2", "k3"]])
    assert kept == {"k0", "k1", "k3"}


def test_what_an_earlier_run_held_is_not_searched_again(tmp_path):
    causes = [{f"k{n}"} for n in range(150)]
    kept, rounds = settle(tmp_path, 152, causes, [list(cause) for cause in causes])
    assert (kept, rounds) == ({"k150", "k151"}, 1)


def test_a_shared_innocent_suspect_does_not_make_errors_take_turns(tmp_path, monkeypatch):
    monkeypatch.setattr("annotbot.verify.search._MANY_ERRORS", 0)
    causes = [{f"k{n}"} for n in range(1, 41)]
    kept, rounds = settle(tmp_path, 200, causes, [["k0", *cause] for cause in causes])
    assert len(kept) == 160 and "k0" in kept and rounds <= 5


def test_an_error_that_rounds_show_whatever_is_applied_is_left_to_the_last_pass(tmp_path):
    proposals = [Proposal(f"k{n}", tmp_path / f"m{n % 5}.py", n, f"f{n}()", "int", "", None) for n in range(10)]
    fault = Fault(tmp_path / "m0.py", 0, 1, "rule", "")
    search = Search(Project(tmp_path), SimpleNamespace(suspects=lambda *_: ["k3"]), Ledger(proposals))
    while search.advance([fault], search.applied(), exact=not search.rounds):
        assert search.rounds < 10
    assert search.unsteady == {place_of(fault)} and len(search.applied()) == 10


def test_a_costly_search_does_not_bisect_an_error_of_many_causes_to_the_end(tmp_path, monkeypatch):
    monkeypatch.setattr("annotbot.verify.search._MANY_ERRORS", 0)
    keys = [f"k{n}" for n in range(40)]
    proposals = [Proposal(key, tmp_path / "m.py", 1, key, "int", "", None) for key in keys]
    fault = Fault(tmp_path / "m.py", 0, 1, "rule", "")
    search = Search(Project(tmp_path), SimpleNamespace(suspects=lambda *_: keys[:14]), Ledger(proposals))
    while search.advance([fault] * any(key in search.applied() for key in keys[:12]), search.applied(), exact=False):
        pass
    assert search.rounds <= 12 and set(keys[14:]) <= search.applied().keys() <= set(keys[12:])


def test_an_error_that_comes_and_goes_by_itself_stops_convicting(tmp_path, monkeypatch):
    monkeypatch.setattr("annotbot.verify.search._MANY_ERRORS", 0)
    keys = [f"k{n}" for n in range(40)]
    proposals = [Proposal(key, tmp_path / "m.py", 1, key, "int", "", None) for key in keys]
    fault = Fault(tmp_path / "m.py", 0, 1, "rule", "")
    search = Search(Project(tmp_path), SimpleNamespace(suspects=lambda *_: keys), Ledger(proposals))
    for number in range(60):
        search.advance([] if number % 2 else [fault], search.applied(), exact=False)
    assert search.unsteady == {place_of(fault)} and len(search.applied()) >= 35


def test_a_search_is_not_ebbing_while_a_whole_file_is_suspended(tmp_path):
    proposals = [Proposal(f"k{n}", tmp_path / "m.py", n, f"f{n}()", "int", "", None) for n in range(40)]
    fault = Fault(tmp_path / "m.py", 0, 1, "rule", "")
    search = Search(Project(tmp_path), SimpleNamespace(suspects=lambda *_: ["k3"]), Ledger(proposals))
    states = []
    for _ in range(3):
        search.advance([fault], search.applied(), exact=False)
        states.append((len(search.applied()), search.is_ebbing))
    assert states == [(39, True), (31, False), (0, False)]


def test_a_search_that_has_lost_patience_does_not_hold_everything(tmp_path, monkeypatch):
    monkeypatch.setattr("annotbot.verify.search._PATIENCE", 0)
    kept, _ = settle(tmp_path, 60, [{"k41"}], [[]])
    assert len(kept) == 59 and "k41" not in kept


def test_a_wide_inquiry_does_not_have_settled_errors_checked_again(tmp_path):
    proposals = [Proposal(f"k{n}", tmp_path / f"m{n}.py", 1, f"f{n}()", "int", "", None) for n in range(20)]
    plain, stubborn = Fault(tmp_path / "m0.py", 0, 1, "rule", ""), Fault(tmp_path / "m1.py", 1, 2, "rule", "")
    causes = {plain: "k0", stubborn: "k9"}
    codemod = SimpleNamespace(suspects=lambda project, fault, applied: ["k0", "k2"] if fault is plain else [])
    search = Search(Project(tmp_path), codemod, Ledger(proposals))
    watched, since_wide = [plain, stubborn], []
    while watched:
        applied = search.applied()
        watched = search.advance([f for f in watched if causes[f] in applied], applied, exact=not search.rounds)
        since_wide += watched if since_wide or search.is_wide else []
    assert set(since_wide) == {stubborn} and search.applied().keys() == {p.key for p in proposals} - {"k0", "k9"}
