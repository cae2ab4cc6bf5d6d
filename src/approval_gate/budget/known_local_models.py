"""The models that hooked runs have shown to be local, for runs whose environment no hook saw."""

from __future__ import annotations

from approval_gate._util.document_access import get_string
from approval_gate.config import user_paths
from approval_gate.storage import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from approval_gate._util import JsonObject
    from approval_gate.model.usage import Usage


def _get_record_path() -> str:
    return f"{user_paths.get_data_directory()}/local-models.json"


def read_local_models() -> JsonObject:
    """By model, its `provider` and `endpoint`. Both are absent if a remote endpoint also has it."""
    return journal.read_document(_get_record_path())


def record_local_models(usages: Iterable[Usage]) -> None:
    """Record the location of each local model in `usages`, which are those of a hooked run."""
    sources = dict.fromkeys((usage.model, usage.provider, usage.endpoint) for usage in usages)
    for model, provider, endpoint in sources:
        if provider or endpoint:
            try:
                _record_source(model, provider, endpoint)
            except OSError:  # Without the record, an unhooked run is billed: the safe default.
                return


def _record_source(model: str, provider: str, endpoint: str) -> None:
    from approval_gate.config.local_models import is_local_model

    entry = read_local_models().get(model)
    if is_local_model(model.lower(), provider.lower(), endpoint.lower()):
        if entry is None:
            _save_entry(model, {"provider": provider, "endpoint": endpoint})
    elif entry and endpoint:
        _save_entry(model, {})


def _save_entry(model: str, entry: JsonObject) -> None:
    with journal.LockedDocument(_get_record_path(), False) as models:
        models[model] = entry


def assign_local_endpoints(usages: Iterable[Usage], models: JsonObject) -> Iterator[Usage]:
    """Give each of `models` its location, unless the usage has an endpoint or another provider."""
    for usage in usages:
        if (entry := models.get(usage.model)) and not usage.endpoint:
            provider = get_string(entry, "provider")
            if usage.provider in ("", provider):
                usage.provider, usage.endpoint = provider, get_string(entry, "endpoint")
        yield usage
