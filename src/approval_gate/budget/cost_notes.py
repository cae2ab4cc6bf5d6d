"""What qualifies a run's cost: estimated responses, and prices other than list prices."""

from __future__ import annotations

from approval_gate._util.document_access import get_string, get_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from approval_gate._util import JsonObject
    from approval_gate.model.usage import Charge, Usage

# The values of `Charge.basis` that the owner is told of, and the subset of "local" in which
# only the endpoint's address shows that the model is local.
NOTED_BASES = ("unknown", "local", "recorded", "private_endpoint")


def list_noted_bases(usage: Usage, charge: Charge) -> tuple[str, ...]:
    if charge.basis == "local" and not _has_local_runtime(usage.model, usage.provider):
        return "local", "private_endpoint"
    return (charge.basis,) if charge.basis in NOTED_BASES else ()


def _has_local_runtime(model: str, provider: str) -> bool:
    from approval_gate.config.local_models import is_local_model

    return is_local_model(model.strip().lower(), provider.strip().lower(), "")


class CostNotes:
    """Each mapping's values are local dates."""

    def __init__(self, stored_fields: object = None) -> None:
        self.estimates = dict(get_table(stored_fields, "estimates"))  # By response id.
        self.unreadable = dict(get_table(stored_fields, "unreadable"))  # By response id.
        self.unreadable_path = get_string(stored_fields, "path")
        # By basis and then by model, the last date of use.
        self.models = {basis: dict(get_table(stored_fields, basis)) for basis in NOTED_BASES}

    def add_response(self, usage: Usage, charge: Charge, path: str) -> None:
        """A later version of a response replaces the earlier one."""
        for days, is_member in (
            (self.estimates, usage.is_estimate),
            (self.unreadable, usage.is_unreadable),
        ):
            if is_member:
                days[usage.id] = charge.day
            elif days:
                days.pop(usage.id, None)
        if usage.is_unreadable:
            self.unreadable_path = path
        for basis in list_noted_bases(usage, charge):
            models, model = self.models[basis], charge.unknown_model or usage.model
            models[model] = max(charge.day, models.get(model, ""))

    def serialize_fields(self) -> JsonObject:
        fields = {
            "estimates": self.estimates,
            "unreadable": self.unreadable,
            "path": self.unreadable and self.unreadable_path,
            **self.models,
        }
        return {name: value for name, value in fields.items() if value}


def list_models(all_notes: Iterable[CostNotes], first_day: str) -> dict[str, list[str]]:
    """Return, by basis, the sorted models that were used on or after the date `first_day`."""
    models: dict[str, set[str]] = {basis: set() for basis in NOTED_BASES}
    for notes in all_notes:
        for basis, last_days in notes.models.items():
            models[basis].update(model for model, day in last_days.items() if day >= first_day)
    return {basis: sorted(names) for basis, names in models.items()}
