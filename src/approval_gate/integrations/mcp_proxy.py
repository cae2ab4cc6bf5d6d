"""A line relay between an MCP client and a stdio server that checks each `tools/call`."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
import uuid
from typing import IO, Any

from approval_gate._util import UserError
from approval_gate._util.identifiers import split_identifier
from approval_gate.gate import Gate
from approval_gate.model.tool_call import ToolCall, Verdict
from approval_gate.storage.local.best_effort import BestEffort

# The words in a server's command that say how it is launched, and not what it is.
_LAUNCHER_WORDS = ("npx", "uvx", "uv", "run", "node", "docker", "bunx", "pipx", "py", "js")
_MAX_NAME_WORDS = 4
_PARSE_ERROR = {"jsonrpc": "2.0", "id": None, "error": {"code": -32700, "message": "Parse error"}}


def infer_server_name(command: list[str]) -> str:
    """Return a name such as `stripe-mcp` for `npx -y @stripe/mcp`."""
    operands = [arg for arg in command if arg and not arg.startswith("-") and "=" not in arg]
    names = [arg if arg.startswith("@") else os.path.basename(arg) for arg in operands]
    words = [
        word
        for name in names[:_MAX_NAME_WORDS]
        for word in split_identifier(name)
        if word.isalpha() and word not in _LAUNCHER_WORDS and not word.startswith("python")
    ]
    return "-".join(words[:_MAX_NAME_WORDS]) or "server"


class McpProxy:
    def __init__(self, gate: Gate, server_name: str) -> None:
        self.gate = gate
        self.server_name = server_name
        self.session_id = f"mcp-{uuid.uuid4()}"
        self._output_lock = threading.Lock()
        # The call id and the notes of each forwarded call, by its JSON-encoded request id.
        self._pending_calls: dict[str, tuple[str, list[str]]] = {}

    def send_client_line(self, line: bytes) -> None:
        with self._output_lock:
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()

    def forward_client_lines(self, server_stdin: IO[bytes]) -> None:
        # A duplicate descriptor, because Python cannot exit while a thread reads `sys.stdin`.
        try:
            with server_stdin, open(os.dup(0), "rb") as client_stream:
                for line in client_stream:
                    server_stdin.write(self._filter_client_line(line))
                    server_stdin.flush()
        except OSError:
            pass  # The server has exited, which `run_proxy` reports.

    def _filter_client_line(self, line: bytes) -> bytes:
        """Answer the blocked calls in `line`, and return what to send to the server."""
        try:
            document = json.loads(line, object_pairs_hook=_reject_duplicate_keys)
        except (ValueError, RecursionError):
            # Not forwarded, because the server's parser might find another call in it.
            if line.strip():
                self.send_client_line(_encode_line(_PARSE_ERROR))
            return b""
        is_batch = isinstance(document, list)
        messages = document if is_batch else [document]
        allowed_messages, responses = [], []
        for message in messages:
            verdict = self._check_message(message)
            if verdict.allowed:
                allowed_messages.append(message)
            elif "id" in message:
                responses.append(_build_block_response(message["id"], verdict))
        if responses:
            self.send_client_line(_encode_line(responses if is_batch else responses[0]))
        if len(allowed_messages) == len(messages):
            return line
        return _encode_line(allowed_messages) if allowed_messages else b""

    def _check_message(self, message: Any) -> Verdict:
        if not isinstance(message, dict) or message.get("method") != "tools/call":
            return Verdict()
        try:
            name, arguments = message["params"]["name"], message["params"].get("arguments")
            call = ToolCall(f"mcp__{self.server_name}__{name}", dict(arguments or {}))
        except (KeyError, TypeError, ValueError, AttributeError):
            error = UserError("params must have a name, and an object as arguments")
            return self.gate.handle_failure(ToolCall("tools/call", {}), error)
        # A client may reuse a request id once it is answered.
        call.session_id, call.call_id = self.session_id, uuid.uuid4().hex
        call.has_agent_note_support, call.can_end_run = "id" in message, False
        verdict = self.gate.check_call(call)
        if verdict.allowed and "id" in message:
            self._pending_calls[json.dumps(message["id"])] = call.call_id, verdict.notes
        return verdict

    def filter_server_line(self, line: bytes) -> bytes:
        """Record the results in `line`, and return it with the notes on their calls added."""
        if not self._pending_calls:
            return line
        try:
            document = json.loads(line)
        except (ValueError, RecursionError):
            return line
        has_notes = False
        for message in document if isinstance(document, list) else [document]:
            # The server numbers its own requests, which have a method, independently.
            if isinstance(message, dict) and "method" not in message:
                with BestEffort(self.gate.project, "record result"):
                    has_notes |= self._complete_call(message)
        return _encode_line(document) if has_notes else line

    def _complete_call(self, response: dict[str, Any]) -> bool:
        """Record the result in `response`. Return whether notes were added to it."""
        call_id, notes = self._pending_calls.pop(json.dumps(response.get("id")), ("", []))
        error, result = response.get("error"), response.get("result")
        if call_id and isinstance(error, dict):
            output, is_error = str(error.get("message")), True
            error["message"] = "\n".join([output, *notes])
        elif call_id and isinstance(result, dict) and isinstance(result.get("content"), list):
            output, is_error = _format_result(result), result.get("isError") is True
            result["content"] += [{"type": "text", "text": note} for note in notes]
        else:  # The answer to another method, a task's handle, or a request for more input.
            return False
        self.gate.record_result(
            call_id, output=output, is_error=is_error, session_id=self.session_id
        )
        return bool(notes)


def _format_result(result: dict[str, Any]) -> str:
    texts = [
        block["text"] if block.get("type") == "text" else json.dumps(block)
        for block in result["content"]
    ]
    if "structuredContent" in result:
        texts.append(json.dumps(result["structuredContent"]))
    return "\n".join(texts)


def _reject_duplicate_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a JSON object has a duplicate key")
    return fields


def _build_block_response(request_id: object, verdict: Verdict) -> dict[str, object]:
    content = [{"type": "text", "text": verdict.message}]
    result = {"content": content, "isError": True, "resultType": "complete"}
    return {"jsonrpc": "2.0", "id": request_id, "result": result}


def _encode_line(document: object) -> bytes:
    return json.dumps(document).encode() + b"\n"


def run_proxy(gate: Gate, command: list[str], server_name: str | None) -> int:
    """Run the server `command` until it exits, and return its exit status."""
    proxy = McpProxy(gate, server_name or infer_server_name(command))
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        threading.Thread(
            target=proxy.forward_client_lines, args=[server.stdin], daemon=True
        ).start()
        for line in server.stdout or ():
            proxy.send_client_line(proxy.filter_server_line(line))
    return server.returncode
