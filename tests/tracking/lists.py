"""Small task lists for the tests, built the way a run builds them."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from annotbot.tracking.activity import Activity
from annotbot.tracking.campaign import Campaign
from annotbot.tracking.holders import ClaimRules, Holders
from annotbot.tracking.planning import FileWork, Inventory, refresh
from annotbot.tracking.standing import with_activity, with_code, without_activity
from annotbot.tracking.tasklist import TaskList
from annotbot.tracking.tasks import Coverage

FIXTURES = Path(__file__).parent / "fixtures"
TODAY = date(2025, 3, 1)
CAMPAIGN = Campaign("annotate", TODAY, (".",))


def day(number):
    return datetime(2025, 3, 1, tzinfo=UTC) + timedelta(days=number)


def work(path, left=2, total=4, shape=None):
    names = tuple(f"f(arg{n})" for n in range(left))
    return FileWork(path, 1, Coverage(total - left, total), shape or f"shape-of-{path}", names)


def inventory(*files, renamed=None):
    found = {file.path: file for file in files}
    return Inventory(found, found.__contains__, renamed or {})


def updated(listed, files, activity=None, now=None, paths=(".",), rules=None):
    tasks = refresh(listed.tasks, files, paths, listed.next_id("C"))
    if activity is None:
        tasks = [without_activity(task) for task in tasks]
    else:
        tasks = with_activity(tasks, activity, Holders(tasks, activity, rules or ClaimRules(), now or day(1)))
    return [with_code(task, files.work.get(task.path)) for task in tasks]


def applied(texts, writes):
    texts = list(texts)
    for write in writes:
        assert write.index <= len(texts)
        texts[write.index : write.index + 1] = [write.text]
    return texts


def synced(texts, files, activity=None, limit=None, **options):
    listed = TaskList(texts)
    tasks = updated(listed, files, activity, **options)
    return applied(texts, listed.writes(listed.campaign or CAMPAIGN, tasks, TODAY, limit))


def activity(*comments, pulls=()):
    return Activity("Owner/Repo", tuple(comments), tuple(pulls))


def by_id(texts):
    return {str(task.id): task for task in TaskList(texts).tasks}
