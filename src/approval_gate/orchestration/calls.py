"""The check of one tool call, and the bookkeeping that every event shares.

The hook calls this module directly, so that an ordinary call does not load the public `Gate`.
"""

from __future__ import annotations

from approval_gate.evaluation import PolicyEvaluation
from approval_gate.loops.call_digest import compute_call_digest
from approval_gate.model.tool_call import ToolCall, Verdict
from approval_gate.storage import open_call_store
from approval_gate.storage.local import best_effort, heartbeat, unreported_failures
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.local.session import Session
from approval_gate.storage.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.approvals.authorization import Authorization
    from approval_gate.storage.protocol import CallStore


def check_call(root: str, call: ToolCall) -> Verdict:
    """Evaluate, authorize, meter and record `call` in the project at `root`."""
    try:
        return _check_call(Project(root), call)
    except Exception as error:
        return handle_failure(root, call, error)


def handle_failure(root: str, call: ToolCall, cause: Verdict | Exception) -> Verdict:
    """Record a call that could not be evaluated, and return its verdict."""
    from approval_gate.orchestration.errors import record_failed_call

    project = Project(root)
    verdict = record_failed_call(project, call, cause)
    report_new_failures(project, call, verdict)
    return verdict


def _check_call(project: Project, call: ToolCall) -> Verdict:
    store = open_call_store(project, call)
    # First, because an approved prompt may have declared what this call installs.
    if project.config.when_attended == "ask":
        from approval_gate.orchestration.lifecycle import record_prompt_outcomes

        record_prompt_outcomes(store, project, call)
    if call.call_id and not call.route:
        from approval_gate.orchestration.results import remember_call

        remember_call(project, call)
    evaluation = PolicyEvaluation(project, call)
    authorization = _prepare_authorization(store, evaluation)
    with Session(project, call.session_id, call.is_probe) as session:
        session.register_call(call, compute_call_digest(call))
        verdict = _apply_approvals_and_budget(evaluation, session, authorization)
        if not verdict.allowed:
            session.delivery.record_block()
        if session.is_first_delivery:
            _record_call(store, evaluation, verdict, session.is_new)
        elif not call.is_probe:
            with BestEffort(project, "save heartbeat"):
                heartbeat.record_route(project, call)
    report_new_failures(project, call, verdict, should_check_markers=session.is_new)
    return verdict


def _prepare_authorization(store: CallStore, evaluation: PolicyEvaluation) -> Authorization | None:
    """Return None if the call has no gated act, and no exempt act that a denial could cover."""
    has_exempt_acts = evaluation.allowlisted_acts or evaluation.lifted_acts
    if not (evaluation.acts or (has_exempt_acts and store.list_denials())):
        return None
    from approval_gate.approvals.authorization import Authorization

    return Authorization(store, evaluation)


def _apply_approvals_and_budget(
    evaluation: PolicyEvaluation, session: Session, authorization: Authorization | None
) -> Verdict:
    project, enforcer = evaluation.project, None
    with BestEffort(project, "check budget"):
        budget = project.budget
        if budget.enabled or budget.has_total_ceiling or budget.is_loop_detection_enabled:
            from approval_gate.budget.enforcer import BudgetEnforcer

            enforcer = BudgetEnforcer(evaluation, session)
            enforcer.measure_call()
    is_within_budget = not (enforcer and enforcer.is_over_budget)
    verdict = (
        authorization.authorize_call(session, is_within_budget) if authorization else Verdict()
    )
    # The first hook allowed and counted the call, and may have consumed a grant for it.
    if session.is_duplicate and (
        session.is_granted or not (authorization or session.delivery.is_blocked())
    ):
        return verdict
    if enforcer:
        with BestEffort(project, "enforce budget"):
            return enforcer.apply_limits(verdict)
    if authorization and verdict.allowed and not is_within_budget:
        # Enforcement failed, so the call will run and must consume its grant.
        return authorization.authorize_call(session, is_within_budget=True)
    return verdict


def _record_call(
    store: CallStore, evaluation: PolicyEvaluation, verdict: Verdict, is_new_run: bool
) -> None:
    project, call = evaluation.project, evaluation.call
    if verdict.ask:
        with BestEffort(project, "log prompt"):
            from approval_gate.approvals.prompts import record_prompt

            record_prompt(store, evaluation)
    elif not verdict.allowed:
        from approval_gate.approvals.block_logging import log_act_block

        log_act_block(store, evaluation, verdict)
    announce_new_tickets(store, project)
    if call.has_agent_note_support or not verdict.allowed:
        verdict.notes += receive_notices(store, project, call.session_id, is_new_run)
    with BestEffort(project, "save heartbeat"):
        heartbeat.record_heartbeat(project, call, verdict)
    if not call.is_probe:
        _update_local_state(evaluation, verdict, is_new_run)


def _update_local_state(evaluation: PolicyEvaluation, verdict: Verdict, is_new_run: bool) -> None:
    project = evaluation.project
    with BestEffort(project, "record added dependencies"):
        if (verdict.allowed or verdict.ask) and evaluation.has_manifest_edit:
            from approval_gate.approvals.dependency_additions import record_dependency_additions

            record_dependency_additions(project, evaluation.analysis)
    if evaluation.has_ticket_request and verdict.allowed:
        with BestEffort(project, "await request"):
            from approval_gate.notifications.outbox import start_request_watcher

            start_request_watcher(project)
    if is_new_run:
        with BestEffort(project, "prune budget state"):
            from approval_gate.storage.files.pruning import prune_budget_state

            prune_budget_state(project)
    if is_new_run or project.is_state_file_pending:
        with BestEffort(project, "save record locations"):
            from approval_gate.storage.local.installation import save_locations

            save_locations(project)


def announce_new_tickets(store: CallStore, project: Project) -> None:
    """Notify the owner of the tickets that `request` filed inside a sandbox."""
    with BestEffort(project, "announce ticket"):
        if store.list_unannounced_tickets():
            from approval_gate.notifications.announcements import announce_tickets

            announce_tickets(project)


def receive_notices(
    store: CallStore, project: Project, session_id: str, is_new_run: bool
) -> list[str]:
    with BestEffort(project, "read notices"):
        if notices := store.consume_notices(session_id, is_new_run):
            from approval_gate.secrets.redaction import redact_text

            # A notice quotes a ticket, and an earlier release may have stored it.
            return [redact_text(notice, project) for notice in notices]
    return []


def report_new_failures(
    project: Project,
    call: ToolCall | None = None,
    verdict: Verdict | None = None,
    should_check_markers: bool = False,
) -> None:
    """Report this process's failures, and with `should_check_markers` those of earlier ones."""
    if project.root in unreported_failures or (
        should_check_markers and best_effort.has_markers(project)
    ):
        with BestEffort(project, "report failure"):
            from approval_gate.notifications.failure_reports import report_failures

            report_failures(project, call, verdict)
