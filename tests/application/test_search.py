"""The search, against a model of a checker: an error shows when all of its causes are applied."""

import random
from types import SimpleNamespace

import pytest

from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Fault, Proposal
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


@pytest.mark.parametrize(("cause", "held"), [("k3", {"k3"}), ("k5", {"k3", "k0", "k5"}), ("k1", None)])
def test_an_error_that_only_a_full_pass_can_judge_holds_more_each_time(tmp_path, cause, held):
    """Rounds show it whatever is applied. Its suspect is k3, and k0 and k5 are in its file."""
    proposals = [Proposal(f"k{n}", tmp_path / f"m{n % 5}.py", n, f"f{n}()", "int", "", None) for n in range(10)]
    fault = Fault(tmp_path / "m0.py", 0, 1, "rule", "")
    search = Search(Project(tmp_path), SimpleNamespace(suspects=lambda *_: ["k3"]), Ledger(proposals))
    watched = []
    while watched or cause in search.applied():
        assert search.rounds < 60
        watched = search.advance([fault], search.applied(), exact=not watched)
    keys = {proposal.key for proposal in proposals}
    assert keys - search.applied().keys() == (held or keys)


def test_a_search_that_has_lost_patience_does_not_hold_everything(tmp_path, monkeypatch):
    monkeypatch.setattr("annotbot.verify.search._PATIENCE", 0)
    kept, _ = settle(tmp_path, 60, [{"k41"}], [[]])
    assert len(kept) == 59 and "k41" not in kept
