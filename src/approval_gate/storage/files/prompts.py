"""The open prompts, and their records in the activity log."""

from __future__ import annotations

from approval_gate.model.prompt import Prompt
from approval_gate.storage.files.ticket_queue import TicketQueue
from approval_gate.storage.layout import PROMPTS_RECORD
from approval_gate.storage.schema import is_unix_time, read_valid_document

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate._util import JsonObject
    from approval_gate.storage.project import Project

_FIELD_NAMES = ("rule", "tool", "act", "attempted", "session_id", "call_id")
_ENTRY_SCHEMA = {
    "fields": dict.fromkeys(_FIELD_NAMES, str),
    "targets": [str],
    "transcript": str,
    "cursors": dict,
    "asked_at": is_unix_time,
    "raise?": dict,
}


def _format_key(prompt: Prompt) -> str:
    return f"{prompt.session_id} {prompt.call_id}"


def _encode_prompt(project: Project, prompt: Prompt) -> JsonObject:
    entry: JsonObject = {
        "fields": {
            "rule": prompt.rule,
            "tool": prompt.tool_name,
            "act": prompt.act_description,
            "attempted": prompt.call_text,
            "session_id": prompt.session_id,
            "call_id": prompt.call_id,
        },
        "targets": prompt.targets,
        "transcript": prompt.transcript_path,
        "cursors": prompt.transcript_cursors,
        "asked_at": prompt.asked_at,
    }
    if prompt.increases:
        from approval_gate.storage.files.prompt_increases import encode_increases

        entry["raise"] = encode_increases(project, prompt)
    return entry


def _decode_prompt(project: Project, entry: JsonObject) -> Prompt:
    fields = entry["fields"]
    prompt = Prompt(
        session_id=fields["session_id"],
        call_id=fields["call_id"],
        rule=fields["rule"],
        tool_name=fields["tool"],
        act_description=fields["act"],
        call_text=fields["attempted"],
        targets=entry["targets"],
        asked_at=entry["asked_at"],
        transcript_path=entry["transcript"],
        transcript_cursors=entry["cursors"],
    )
    if "raise" in entry:
        from approval_gate.storage.files.prompt_increases import decode_increases

        prompt.increases = decode_increases(project, prompt, entry["raise"])
    return prompt


def list_open_prompts(project: Project) -> list[Prompt]:
    path = project.get_record_path(PROMPTS_RECORD)
    entries = read_valid_document(path, _ENTRY_SCHEMA, "the outcomes of the open prompts")
    return [_decode_prompt(project, entry) for entry in entries.values()]


def record_prompt(project: Project, prompt: Prompt) -> None:
    entry = _encode_prompt(project, prompt)
    with TicketQueue(project) as queue, queue.begin_transaction() as transaction:
        entries = transaction.edit_document(project.get_record_path(PROMPTS_RECORD))
        if _format_key(prompt) not in entries:
            queue.stage_activity(transaction, None, "prompt", **entry["fields"])
            entries[_format_key(prompt)] = entry


def update_prompts(project: Project, prompts: Sequence[Prompt]) -> list[Prompt]:
    closed_prompts = []
    with TicketQueue(project) as queue, queue.begin_transaction() as transaction:
        entries = transaction.edit_document(project.get_record_path(PROMPTS_RECORD))
        for prompt in prompts:
            if (key := _format_key(prompt)) not in entries:
                continue
            if prompt.outcome:
                fields = entries.pop(key)["fields"]
                queue.stage_activity(transaction, None, f"prompt_{prompt.outcome}", **fields)
                closed_prompts.append(prompt)
            else:
                entries[key]["cursors"] = prompt.transcript_cursors
    return closed_prompts
