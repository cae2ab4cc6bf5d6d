"""The version 2 fingerprint, which decides whether a retry is the same call."""

from __future__ import annotations

import os

from approval_gate._startup import fastjson
from approval_gate._util import files
from approval_gate._util.digest import compute_digest
from approval_gate.approvals.fingerprints.call_structure import (
    CallStructure,
    DeclaredCall,
    list_process_chain,
)
from approval_gate.approvals.fingerprints.input_files import InputFiles
from approval_gate.approvals.fingerprints.masked_calls import mask_call
from approval_gate.model.effects import ProcessExecution, list_unknown_labels
from approval_gate.policy import rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.evaluation import PolicyEvaluation
    from approval_gate.model.act import Act

_VERSION_PREFIX = "v2-"


def _hash_fields(fields: object) -> str:
    return compute_digest(fastjson.dumps(fields, sort_keys=True), 32)


def _shorten_path(path: str, root: str) -> str:
    # The call or a pinned source already contains the location of a file outside the project.
    return path[len(root) :] if files.is_within_directory(path, root) else os.path.basename(path)


def _hash_call(fields: JsonObject, digests: dict[str, str], root: str) -> str:
    file_entries = sorted([_shorten_path(path, root), digest] for path, digest in digests.items())
    return _VERSION_PREFIX + _hash_fields({**fields, "files": file_entries})


def hash_acts(structure: CallStructure, acts: list[Act]) -> set[str]:
    """Return keys that identify `acts` in any call, so that a denial survives a respelling."""
    identities = [identity for act in acts for identity in structure.list_act_identities(act)]
    return set(map(_hash_fields, identities))


class Fingerprint:
    """Computing one reads files, so do it before taking a lock.

    `value` ignores idempotency keys. `exact_value` includes them, as older stored records do.
    """

    def __init__(self, evaluation: PolicyEvaluation) -> None:
        self.structure = CallStructure(evaluation)
        self.inputs = InputFiles(self.structure)
        root = evaluation.project.root
        self.exact_value = _hash_call(self.structure.fields, self.inputs.digests, root)
        masked_call = mask_call(self.structure, self.inputs)
        self.value = _hash_call(*masked_call, root) if masked_call else self.exact_value

    def list_unpinned_inputs(self) -> list[str]:
        """Describe what may differ when the call runs, although its fingerprint is the same."""
        evaluation, labels = self.structure.evaluation, []
        for act in evaluation.acts:
            for effect in list_process_chain(act.effect) if act.effect else ():
                labels += list_unknown_labels(effect.format_description())
                labels += (
                    list_unknown_labels(effect.stdin)
                    if isinstance(effect, ProcessExecution)
                    else []
                )
            if act.is_repeated:
                labels.append("how many times it runs")
            if act.rule == rules.GIT_PUSH_UNAPPROVED:
                labels.append("the commits that it pushes")
        if isinstance(evaluation.call, DeclaredCall):
            labels += [f"the state of a {name} object" for name in evaluation.call.opaque_types]
        return list(dict.fromkeys(filter(None, [*labels, *self.inputs.unpinned_inputs])))
