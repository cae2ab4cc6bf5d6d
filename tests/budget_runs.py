"""A scripted session and the ceilings that can stop it."""

import time
import uuid

from faults import append_text, format_result_row
from workspace import format_usage_row

from approval_gate import Gate
from approval_gate.model.tool_call import ToolCall

NO_DEFAULT_CEILINGS = {"session_cost_ceiling_usd": None, "daily_cost_ceiling_usd": None}
DATA_DIRECTORY = ".local/share/approval-gate"
CEILINGS = {
    "SESSION_BUDGET": ("session_cost_ceiling_usd", "--session=run"),
    "DAILY_BUDGET": ("daily_cost_ceiling_usd", "--today"),
    "MONTHLY_BUDGET": ("monthly_cost_ceiling_usd", "--month"),
    "TOTAL_DAILY_BUDGET": ("total_daily_cost_ceiling_usd", "--total-today"),
    "TOTAL_MONTHLY_BUDGET": ("total_monthly_cost_ceiling_usd", "--total-month"),
}


class Run:
    """A Claude Code session, with its transcript."""

    def __init__(self, workspace, session_id="run", is_attended=False):
        self.workspace, self.id, self.is_attended = workspace, session_id, is_attended
        self.transcript = workspace.write_file(workspace.home / f"{session_id}.jsonl", "")

    def add_spend(self, usd, **options):
        timestamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(time.time()))
        append_text(self.transcript, format_usage_row(usd, timestamp=timestamp, **options))
        return self

    def check_call(self, command=None, call_id=None):
        arguments = {"command": command or f"ls {uuid.uuid4().hex}"}
        call = ToolCall("Bash", arguments, session_id=self.id)
        call.harness, call.transcript_path = "claude", str(self.transcript)
        call.is_attended, call.call_id = self.is_attended, call_id or uuid.uuid4().hex
        return Gate(self.workspace.root).check_call(call)

    def start_turn(self):
        gate = Gate(self.workspace.root)
        return gate.start_turn(session_id=self.id, transcript_path=str(self.transcript))

    def answer_prompt(self, call_id, is_approval):
        fields = {} if is_approval else {"toolDenialKind": "user-rejected"}
        append_text(self.transcript, format_result_row(call_id, "text", not is_approval, **fields))


def write_user_config(workspace, **values):
    path = workspace.home / ".config/approval-gate/budget-guard.config.json"
    return workspace.write_file(path, NO_DEFAULT_CEILINGS | values)
