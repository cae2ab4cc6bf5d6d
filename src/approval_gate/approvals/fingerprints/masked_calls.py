"""A call as it would be with a constant in place of each idempotency key."""

from __future__ import annotations

import os

from approval_gate._util.digest import compute_digest
from approval_gate.approvals.fingerprints.call_structure import CallStructure, DeclaredCall
from approval_gate.approvals.fingerprints.input_files import InputFiles
from approval_gate.approvals.fingerprints.key_names import KeyNames, may_contain_key
from approval_gate.evaluation import PolicyEvaluation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject

_MAX_MASKED_BYTES = 1 << 20
_REQUEST_FILE_SUFFIXES = (".json", ".yaml", ".yml", ".xml", ".env")


def mask_call(
    structure: CallStructure, inputs: InputFiles
) -> tuple[JsonObject, dict[str, str]] | None:
    """Return the masked call's fields and file digests, or None if it has no idempotency key."""
    call = structure.evaluation.call
    file_texts = _read_maskable_files(structure, inputs)
    has_masked_digest = isinstance(call, DeclaredCall) and call.masked_digest
    texts = [repr(call.arguments), *file_texts.values()]
    if not (has_masked_digest or any(map(may_contain_key, texts))):
        return None
    import copy

    from approval_gate.approvals.fingerprints.key_masking import mask_arguments, mask_texts

    key_names, masked_call = KeyNames(call.name, structure.acts), copy.copy(call)
    command = call.arguments.get("command")
    masked_command, *masked_texts = mask_texts(
        [command if isinstance(command, str) else "", *file_texts.values()], key_names
    )
    if isinstance(masked_call, DeclaredCall):
        masked_call.arguments_digest = masked_call.masked_digest or masked_call.arguments_digest
    else:
        masked_call.arguments = mask_arguments(call.arguments, key_names)
        if isinstance(command, str):
            masked_call.arguments["command"] = masked_command
    masked_structure = structure
    if has_masked_digest or masked_call.arguments != call.arguments:
        # Analyzed again, so that a literal key, a variable and `$(uuidgen)` give the same fields.
        masked_structure = CallStructure(
            PolicyEvaluation(structure.evaluation.project, masked_call)
        )
        if masked_structure.fields["acts"] != structure.fields["acts"]:
            return None
        inputs = InputFiles(masked_structure)
    digests = dict(inputs.digests)
    for (path, text), masked_text in zip(file_texts.items(), masked_texts, strict=True):
        # A key that already equals the mask must give the same digest as any other.
        if path in digests and (masked_text != text or may_contain_key(text)):
            digests[path] = "masked:" + compute_digest(ascii(masked_text), 32)
    return masked_structure.fields, digests


def _read_maskable_files(structure: CallStructure, inputs: InputFiles) -> dict[str, str]:
    """Return the text of the pinned scripts and request bodies, up to a total size."""
    analyzed_paths = structure.evaluation.analysis.input_files
    paths = [
        path
        for path in inputs.digests
        if path in analyzed_paths or path.endswith(_REQUEST_FILE_SUFFIXES)
    ]
    texts, remaining_bytes = {}, _MAX_MASKED_BYTES
    for path in sorted(paths, key=lambda path: (path not in analyzed_paths, path)):
        try:
            if (size := os.path.getsize(path)) <= remaining_bytes:
                with open(path, "rb") as file:
                    texts[path] = file.read().decode("utf-8", "surrogateescape")
                remaining_bytes -= size
        except OSError:
            continue  # The file keeps its exact digest.
    return texts
