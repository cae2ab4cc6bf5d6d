"""The bookkeeping at the start and end of a run, and after a tool's result. It never raises."""

from __future__ import annotations

from approval_gate.storage.local.best_effort import BestEffort

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.model.events import LifecycleEvent, SessionEnd, SessionStart
    from approval_gate.model.tool_call import ToolCall
    from approval_gate.storage.project import Project
    from approval_gate.storage.protocol import CallStore, Store


def start_run(store: Store, project: Project, event: SessionStart) -> None:
    from approval_gate.notifications import outbox
    from approval_gate.storage.local import project_registry

    with BestEffort(project, "send notifications"):
        outbox.start_sender_if_pending()
    with BestEffort(project, "register project"):
        project_registry.register_project(project.root)
    with BestEffort(project, "save ticket counter"):
        store.upgrade_records()  # A plugin is upgraded without `install`.
    record_prompt_outcomes(store, project, event)


def end_run(store: Store, project: Project, event: SessionEnd) -> None:
    from approval_gate.orchestration.turns import check_turn

    record_prompt_outcomes(store, project, event)
    check_turn(project, event)


def record_prompt_outcomes(
    store: CallStore, project: Project, event: ToolCall | LifecycleEvent
) -> None:
    with BestEffort(project, "log prompt outcome"):
        if store.list_open_prompts():
            from approval_gate.approvals import prompts
            from approval_gate.harnesses.claude.prompts import read_prompt_outcome

            prompts.record_prompt_outcomes(store, project, event, read_prompt_outcome)
