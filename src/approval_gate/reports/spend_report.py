"""Cost by model, subagent, session and day."""

from __future__ import annotations

import copy
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass

from approval_gate.budget.cost_notes import NOTED_BASES, list_noted_bases
from approval_gate.budget.project_runs import ProjectRuns
from approval_gate.budget.summary import SpendSummary, serialize_problem
from approval_gate.budget.transcript_errors import describe_unreadable_usage
from approval_gate.budget.usage_cache import deduplicate_usage
from approval_gate.config.prices import PriceCalculator, read_snapshot_date
from approval_gate.harnesses.history import Transcript
from approval_gate.model.money import Money
from approval_gate.model.spend import ESTIMATE_DISCLAIMER, convert_nanodollars
from approval_gate.model.transcript_problem import TranscriptProblem
from approval_gate.model.usage import Charge, Usage
from approval_gate.storage.project import Project

# Stands for the model of the spend that the store has counted and no transcript still records.
NO_TRANSCRIPT_MODEL = "(no transcript)"
_ROUNDING_NANODOLLARS = 1000  # The store's daily shares are floats.


@dataclass(slots=True)
class UsageCounts:
    """The usage of one model. The field names are keys of `report --json`."""

    messages: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0

    def add_usage(self, usage: Usage) -> None:
        self.messages += not usage.is_continuation
        self.input_tokens += usage.input_tokens
        self.output_tokens += usage.output_tokens
        self.cache_read_input_tokens += usage.cache_read_tokens
        self.cache_creation_input_tokens += usage.cache_write_5m_tokens
        self.cache_creation_input_tokens += usage.cache_write_1h_tokens


@dataclass(slots=True)
class EstimateCounts:
    """What is added to the recorded counts. The field names are keys of `report --json`."""

    messages: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int = 0

    def add_usage(self, usage: Usage) -> None:
        input_tokens, output_tokens, cache_read_tokens = usage.estimated_tokens
        self.messages += 1
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens
        self.cache_read_input_tokens += cache_read_tokens


@dataclass(frozen=True)
class SpendReport:
    """Each `cost_by_*` mapping is sorted by key."""

    counts_by_model: Mapping[str, UsageCounts]
    cost_by_model: Mapping[str, Money]
    cost_by_day: Mapping[str, Money]
    cost_by_session: Mapping[str, Money]
    cost_by_subagent: Mapping[str, Money]
    models_by_basis: Mapping[str, list[str]]  # For each of `NOTED_BASES`.
    estimates: EstimateCounts
    estimated_cost: Money  # The part of the total that `estimates` adds.
    problems: list[TranscriptProblem]
    prices_date: str

    @property
    def total_cost(self) -> Money:
        return sum(self.cost_by_model.values(), Money(0))

    def serialize_fields(self) -> dict[str, object]:
        """Return the output of `report --json`."""
        return {
            "usd": float(self.total_cost),
            "models": {
                model: {**asdict(self.counts_by_model[model]), "usd": float(cost)}
                for model, cost in self.cost_by_model.items()
            },
            "days": _serialize_costs(self.cost_by_day),
            "sessions": _serialize_costs(self.cost_by_session),
            "subagents": _serialize_costs(self.cost_by_subagent),
            **{f"{basis}_models": models for basis, models in self.models_by_basis.items()},
            "estimates": {**asdict(self.estimates), "usd": float(self.estimated_cost)},
            "problems": list(map(serialize_problem, self.problems)),
            "prices_date": self.prices_date,
            "note": ESTIMATE_DISCLAIMER,
        }


def build_transcript_report(project: Project, transcripts: Iterable[Transcript]) -> SpendReport:
    """`transcripts` must be oldest first, so that a fork's history is charged to its parent."""
    builder = _ReportBuilder(project)
    builder.add_transcripts(transcripts)
    return builder.build_report()


def build_project_report(project: Project, runs: ProjectRuns, spend: SpendSummary) -> SpendReport:
    """Return the cost of all the project's runs. Its days agree with those of `spend`."""
    builder = _ReportBuilder(project)
    builder.problems += runs.problems
    builder.add_transcripts(runs.list_transcripts())
    for day, shares in spend.shares_by_day.items():
        builder.add_missing_spend(day, spend.spend_by_day[day], shares)
    return builder.build_report()


