"""Replays calls and their results through the Python API or through a Claude Code transcript."""

import json
import uuid

from approval_gate import Gate


def run_shell(command, output="", is_error=False):
    return "Bash", {"command": command}, output, is_error


def edit_file(index, output="The file has been updated.", is_error=False, path="a.py"):
    arguments = {"file_path": path, "old_string": f"old_{index}", "new_string": f"new_{index}"}
    return "Edit", arguments, output, is_error


def repeat_steps(build_steps, round_count):
    return [step for index in range(round_count) for step in build_steps(index)]


class ApiRun:
    def __init__(self, workspace):
        self.workspace = workspace
        self.gate = Gate(workspace.root)
        self.session_id = uuid.uuid4().hex

    def send_prompt(self):
        self.gate.start_turn(session_id=self.session_id)

    def check_call(self, name, arguments, call_id, agent_id):
        return self.gate.check(
            name, arguments, session_id=self.session_id, call_id=call_id, agent_id=agent_id
        )

    def record_result(self, call_id, output, is_error, agent_id):
        self.gate.record_result(
            call_id, output=output, is_error=is_error, session_id=self.session_id
        )

    def run_step(self, step, agent_id=""):
        """A step is a tool's name, its arguments, its output, and whether it failed."""
        name, arguments, output, is_error = step
        call_id = uuid.uuid4().hex
        verdict = self.check_call(name, arguments, call_id, agent_id)
        if not verdict.allowed:
            output, is_error = verdict.message, True
        self.record_result(call_id, output, is_error, agent_id)
        return verdict

    def run_steps(self, steps, agent_id=""):
        return [self.run_step(step, agent_id) for step in steps]


class TranscriptRun(ApiRun):
    def __init__(self, workspace):
        super().__init__(workspace)
        self.path = workspace.write_file(f"{self.session_id}.jsonl", "")
        self.send_prompt()

    def append_row(self, role, content, agent_id=""):
        path = self.path
        if agent_id:
            path = path.with_suffix("") / "subagents" / f"agent-{agent_id}.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
        message = {"role": role, "content": content}
        if role == "assistant":
            message |= {"model": "claude-opus-5", "usage": {"output_tokens": 1}}
        row = {"type": role, "uuid": uuid.uuid4().hex, "isSidechain": bool(agent_id)}
        with path.open("a") as file:
            file.write(json.dumps({**row, "message": message}, separators=(",", ":")) + "\n")

    def send_prompt(self):
        self.append_row("user", "Run the tests.")

    def check_call(self, name, arguments, call_id, agent_id):
        block = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        self.append_row("assistant", [block], agent_id)
        return self.gate.check(
            name,
            arguments,
            session_id=self.session_id,
            call_id=call_id,
            agent_id=agent_id,
            transcript_path=self.path,
        )

    def record_result(self, call_id, output, is_error, agent_id):
        block = {"tool_use_id": call_id, "type": "tool_result", "content": output}
        self.append_row("user", [{**block, "is_error": is_error}], agent_id)
