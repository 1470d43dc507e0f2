from itertools import count

from annotbot.tracking.activity import Comment, Contribution, PullState
from annotbot.tracking.holders import ClaimRules, Holders
from annotbot.tracking.ids import TaskId
from annotbot.tracking.tasklist import TaskList
from annotbot.tracking.tasks import Status
from tests.tracking.lists import activity, by_id, day, inventory, synced, work

FILES = inventory(work("a.py"), work("b.py"), work("c.py"))
PLANNED = synced([], FILES)
ONE = TaskId("C", 1)
_ids = count(1)


def said(author, text, on=0, maintainer=False):
    return Comment(next(_ids), author, text, day(on), day(on), maintainer)


def pull(author, state, number=7, closed=None):
    bot = author == "bot"
    ended = None if closed is None else day(closed)
    return Contribution(number, author, (ONE,), state, day(0), ended, bot, {ONE: "shape-of-a.py"} if bot else {})


def first(*comments, pulls=(), on=1, files=FILES, texts=PLANNED):
    events = activity(*comments, pulls=pulls)
    texts = synced(texts, files, events, now=day(on))
    assert synced(texts, files, events, now=day(on)) == texts
    return by_id(texts)["C-1"]


def names(task):
    return [claimant.name + "!" * claimant.second for claimant in task.claimants]


def notices(*comments, **rules):
    holders = Holders(TaskList(PLANNED).tasks, activity(*comments), ClaimRules(**rules), day(1))
    return [(notice.comment.author, notice.text) for notice in holders.notices]


def test_a_second_claim_is_flagged_and_moves_up():
    claims = said("ann", "/claim C-1"), said("bo", "/claim C-1")
    assert (first(*claims).status, names(first(*claims))) == (Status.CLAIMED, ["@ann", "@bo!"])
    assert notices(*claims) == [("bo", "Already claimed or in review: C-1. You are next in line.")]
    assert names(first(*claims, said("Ann", "C-1 放弃"))) == ["@bo"]


def test_nobody_gives_up_anothers_claim():
    assert names(first(said("ann", "/claim C-1"), said("bo", "/unclaim C-1"))) == ["@ann"]


def test_a_claim_expires_unless_it_is_renewed():
    claim = said("ann", "/claim C-1")
    assert first(claim, on=15).status is Status.FREE
    assert first(claim, said("ann", "/claim C-1", on=10), on=15).status is Status.CLAIMED
    assert first(claim, pulls=[pull("ann", PullState.OPEN)], on=90).status is Status.IN_REVIEW


def test_a_deleted_claim_goes():
    claimed = synced(PLANNED, FILES, activity(said("ann", "/claim C-1")))
    assert first(texts=claimed).status is Status.FREE


def test_a_stranger_cannot_claim_everything():
    assert notices(said("x", "/claim C-1-999999, C-9"), most=2) == [
        ("x", "There is no task C-9. You can hold 2 tasks at a time, so the claim ends before C-3.")
    ]
    assert notices(said("x", "/claim C-1-3", maintainer=True), most=2) == []


def test_a_persons_pull_request_from_open_to_merged():
    claim = said("ann", "/claim C-1")
    assert first(claim, pulls=[pull("ann", PullState.APPROVED)]).status is Status.APPROVED
    merged = [pull("ann", PullState.MERGED, closed=0.5)]
    partly = first(claim, pulls=merged)
    assert (partly.status, partly.pulls, partly.bot_finished) == (Status.PARTLY_DONE, ("#7",), False)
    done = first(claim, said("bo", "/claim C-1"), pulls=merged, files=inventory(work("a.py", left=0)))
    assert (done.status, names(done)) == (Status.DONE, ["@ann"])


def test_a_persons_closed_pull_request_frees_the_task():
    opened = synced(PLANNED, FILES, activity(pulls=[pull("ann", PullState.OPEN)]))
    task = first(said("ann", "/claim C-1"), pulls=[pull("ann", PullState.CLOSED, closed=0.5)], texts=opened)
    assert (task.status, task.claimants, task.pulls) == (Status.FREE, (), ())


def test_what_the_bot_left_is_listed_and_free_to_claim():
    merged = [pull("bot", PullState.MERGED, closed=0)]
    task = first(pulls=merged)
    assert (task.status, task.bot_finished, task.left) == (Status.PARTLY_DONE, True, ("f(arg0)", "f(arg1)"))
    assert names(first(said("ann", "/claim C-1"), pulls=merged)) == ["@ann"]
    assert not first(pulls=merged, files=inventory(work("a.py", shape="with a new function"))).bot_finished


def test_declined_until_a_maintainer_asks_afterwards():
    closed = [pull("bot", PullState.CLOSED, closed=0.5)]
    assert first(pulls=closed).status is Status.DECLINED
    assert first(said("x", "/retry C-1", on=1), pulls=closed).status is Status.DECLINED
    assert first(said("ann", "/retry C-1", maintainer=True), pulls=closed).status is Status.DECLINED
    assert first(said("ann", "/retry C-1", on=1, maintainer=True), pulls=closed).status is Status.FREE
