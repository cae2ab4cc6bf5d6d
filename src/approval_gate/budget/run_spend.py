"""The latest spend of the runs that a ceiling stopped, for the owner's commands."""

from __future__ import annotations

import copy
import os
from functools import cached_property

from approval_gate.budget import update_spend
from approval_gate.budget.deferred import count_deferred_usage
from approval_gate.budget.period_spend import build_project_totals
from approval_gate.budget.unseen_spend import count_unseen_spend
from approval_gate.harnesses import HARNESS_NAMES
from approval_gate.model.spend import parse_scope
from approval_gate.model.ticket import Ticket
from approval_gate.model.tool_call import MAX_SESSION_ID_LENGTH
from approval_gate.model.usage import SpendTotals
from approval_gate.storage import open_store
from approval_gate.storage.local.session import Session
from approval_gate.storage.local.stopped_runs import StoppedRun, list_stopped_runs
from approval_gate.storage.project import Project


class RunSpend:
    """A snapshot, which reads the transcripts when it is first used."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @cached_property
    def runs(self) -> dict[str, StoppedRun]:
        """The stopped runs by session id, latest first."""
        return {run.session_id: run for run in list_stopped_runs(self.project)}

    @cached_property
    def _deferred_totals(self) -> list[SpendTotals]:
        """The deferred totals, after what the stopped runs spent since their last call is saved."""
        project, store = self.project, open_store(self.project)
        count_unseen_spend(project)  # Otherwise the next run would find it, and be stopped again.
        for run in self.runs.values():
            if store.get_session_spend(run.session_id):  # Otherwise it has expired.
                self._count_run(run)
        return list(count_deferred_usage(project, store.list_deferred_usage()))

    @cached_property
    def project_totals(self) -> SpendTotals:
        return build_project_totals(self.project, self._deferred_totals)

    def count_session_totals(self, session_id: str) -> SpendTotals | None:
        """Return None if the session has no saved or deferred spend, as after pruning."""
        for totals in self._deferred_totals:
            if totals.session_id == session_id and not totals.is_saved:
                return totals
        if spend := open_store(self.project).get_session_spend(session_id):
            return self._build_totals(session_id, spend.total.count_units(9))
        return None

    def count_ticket_totals(self, ticket: Ticket) -> SpendTotals:
        """Return the totals of the run that filed the ceiling's `ticket`."""
        prefix = ticket.session_id or "default"
        matches = (name for name in self.runs if name[:MAX_SESSION_ID_LENGTH] == prefix)
        session_id, nanodollars = next(matches, prefix), 0
        if (record := ticket.ceiling) and (scope := parse_scope(record.scope))[1] == "session":
            nanodollars = record.spent.count_units(9)  # In case the session's record was pruned.
            session_id = session_id if session_id.startswith(scope[2]) else scope[2]
        if totals := self.count_session_totals(session_id):
            return totals
        if (run := self.runs.get(session_id)) and os.path.exists(run.transcript_path):
            return self._count_run(run)
        return self._build_totals(session_id, nanodollars)

    def _build_totals(self, session_id: str, nanodollars: int) -> SpendTotals:
        totals = copy.copy(self.project_totals)
        totals.session_id, totals.session = session_id, nanodollars
        return totals

    def _count_run(self, run: StoppedRun) -> SpendTotals:
        is_deleted = run.transcript_path and not os.path.exists(run.transcript_path)
        if is_deleted or run.harness not in (*HARNESS_NAMES, "python"):
            run = StoppedRun(run.session_id)
        with Session(self.project, run.session_id) as session:
            return update_spend(session, run.harness, run.transcript_path)
