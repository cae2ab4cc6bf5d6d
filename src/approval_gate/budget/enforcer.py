"""Applies the ceilings and the loop detector to one call."""

from __future__ import annotations

from approval_gate import loops
from approval_gate.analyzers.tool_calls import EDIT_TOOLS
from approval_gate.budget import list_near_ceilings, update_spend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate.budget.ceilings import Ceiling
    from approval_gate.evaluation import PolicyEvaluation
    from approval_gate.loops.detector import Loop
    from approval_gate.model.session_state import LoopHistory
    from approval_gate.model.tool_call import Verdict
    from approval_gate.model.usage import SpendTotals
    from approval_gate.storage.local.session import Session

_MAX_AGENTS = 24


class BudgetEnforcer:
    """Call `measure_call` before the call is authorized, and `apply_limits` after."""

    totals: SpendTotals | None = None  # None if the spend could not be counted.
    near_ceilings: Sequence[Ceiling] = ()  # Those whose warning threshold may have been reached.
    loop_history: LoopHistory | None = None  # None if loop detection does not apply to the call.
    round_count = 0  # How often the call was repeated after an edit.

    def __init__(self, evaluation: PolicyEvaluation, session: Session) -> None:
        self.evaluation = evaluation
        self.session = session
        self.config = session.project.budget

    @property
    def is_over_budget(self) -> bool:
        return any(ceiling.is_reached for ceiling in self.near_ceilings)

    def measure_call(self) -> None:
        """An error in loop detection does not disable the ceilings, nor the reverse."""
        session, settings = self.session, self.config.loop_detector
        is_ignored = self.evaluation.call.name.lower() in map(str.lower, settings.ignore_tools)
        has_loop_detection = self.config.is_loop_detection_enabled and not is_ignored
        if has_loop_detection:
            with session.suppress_errors("detect loops") as attempt:
                self._update_loop_history()
            if attempt.has_failed:
                session.state["loops"] = {}
        if self.config.enabled or self.config.has_total_ceiling:
            with session.suppress_errors("check ceilings"):
                self._measure_spend()
        if has_loop_detection and (attempt.has_failed or not session.is_saved):
            with session.suppress_errors("detect loops"):
                from approval_gate.budget.state_recovery import restore_loop_history

                restore_loop_history(self)

    def _update_loop_history(self) -> None:
        session, call = self.session, self.evaluation.call
        histories, agent_id = session.state.setdefault("loops", {}), call.agent_id[:80]
        history = histories[agent_id] = histories.pop(agent_id, {})
        for idle_agent_id in list(histories)[:-_MAX_AGENTS]:
            del histories[idle_agent_id]
        if session.is_first_delivery:
            settings, effects = self.config.loop_detector, self.evaluation.analysis.effects
            self.round_count = loops.record_call(
                history, settings, call, session.call_digest, effects
            )
            if call.name in EDIT_TOOLS and loops.ends_with_progress(history):
                # The agents share the files, so the others' checks may now have new results.
                for other_history in histories.values():
                    loops.reset_repeat_count(other_history)
        self.loop_history = history

    def _measure_spend(self) -> None:
        call = self.evaluation.call
        self.totals = update_spend(
            self.session, call.harness, call.transcript_path, is_attended=call.is_attended
        )
        self.near_ceilings = list_near_ceilings(self.session, self.totals, call.is_attended)

    def apply_limits(self, verdict: Verdict) -> Verdict:
        """Return `verdict`, or a block for a ceiling or a loop, with any warnings added."""
        loop = None
        with self.session.suppress_errors("detect loops"):
            loop = self._find_loop(verdict)
        is_looping = loop is not None and not loop.is_warning
        if self.is_over_budget:
            from approval_gate.budget.refusals import refuse_at_ceiling

            verdict = refuse_at_ceiling(self, verdict, is_looping)
            if not verdict.allowed:  # Retries at a ceiling must not block the call after a raise.
                self.session.state.pop("loops", None)
        elif loop and self.loop_history:
            from approval_gate.budget.loop_refusals import answer_loop

            verdict = answer_loop(self, verdict, loop, self.loop_history)
        has_config_note = (
            self.config.error
            or self.config.ignored_entries
            or (self.totals and self.totals.unknown_models)
        )
        if self.round_count and self.round_count % loops.ROUNDS_PER_NOTE == 0:
            from approval_gate.budget.loop_refusals import format_round_note

            verdict.notes.append(format_round_note(self.round_count))
        if self.near_ceilings or has_config_note:
            from approval_gate.budget.notes import add_notes

            add_notes(self, verdict, should_warn=not (is_looping or self.is_over_budget))
        return verdict

    def _find_loop(self, verdict: Verdict) -> Loop | None:
        session, history, call = self.session, self.loop_history, self.evaluation.call
        if history and session.is_granted:
            loops.reset_repeat_count(history)
        elif history and (
            verdict.ticket
            or loops.may_have_loop(history)
            or loops.are_results_due(history, history.get("read_delay", 0))
            or loops.may_have_chain(len(session.state["loops"]), history, call)
        ):
            from approval_gate.budget.loop_check import find_loop

            return find_loop(session, history, call, verdict)
        return None