class _ReportBuilder:
    """Costs are in nanodollars."""

    def __init__(self, project: Project) -> None:
        self.problems: list[TranscriptProblem] = []
        self._prices = PriceCalculator(project.budget)
        self._counts_by_model = defaultdict[str, UsageCounts](UsageCounts)
        self._model_costs = Counter[str]()
        self._subagent_costs = Counter[str]()
        self._session_costs_by_day = defaultdict[str, Counter[str]](Counter)
        self._models_by_basis = defaultdict[str, set[str]](set)
        self._estimates = EstimateCounts()
        self._estimated_cost = 0

    def add_transcripts(self, transcripts: Iterable[Transcript]) -> None:
        unreadable_counts = Counter[Transcript]()
        for usage, transcript in deduplicate_usage(transcripts, self.problems):
            charge = self._prices.price_usage(usage)
            self._counts_by_model[usage.model].add_usage(usage)
            self._model_costs[usage.model] += charge.nanodollars
            self._session_costs_by_day[charge.day][transcript.session_id] += charge.nanodollars
            if transcript.subagent_name:
                self._subagent_costs[transcript.subagent_name] += charge.nanodollars
            for basis in list_noted_bases(usage, charge):
                self._models_by_basis[basis].add(charge.unknown_model or usage.model)
            if usage.is_estimate:
                self._add_estimate(usage, charge)
            if usage.is_unreadable:
                unreadable_counts[transcript] += 1
        self.problems += (
            describe_unreadable_usage(transcript.session_id, transcript.path, response_count)
            for transcript, response_count in unreadable_counts.items()
        )

    def _add_estimate(self, usage: Usage, charge: Charge) -> None:
        recorded_usage = copy.copy(usage)
        recorded_usage.estimated_tokens = (0, 0, 0)
        recorded_cost = self._prices.price_usage(recorded_usage).nanodollars
        self._estimates.add_usage(usage)
        self._estimated_cost += charge.nanodollars - recorded_cost

    def add_missing_spend(self, day: str, total: Money, shares: Mapping[str, Money]) -> None:
        """Add the part of a day's `total` that no transcript records to its sessions."""
        session_costs = self._session_costs_by_day[day]
        missing_cost = total.round_to(9).count_units(9) - session_costs.total()
        # Sessions with no transcript are first, since a fork may be charged for its parent here.
        for session_id in sorted(shares, key=session_costs.__contains__):
            share = shares[session_id].round_to(9).count_units(9)
            if (
                cost := min(share - session_costs[session_id], missing_cost)
            ) > _ROUNDING_NANODOLLARS:
                session_costs[session_id] += cost
                self._model_costs[NO_TRANSCRIPT_MODEL] += cost
                missing_cost -= cost

    def build_report(self) -> SpendReport:
        day_costs, session_costs = {}, Counter[str]()
        for day, costs in self._session_costs_by_day.items():
            if costs:
                day_costs[day] = costs.total()
                session_costs.update(costs)
        return SpendReport(
            counts_by_model=self._counts_by_model,
            cost_by_model=_convert_costs(self._model_costs),
            cost_by_day=_convert_costs(day_costs),
            cost_by_session=_convert_costs(session_costs),
            cost_by_subagent=_convert_costs(self._subagent_costs),
            models_by_basis={basis: sorted(self._models_by_basis[basis]) for basis in NOTED_BASES},
            estimates=self._estimates,
            estimated_cost=convert_nanodollars(self._estimated_cost),
            problems=self.problems,
            prices_date=read_snapshot_date(),
        )


def _convert_costs(nanodollars_by_key: Mapping[str, int]) -> dict[str, Money]:
    return {key: convert_nanodollars(cost) for key, cost in sorted(nanodollars_by_key.items())}


def _serialize_costs(costs: Mapping[str, Money]) -> dict[str, dict[str, float]]:
    return {key: {"usd": float(cost)} for key, cost in costs.items()}
