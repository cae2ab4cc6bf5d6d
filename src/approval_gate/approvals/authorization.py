"""Turns a call's acts into a verdict, by way of a denial, a grant, an allowance or a ticket."""

from __future__ import annotations

from approval_gate._util.display import escape_for_display
from approval_gate._util.files import is_within_directory
from approval_gate._util.shell_quoting import quote_shell_word
from approval_gate.approvals.matching import CallMatcher
from approval_gate.approvals.ticket_builder import build_ticket
from approval_gate.approvals.ticket_filing import format_denial_message, submit_request
from approval_gate.config import gate_command
from approval_gate.evaluation.outcomes import find_allowance_limit
from approval_gate.model.authorization import AllowanceCharge, AuthorizationRequest
from approval_gate.model.tool_call import Verdict, create_block_verdict
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.local.call_deduplication import format_call_identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.evaluation import PolicyEvaluation
    from approval_gate.model.authorization import AuthorizationResult, Denial
    from approval_gate.storage.local.session import Session
    from approval_gate.storage.protocol import CallStore

_NO_RETRY_INSTRUCTION = "Do not retry or work around it; go on with other work."


class Authorization:
    """The constructor hashes files and redacts text, so call it before taking the session lock."""

    def __init__(self, store: CallStore, evaluation: PolicyEvaluation) -> None:
        self._store = store
        self._evaluation = evaluation
        self._error: OSError | None = None
        if not evaluation.is_grantable:
            return
        try:
            self._matcher = CallMatcher(store, evaluation)
            self._require_approval_for_denied_installs()
            self._denial = self._matcher.find_denial()
            if evaluation.acts and not self._denial:
                self._request = self._build_request()
        except OSError as error:
            if not evaluation.acts:  # A denial of an exempt act cannot be ruled out.
                raise
            self._error = error

    def _require_approval_for_denied_installs(self) -> None:
        """Require a ticket for each tier-lifted install that names a package of a denial."""
        evaluation = self._evaluation
        if not evaluation.lifted_acts or self._matcher.find_act_denial():
            return
        for act in list(evaluation.lifted_acts):
            if denial := self._matcher.find_install_denial(act):
                act.cause = (
                    f"It may install a package that ticket #{denial.ticket_id} denied, so the trust"
                    " tier does not allow it."
                )
                evaluation.lifted_acts.remove(act)
                evaluation.acts.append(act)

    def _build_request(self) -> AuthorizationRequest:
        project, call = self._evaluation.project, self._evaluation.call
        should_prompt = call.is_attended and project.config.when_attended == "ask"
        fingerprint, script = self._matcher.fingerprint, self._matcher.script_identity
        return AuthorizationRequest(
            fingerprints=self._matcher.fingerprints,
            allowance=self._build_allowance_charge(),
            ticket=None if should_prompt else build_ticket(fingerprint, script),
        )

    def _build_allowance_charge(self) -> AllowanceCharge | None:
        evaluation = self._evaluation
        act, daily_limit = evaluation.acts[0], find_allowance_limit(evaluation)
        if daily_limit is None or self._matcher.find_payment_denial():
            return None
        return AllowanceCharge(
            rule=act.rule,
            description=evaluation.redact_for_display(act.description),
            amount=act.amounts[0],
            daily_limit=daily_limit,
        )

    def authorize_call(self, session: Session, is_within_budget: bool) -> Verdict:
        """Return the verdict. Nothing is consumed unless `is_within_budget`."""
        evaluation = self._evaluation
        if not evaluation.is_grantable:
            return evaluation.create_verdict()
        if self._error:
            return self._handle_store_error(self._error)
        if self._denial:
            return self._build_denial_verdict(self._denial)
        if not evaluation.acts:
            return Verdict()
        # The harness does not run a call that one of its hooks blocked, so a use would be wasted.
        is_already_blocked = session.delivery.is_blocked() and format_call_identity(evaluation.call)
        self._request.should_consume = is_within_budget and not is_already_blocked
        try:
            result = submit_request(self._store, evaluation.project, evaluation.call, self._request)
        except OSError as error:
            return self._handle_store_error(error)
        if result.outcome == "authorizable" and is_within_budget and is_already_blocked:
            return evaluation.create_verdict(
                "It was approved after another hook had blocked it. Make the call again."
            )
        return self._apply_result(session, result)

    def _apply_result(self, session: Session, result: AuthorizationResult) -> Verdict:
        match result.outcome:
            case "authorized":
                session.record_grant(is_duplicate=False)
                if result.ticket_id is not None:
                    self._declare_dependencies()
                return Verdict()
            case "already_authorized":
                session.record_grant(is_duplicate=True)
                return Verdict()
            case "authorizable":
                return Verdict()
            case "approval_required":
                verdict = self._evaluation.create_verdict()
                verdict.ask = True
                return verdict
            case "dry_run":
                return self._evaluation.create_verdict("This is a probe, so no ticket was filed.")
        if result.denial:
            return self._build_denial_verdict(result.denial)
        return self._build_ticket_verdict(result.ticket_id)

    def _declare_dependencies(self) -> None:
        project = self._evaluation.project
        if targets := [target for act in self._evaluation.acts for target in act.targets]:
            with BestEffort(project, "declare dependencies"):
                from approval_gate.approvals.dependency_additions import approve_dependencies

                approve_dependencies(project, targets)

    def _build_denial_verdict(self, denial: Denial) -> Verdict:
        evaluation = self._evaluation
        next_step = f"{format_denial_message(denial, evaluation.project)} {_NO_RETRY_INSTRUCTION}"
        if evaluation.acts:
            verdict = evaluation.create_verdict(next_step)
        else:
            act = self._matcher.fingerprint.structure.acts[0]
            summary = evaluation.redact_for_display(f"This would {act.description}.")
            verdict = create_block_verdict(act.rule, summary, next_step)
        verdict.ticket = denial.ticket_id
        return verdict

    def _build_ticket_verdict(self, ticket_id: int | None) -> Verdict:
        root = self._evaluation.project.root
        command = f'{gate_command.format_gate_command()} request --ticket {ticket_id} --why "..."'
        if not is_within_directory(self._evaluation.call.cwd, root):
            command += f" --target {quote_shell_word(root)}"
        verdict = self._evaluation.create_verdict(
            f"Ticket #{ticket_id} is waiting for a human. {_NO_RETRY_INSTRUCTION}",
            f"Add your reason: {command}",
        )
        verdict.ticket = ticket_id
        return verdict

    def _handle_store_error(self, error: OSError) -> Verdict:
        from approval_gate.storage.errors import ApprovalNotConsumedError, format_problem
        from approval_gate.storage.local.failures import record_failure

        detail = escape_for_display(format_problem(error))
        if isinstance(error, ApprovalNotConsumedError):
            operation = "record grant use"
            cause = (
                f"It is approved, but its use could not be recorded ({detail})."
                " The approval is still unused."
            )
        else:
            operation, cause = "file ticket", f"No ticket could be filed ({detail})."
        record_failure(self._evaluation.project, operation, error)
        return self._evaluation.create_verdict(f"{cause} Tell the owner. {_NO_RETRY_INSTRUCTION}")
