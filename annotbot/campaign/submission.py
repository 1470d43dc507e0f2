"""One run of `submit`: mend the open batches, then publish the next ones as far as the caps allow."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from string import Template

from annotbot.campaign.company import Company
from annotbot.campaign.drafting import Drafter
from annotbot.campaign.ledger import Ledger, open_campaign
from annotbot.campaign.prover import Prover
from annotbot.campaign.receipt import Action, Receipt, Step
from annotbot.campaign.session import Session
from annotbot.campaign.shards import Shard, ShardReport, collect_reports, write_report
from annotbot.campaign.upkeep import Inspection, inspect
from annotbot.campaign.window import window
from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.proposal import Progress
from annotbot.publish.clone import PushRefused
from annotbot.publish.outlets import Committer, Draft, LocalBranches, Offer, Outlet, PullRequests, PullTerms
from annotbot.tracking.ids import Roster, TaskId
from annotbot.tracking.markdown import inert
from annotbot.tracking.tasks import Status, Task

_WORKED_ON = (Status.CLAIMED, Status.IN_REVIEW, Status.APPROVED)


@dataclass(frozen=True)
class Orders:
    #: Only tasks under these; all if there are none.
    paths: tuple[str, ...] = ()
    dry_run: bool = False
    local: bool = False
    retry: tuple[str, ...] = ()
    revisit: bool = False
    shard: Shard | None = None
    collect: bool = False
    shard_folder: Path | None = None


class Submission:
    def __init__(self, session: Session, orders: Orders, progress: Progress) -> None:
        self._session, self._orders = session, orders
        self._publishes = not (orders.dry_run or orders.shard)
        if self._publishes and not orders.local:
            session.github(to_write=True)
        self._on_github = not orders.local and session.connection is not None
        # A preview needs no list yet: its ids are the ones that `plan` would give.
        listed, campaign = open_campaign(session, may_be_new=orders.dry_run)
        session.stop_if_paused()
        if not listed.tasks and orders.paths:
            campaign = replace(campaign, paths=orders.paths)
        self._base = session.remote_base() if self._on_github else session.local_base()
        self._prover = Prover(session, self._base, campaign.public_only, progress)
        self._ledger = Ledger(session, listed, campaign, self._prover.tree, self._base, self._on_github)
        self._keeps_list = self._publishes and self._on_github and bool(session.settings.issue)
        self._receipt = Receipt(session.store.name, preview=not self._publishes)

        standing = self._ledger.standing()
        if standing.has_new_tasks and self._keeps_list:
            standing = self._ledger.save()
        elif standing.has_new_tasks and listed.tasks:
            # An id is used in a title only once it is stored.
            new = len(standing.tasks) - len(listed.tasks)
            self._receipt.notes.append(f"{new} new files are not in the task list yet; `annotbot sync` adds them.")
            del standing.tasks[-new:]
        self._tasks = standing.tasks
        self._retried = self._resolve(orders.retry)
        self._barred = {task.path for task in self._tasks if self._is_barred(task)}
        self._drafter = Drafter(session, self._prover, self._ledger, self._base, self._tasks, self._barred)

    def _resolve(self, typed: Sequence[str]) -> set[TaskId]:
        roster = Roster(task.id for task in self._tasks)
        found: set[TaskId] = set()
        for text in typed:
            spans, rest = roster.read(text)
            if rest.strip(" ],") or not spans or not all(map(roster.within, spans)):
                raise AnnotbotError(f"--retry {text}: no such task")
            found.update(roster.resolve(spans))
        return found

    def _outlet(self) -> Outlet:
        session, settings, history = self._session, self._session.settings, self._ledger.history
        committer = Committer(session.clone, settings.codemod, self._base, settings.sign_off)
        if not self._on_github or history is None:
            return LocalBranches(committer)
        connection = session.github(to_write=False)
        labels = [
            Template(label).substitute(codemod=settings.codemod, tag=settings.title_tag) for label in settings.labels
        ]
        terms = PullTerms(connection.base, settings.draft, labels)
        return PullRequests(
            committer,
            connection.hub,
            connection.downstream,
            terms,
            history.open_by_bot,
            history.used_branches,
            session.say,
        )

    def run(self) -> Receipt:
        orders, settings, receipt = self._orders, self._session.settings, self._receipt
        outlet = self._outlet()
        offers = outlet.offers()
        self._deepen(offers)
        found = inspect(self._session.clone, self._base, offers, None if orders.shard else self._prover.first_new_error)
        company = Company(self._prover.first_new_error, found.kept)
        stale = [] if orders.shard else found.stale
        wanted = [task for task in self._tasks if self._is_wanted(task) and task.path not in found.paths]
        may_open = settings.max_new > 0 and len(offers) - len(stale) < settings.max_open
        busy = self._busy(found) if wanted and may_open else found.paths
        free = list(dict.fromkeys(task.path for task in wanted if task.path not in busy)) if may_open else []

        # Everything in the campaign is proposed for, since edits to a free file may need edits to any other.
        scope = [*self._ledger.campaign.paths, *(task.path for task in self._tasks if not task.dropped)]
        shard = orders.shard
        if free and not orders.collect and (part := window(self._prover.tree, scope, free, shard)) is not None:
            scope, free, shard = part, part, None
        names = [*(scope if free and not orders.collect else ()), *(path for offer in stale for path in offer.paths)]
        if names:
            self._drafter.propose(names)
        still_open = len(offers) - self._renew(outlet, stale, company, busy)
        if self._publishes:
            for offer in offers:
                if offer not in stale:
                    outlet.complete(offer)

        room = max(0, min(settings.max_new, settings.max_open - still_open))
        if orders.collect:
            take = self._collected(busy | self._barred, set(free))
        else:
            self._drafter.queue(free, busy, shard)
            take = self._drafter.take
        if self._keeps_list and self._ledger.has_news(self._tasks):
            # A rerun that finds the caps used up would not learn it again.
            self._ledger.save()
        if orders.shard:
            self._report_shard(orders.shard, take(math.ceil(room / orders.shard.count)))
        else:
            self._publish_next(outlet, take, company, room)
        receipt.notes += [*found.notes, *self._drafter.notes]

        if self._keeps_list:
            if receipt.steps:
                self._ledger.read_pulls()
            receipt.tasks = self._ledger.save().tasks
        else:
            if self._publishes:
                self._ledger.remember()
            receipt.tasks = self._ledger.standing().tasks
        if not any(step.action is Action.OPEN for step in receipt.steps):
            receipt.reason = self._why_nothing(still_open, busy)
        return receipt

    def _deepen(self, offers: Sequence[Offer]) -> None:
        """A shallow clone cannot merge a branch from an older base, nor give a fork the history that it lacks."""
        clone = self._session.clone
        if self._on_github and clone.is_shallow():
            cut_off = any(clone.fork_point(self._base, offer.head) is None for offer in offers)
            if cut_off or (self._session.settings.fork and self._publishes):
                clone.fetch(self._session.github(to_write=False).upstream, [self._base], whole_history=True)

    def _is_barred(self, task: Task) -> bool:
        return task.dropped or (task.status is Status.DECLINED and task.id not in self._retried)

    def _is_in_view(self, task: Task) -> bool:
        return not task.dropped and (not self._orders.paths or any(map(task.is_under, self._orders.paths)))

    def _is_wanted(self, task: Task) -> bool:
        work = self._ledger.work.get(task.path)
        finished = task.bot_finished and not (self._orders.revisit or task.id in self._retried)
        idle = not finished and not self._is_barred(task) and task.status not in _WORKED_ON
        return idle and work is not None and bool(work.left) and self._is_in_view(task)

    def _busy(self, found: Inspection) -> set[str]:
        history = self._ledger.history
        in_pulls = history.busy_files() if history else set[str]()
        return in_pulls | found.paths | {task.path for task in self._tasks if task.status in _WORKED_ON}

    def _renew(self, outlet: Outlet, stale: Sequence[Offer], company: Company, busy: set[str]) -> int:
        """Returns how many had to be closed."""
        theirs = busy.difference(*(offer.paths for offer in stale))
        made = self._drafter.again([offer.paths for offer in stale], theirs)
        errors = iter(company.admit([draft.contents for draft in made if draft]))
        closed = 0
        for offer, draft in zip(stale, made, strict=True):
            if draft and next(errors) is None:
                self._publish(outlet, draft, offer)
                continue
            reason = "it has to wait for another open batch" if draft else "nothing of it fits the current base"
            if self._publishes:
                outlet.withdraw(offer, reason)
            self._receipt.steps.append(Step(Action.CLOSE, offer.name, detail=reason))
            closed += 1
        return closed

    def _publish_next(self, outlet: Outlet, take: Callable[[int], list[Draft]], company: Company, room: int) -> None:
        while next_drafts := take(room):
            errors = company.admit([draft.contents for draft in next_drafts])
            for draft, error in zip(next_drafts, errors, strict=True):
                if error:
                    self._receipt.notes.append(f"{draft.title} waits for an open batch; together they give {error}")
                elif self._publish(outlet, draft, None):
                    room -= 1

    def _publish(self, outlet: Outlet, draft: Draft, replacing: Offer | None) -> bool:
        name = replacing.name if replacing else draft.branch
        if self._publishes:
            try:
                name = outlet.publish(draft, replacing)
            except PushRefused as refusal:
                self._receipt.notes.append(f"Nothing was pushed for {draft.title}: {refusal}.")
                return False
            if self._orders.local:
                work = self._ledger.work
                offered = (file for file in draft.files if file.path in work)
                self._ledger.memory.offered |= {file.path: (file.shape, len(work[file.path].left)) for file in offered}
            self._session.say(f"Published {name}")
        self._receipt.steps.append(Step(Action.UPDATE if replacing else Action.OPEN, name, draft))
        return True

    @property
    def _shard_folder(self) -> Path:
        return self._orders.shard_folder or self._session.private_folder / "shards"

    def _report_shard(self, shard: Shard, drafts: list[Draft]) -> None:
        report = ShardReport(
            codemod=self._session.settings.codemod, drafts=drafts, finished=self._ledger.memory.finished
        )
        path = write_report(self._shard_folder, shard, report)
        self._receipt.steps += [Step(Action.PREPARE, draft.branch, draft) for draft in drafts]
        self._receipt.notes.append(f"Wrote {inert(str(path))}; `annotbot submit --collect` publishes it.")

    def _collected(self, taken: set[str], free: set[str]) -> Callable[[int], list[Draft]]:
        """The shards' drafts that still apply. People and the base have not stood still meanwhile."""
        report = collect_reports(self._shard_folder, self._session.settings.codemod)
        self._ledger.memory.finished |= report.finished
        clone = self._session.clone

        def applies(draft: Draft) -> bool:
            if taken & draft.contents.keys() or not any(file.path in free for file in draft.files):
                return False
            if draft.base != self._base:
                if self._on_github:
                    clone.fetch(self._session.github(to_write=False).upstream, [draft.base])
                moved = draft.contents.keys() & clone.changes(draft.base, self._base).keys()
                if moved or self._prover.first_new_error({}, draft.contents):
                    return False
            taken.update(draft.contents)
            return True

        drafts = filter(applies, report.drafts)
        return lambda count: list(islice(drafts, count))

    def _why_nothing(self, still_open: int, busy: set[str]) -> str:
        settings = self._session.settings
        if self._orders.shard and self._receipt.steps:
            return ""
        kinds: Counter[str] = Counter()
        for task in filter(self._is_in_view, self._receipt.tasks):
            if task.status in (Status.DONE, Status.DECLINED, *_WORKED_ON):
                kinds[task.status.value] += 1
            elif task.bot_finished:
                kinds["left to people"] += 1
            else:
                kinds["in an open pull request or branch" if task.path in busy else "waiting"] += 1
        tally = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
        if kinds["waiting"] and settings.max_new == 0:
            return "max-new is 0."
        if kinds["waiting"] and still_open >= settings.max_open:
            return f"{still_open} batches await review, and max-open is {settings.max_open}."
        return f"no task is ready for the bot ({tally or 'there is none under these paths'})."
