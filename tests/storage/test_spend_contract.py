"""What every implementation of `SpendStore` must do."""

import pytest
from store_backends import BACKENDS
from workspace import run_in_parallel

from approval_gate._util import clock
from approval_gate.model.money import Money
from approval_gate.model.spend import DeferredUsage
from approval_gate.model.usage import NANODOLLARS_PER_USD as USD
from approval_gate.model.usage import Charge, Usage


@pytest.fixture(params=BACKENDS)
def backend(request, workspace):
    return BACKENDS[request.param](workspace)


@pytest.fixture
def store(backend):
    return backend.open_store()


@pytest.fixture
def today():
    return clock.format_local_date()


def test_recorded_usage_is_visible_to_another_instance(backend, store, today):
    totals = store.record_usage("run", [Charge("a", today, USD), Charge("b", today, 1, "new")])
    assert (totals.session, totals.today, totals.is_saved) == (USD + 1, USD + 1, True)
    other_store, expected = backend.open_store(), Money.parse_decimal("1.000000001")
    assert other_store.get_daily_spend(today) == {"run": expected}
    spend = other_store.get_session_spend("run")
    assert (spend.total, list(spend.unknown_models)) == (expected, ["new"])


def test_empty_store_has_no_spend(store, today):
    assert store.get_session_spend("run") is None
    assert store.get_daily_spend(today) == {}
    assert store.list_deferred_usage() == []


def test_later_charge_replaces_an_earlier_one(store, today):
    totals = [store.record_usage("run", [Charge("a", today, cost)]) for cost in (5, 5, 8, 0)]
    assert [(total.session, total.today) for total in totals] == [(5, 5), (5, 5), (8, 8), (0, 0)]


def test_shared_charge_counts_in_each_session_and_once_in_the_day(store, today):
    store.record_usage("parent", [Charge("a", today, 2 * USD)])
    totals = store.record_usage("fork", [Charge("a", today, 2 * USD), Charge("b", today, USD)])
    assert (totals.session, totals.today) == (3 * USD, 3 * USD)
    assert list(store.get_daily_spend(today).items()) == [("parent", Money(2)), ("fork", Money(1))]


def test_charge_on_an_earlier_day_counts_only_in_the_session(store):
    totals = store.record_usage("run", [Charge("a", "2020-01-01", USD)])
    assert (totals.session, totals.today, totals.day_shares) == (USD, 0, {"2020-01-01": USD})


def test_concurrent_charges_sum_exactly(store, today):
    run_in_parallel(
        16, lambda index: store.record_usage(f"run {index % 4}", [Charge(str(index), today, USD)])
    )
    assert list(store.get_daily_spend(today).values()) == [Money(4)] * 4


def test_scopes_sum_a_session_a_project_and_all_projects(backend, store, today):
    month = today[:7]
    store.record_usage("run", [Charge("a", today, USD), Charge("old", "2020-01-01", 8 * USD)])
    backend.open_other_store().record_usage(
        "fork", [Charge("a", today, USD), Charge("b", today, 2 * USD)]
    )
    scopes = ["session run", f"day {today}", f"month {month}"]
    scopes += [f"total day {today}", f"total month {month}"]
    assert [float(store.get_scope_spend(scope)) for scope in scopes] == [9, 1, 1, 3, 3]
    assert not any(map(store.get_attended_spend, scopes))


def test_total_follows_each_correction_of_a_charge(store, today):
    for cost in (5, 8, 3, 0):
        store.record_usage("run", [Charge("a", today, cost * USD), Charge("b", today, USD)])
        assert store.get_scope_spend(f"total day {today}") == Money(cost + 1)


def test_concurrent_projects_sum_exactly(backend, store, today):
    stores, scope = [store, backend.open_other_store()], f"total day {today}"

    def record_and_read(index):
        charges = [Charge(str(index), today, USD), Charge("shared", today, USD)]
        stores[index % 2].record_usage(f"run {index}", charges)
        stores[index % 2].get_scope_spend(scope)

    run_in_parallel(16, record_and_read)
    assert store.get_scope_spend(scope) == Money(17)


def test_unsaved_charge_is_returned_and_can_be_recorded_later(backend, store, today):
    store.record_usage("run", [Charge("a", today, USD)])
    with backend.make_unavailable():
        totals = store.record_usage("run", [Charge("b", today, USD)])
    assert not totals.is_saved and totals.session >= USD
    assert store.record_usage("run", [Charge("b", today, USD)]).session == 2 * USD


def test_deferred_usage_is_listed_until_it_is_removed(backend, store):
    usage = Usage("a", clock.format_timestamp(), "model", 1, 2, 3, 4, 5, "fast", True, 6)
    usage.provider, usage.endpoint, usage.recorded_usd = "ollama", "http://localhost:11434/v1", 0.5
    entry = DeferredUsage(session_id="run", harness="codex", transcript_path="/a", usages=[usage])
    store.defer_usage(entry)
    (stored,) = backend.open_store().list_deferred_usage()
    assert (stored.session_id, stored.harness, stored.transcript_path) == ("run", "codex", "/a")
    for name in Usage.__slots__:
        assert getattr(stored.usages[0], name) == getattr(usage, name)
    store.remove_deferred_usage(stored)
    assert store.list_deferred_usage() == []
