"""What every implementation of `Store` must do. To test another, add it to `store_backends`."""

import time
from dataclasses import replace

import pytest
from store_backends import BACKENDS
from workspace import run_in_parallel

from approval_gate._util import clock
from approval_gate.model.authorization import (
    AllowanceCharge,
    AuthorizationRequest,
    CallDelivery,
    DenialScope,
)
from approval_gate.model.block import Block
from approval_gate.model.decision import DecisionRequest, LimitIncrease
from approval_gate.model.money import Money
from approval_gate.model.prompt import Prompt
from approval_gate.model.ticket import BlockedCall, ReachedCeiling, Ticket
from approval_gate.storage.dry_run import DryRunStore
from approval_gate.storage.errors import ConflictError, StoreUnavailableError, TicketNotFoundError

RULE = "PAYMENT_API_WRITE"
SCOPE = "session run"
usd = Money.parse_decimal


@pytest.fixture(params=BACKENDS)
def backend(request, workspace):
    return BACKENDS[request.param](workspace)


@pytest.fixture
def store(backend):
    return backend.open_store()


def build_ticket(fingerprint):
    call = BlockedCall(
        tool_name="Bash",
        text="pay",
        act_descriptions=["charge €50.00"],
        amount=Money(5000, 2, "EUR"),
        currency="EUR",
        moves_money=True,
        file_digests={"/app/pay.py": "00ff"},
        file_count=1,
        scripts={"pay.py": "pay()\n"},
        unpinned_inputs=["$PAYEE"],
        allowlist_entries={"approved_packages_file": ["npm:left-pad"]},
        denial_scope=DenialScope(act_keys=["a"], refs=[("b", 1, "refs/*")], payment_keys=["c"]),
    )
    return Ticket(
        approval_tier="SPEND",
        ask="Charge €50.00",
        rule=RULE,
        fingerprint=fingerprint,
        call=call,
        session_id="run",
    )


def authorize_call(store, fingerprint="v2-a", call_id=None, route="project", **options):
    """Return the outcome and the ticket id."""
    delivery = call_id and CallDelivery(
        session_id="run", call_id=call_id, route=route, is_first=route == "project"
    )
    options.setdefault("ticket", build_ticket(fingerprint))
    request = AuthorizationRequest(fingerprints=[fingerprint], delivery=delivery, **options)
    result = store.authorize_call(request)
    return result.outcome, result.ticket_id


def build_decision(store, ticket_id=1, **changes):
    request = DecisionRequest(
        ticket_id=ticket_id,
        ticket_revision=store.get_ticket_details(ticket_id).ticket.revision,
        is_approval=True,
        decided_at=time.time(),
        expires_at=time.time() + 600,
        notice="Decided",
        max_uses=1,
    )
    return replace(request, **changes)


def file_and_decide(store, fingerprint="v2-a", **changes):
    _, ticket_id = authorize_call(store, fingerprint)
    store.record_decision(build_decision(store, ticket_id, **changes))


def build_charge(amount, rule=RULE):
    return AllowanceCharge(rule=rule, description="pay", amount=usd(amount), daily_limit=usd("0.3"))


def build_block(rule, is_probe=False):
    return Block(timestamp=clock.format_timestamp(), rule=rule, tool_name="Bash", is_probe=is_probe)


def build_prompt():
    return Prompt(
        session_id="run",
        call_id="call-1",
        rule=RULE,
        tool_name="Bash",
        act_description="pay",
        call_text="pay",
        targets=[],
        asked_at=time.time(),
        transcript_path="",
        transcript_cursors={},
    )


def list_activity_names(store):
    return [event.name for event in store.list_activity()]


class TestTickets:
    def test_ticket_is_returned_as_it_was_filed(self, backend, store):
        assert authorize_call(store) == ("ticket_filed", 1)
        [ticket] = backend.open_store().list_open_tickets()
        expected_call = build_ticket("v2-a").call
        assert (ticket.id, ticket.ask, ticket.fingerprint) == (1, "Charge €50.00", "v2-a")
        for name in set(BlockedCall.__slots__) - {"denial_scope"}:
            assert getattr(ticket.call, name) == getattr(expected_call, name), name

    def test_retry_joins_the_open_ticket_and_counts_once_per_call(self, store):
        authorize_call(store)
        for route in ("project", "user"):
            assert authorize_call(store, call_id="1", route=route) == ("ticket_joined", 1)
        assert [ticket.retry_count for ticket in store.list_open_tickets()] == [1]

    def test_request_without_a_ticket_files_none(self, store):
        assert authorize_call(store, ticket=None) == ("approval_required", None)
        assert store.list_tickets() == []

    def test_concurrent_calls_file_one_ticket_per_fingerprint(self, store):
        results = run_in_parallel(12, lambda index: authorize_call(store, f"v2-{index % 4}"))
        filed_ids = [ticket_id for outcome, ticket_id in results if outcome == "ticket_filed"]
        assert sorted(filed_ids) == [1, 2, 3, 4]

    def test_reason_is_accepted_only_while_the_ticket_is_open(self, store):
        authorize_call(store)
        store.add_reason(1, "Hosting")
        assert store.list_open_tickets()[0].why == "Hosting"
        store.record_decision(build_decision(store))
        with pytest.raises(ConflictError):
            store.add_reason(1, "Again")
        assert store.get_ticket_details(1).ticket.why == "Hosting"

    def test_free_form_ticket_is_unannounced_until_marked(self, store):
        ticket_ids = [store.file_ticket(Ticket(approval_tier="OTHER", ask=ask)) for ask in "ab"]
        store.mark_announced(ticket_ids[:1])
        assert [ticket.ask for ticket in store.list_unannounced_tickets()] == ["b"]

    def test_unknown_id_is_an_error(self, store):
        with pytest.raises(TicketNotFoundError):
            store.get_ticket_details(7)
        with pytest.raises(TicketNotFoundError):
            store.revoke_decision(7)


class TestDecisions:
    def test_grant_authorizes_exactly_its_uses_under_concurrency(self, store):
        file_and_decide(store, max_uses=3)
        outcomes = run_in_parallel(8, lambda index: authorize_call(store, call_id=str(index))[0])
        assert outcomes.count("authorized") == 3
        assert store.list_grants() == []

    def test_deliveries_of_one_call_id_share_a_use(self, store):
        file_and_decide(store)
        assert authorize_call(store, call_id="1") == ("authorized", 1)
        assert authorize_call(store, call_id="2", route="user") == ("ticket_filed", 2)
        assert authorize_call(store, call_id="1", route="user") == ("already_authorized", None)
        assert list_activity_names(store) == ["use"]

    def test_grant_is_kept_unless_the_request_consumes_it(self, store):
        file_and_decide(store)
        assert authorize_call(store, should_consume=False) == ("authorizable", 1)
        assert [grant.remaining_uses for grant in store.list_grants()] == [1]

    def test_expired_grant_authorizes_nothing(self, store):
        file_and_decide(store, expires_at=time.time() - 1)
        assert authorize_call(store) == ("ticket_filed", 2)

    def test_denial_overrides_an_allowance_until_revoked(self, store):
        file_and_decide(store, is_approval=False, max_uses=None, note="No")
        [denial] = store.list_denials()
        assert (denial.note, denial.scope.refs) == ("No", [("b", 1, "refs/*")])
        assert authorize_call(store, allowance=build_charge("0.1")) == ("denied", 1)
        store.revoke_decision(1)
        assert authorize_call(store, allowance=build_charge("0.1")) == ("authorized", None)
        with pytest.raises(ConflictError):
            store.revoke_decision(1)

    def test_denial_of_one_fingerprint_overrides_a_grant_of_another(self, store):
        file_and_decide(store, "v2-a")
        file_and_decide(store, "v2-b", is_approval=False)
        assert store.find_active_decision(["v2-a", "v2-b"]).ticket_id == 2

    def test_ticket_is_decided_once_and_only_at_its_revision(self, store):
        authorize_call(store)
        with pytest.raises(ConflictError):
            store.record_decision(build_decision(store, ticket_revision="other"))
        store.record_decision(build_decision(store))
        with pytest.raises(ConflictError):
            store.record_decision(build_decision(store, is_approval=False))
        details = store.get_ticket_details(1)
        assert (details.status, details.decision.is_signed) == ("approved", True)
        assert len(store.list_decisions()) == 1

    def test_always_adds_allowlist_entries_in_place_of_a_grant(self, store):
        file_and_decide(store, is_always=True)
        assert [grant.entry for grant in store.list_allowlist_grants()] == ["npm:left-pad"]
        assert authorize_call(store) == ("ticket_filed", 2)
        assert [revocation.is_removed for revocation in store.revoke_decision(1)] == [True]
        assert store.list_allowlist_grants() == []

    def test_notice_goes_to_its_session_and_to_one_new_run(self, store):
        file_and_decide(store)
        assert store.consume_notices("other", is_new_run=False) == []
        assert [store.consume_notices(name, is_new_run=True) for name in "ab"] == [["Decided"], []]
        assert [store.consume_notices("run", False) for _ in range(2)] == [["Decided"], []]


class TestLimits:
    def test_allowance_total_is_exact_and_separate_for_each_rule(self, store):
        outcomes = [authorize_call(store, allowance=build_charge("0.1"))[0] for _ in range(4)]
        assert outcomes == ["authorized"] * 3 + ["ticket_filed"]
        assert authorize_call(store, allowance=build_charge("0.3", "OTHER"))[0] == "authorized"

    def test_grant_is_used_before_the_allowance(self, store):
        file_and_decide(store)
        results = [authorize_call(store, allowance=build_charge("0.3")) for _ in range(2)]
        assert results == [("authorized", 1), ("authorized", None)]

    def test_increases_add_up_and_close_the_ticket_of_the_ceiling(self, store):
        ceiling = ReachedCeiling(scope=SCOPE, limit=usd(10), spent=usd(11), increment=usd(10))
        ticket = Ticket(approval_tier="SPEND", ask="More", fingerprint="key", ceiling=ceiling)
        authorize_call(store, "key", ticket=ticket)
        approval = build_decision(store)
        store.increase_limit([LimitIncrease(scope=SCOPE, amount=usd(2), approvals=[approval])])
        store.increase_limit([LimitIncrease(scope=SCOPE, amount=usd(3), expected_total=usd(2))])
        assert store.get_limit_increase(SCOPE) == usd(5)
        assert store.list_open_tickets() == store.list_grants() == []

    def test_one_stale_increase_cancels_the_others(self, store):
        stale_increase = LimitIncrease(scope="session other", amount=usd(1), expected_total=usd(9))
        with pytest.raises(ConflictError):
            store.increase_limit([LimitIncrease(scope=SCOPE, amount=usd(1)), stale_increase])
        assert store.get_limit_increase(SCOPE) == usd(0)
        assert store.list_activity() == []

    def test_undo_reverses_the_raises_latest_first(self, store):
        store.increase_limit([LimitIncrease(scope=SCOPE, amount=usd("1.005"))])
        store.increase_limit(
            [LimitIncrease(scope=name, amount=usd(2)) for name in (SCOPE, "day 1")]
        )
        assert store.undo_increase(None) == {SCOPE: usd(2), "day 1": usd(2)}
        assert store.undo_increase(SCOPE) == {SCOPE: usd("1.005")}
        assert store.get_limit_increase(SCOPE) == store.get_limit_increase("day 1") == usd(0)
        with pytest.raises(ConflictError):
            store.undo_increase(None)

    def test_revocation_reverses_only_the_raise_of_its_ticket(self, store):
        ceiling = ReachedCeiling(scope=SCOPE, limit=usd(10), spent=usd(11), increment=usd(10))
        ticket = Ticket(approval_tier="SPEND", ask="More", fingerprint="key", ceiling=ceiling)
        authorize_call(store, "key", ticket=ticket)
        approvals = [build_decision(store)]
        store.increase_limit([LimitIncrease(scope=SCOPE, amount=usd(2), approvals=approvals)])
        store.increase_limit([LimitIncrease(scope=SCOPE, amount=usd(3))])
        store.revoke_decision(1)
        assert store.get_limit_increase(SCOPE) == usd(3)
        assert store.get_ticket_details(1).is_revoked
        with pytest.raises(ConflictError):
            store.revoke_decision(1)

    def test_only_a_total_increase_holds_for_other_projects(self, backend):
        stores, total_scope = [backend.open_store(), backend.open_other_store()], "total day 1"
        stores[0].increase_limit([LimitIncrease(scope="day 1", amount=usd(1))])
        increases = [LimitIncrease(scope=total_scope, amount=usd(1))]
        run_in_parallel(6, lambda index: stores[index % 2].increase_limit(increases))
        assert [store.get_limit_increase(total_scope) for store in stores] == [usd(6)] * 2
        assert stores[1].get_limit_increase("day 1") == usd(0)


class TestHistory:
    def test_search_is_newest_first_and_omits_probes(self, store):
        file_and_decide(store, note="Fine")
        store.append_event(build_block("PUBLISH"))
        store.append_event(build_block(RULE, is_probe=True))
        type_names = [type(record).__name__ for record in store.search_history(9)]
        assert type_names == ["Block", "Decision", "Ticket"]
        assert len(store.search_history(2)) == 2
        assert [record.note for record in store.search_history(9, text="FINE")] == ["Fine"]
        assert [record.id for record in store.search_history(9, "ticket")] == [1]
        assert [block.rule for block in store.list_blocks()] == ["PUBLISH"]
        assert not any(log.chain_error or log.read_error for log in store.check_integrity())

    def test_open_prompt_is_recorded_once_with_its_increases(self, store):
        prompt = build_prompt()
        prompt.increases = [LimitIncrease(scope=SCOPE, amount=usd(2), expected_total=usd(1))]
        store.record_prompt(prompt)
        store.record_prompt(build_prompt())
        assert [stored.increases for stored in store.list_open_prompts()] == [prompt.increases]
        assert len(store.list_activity()) == 1

    def test_prompt_is_closed_once(self, store):
        store.record_prompt(build_prompt())
        [prompt] = store.list_open_prompts()
        prompt.outcome = "approved"
        assert [len(store.update_prompts([prompt])) for _ in range(2)] == [1, 0]
        assert store.list_open_prompts() == []
        assert list_activity_names(store) == ["prompt", "prompt_approved"]


def test_unavailable_store_never_reads_as_empty(backend, store):
    file_and_decide(store, is_approval=False)
    store.append_event(build_block(RULE))
    store.record_prompt(build_prompt())
    operations = [
        store.list_denials,
        store.list_grants,
        store.list_open_tickets,
        store.list_open_prompts,
        store.list_decisions,
        store.list_blocks,
        lambda: authorize_call(store),
        lambda: store.consume_notices("run", is_new_run=False),
        lambda: store.find_active_decision(["v2-a"]),
        lambda: store.get_ticket_details(1),
        lambda: store.search_history(9),
    ]
    with backend.make_unavailable():
        for operation in operations:
            with pytest.raises(StoreUnavailableError):
                operation()
    assert authorize_call(store) == ("denied", 1)


def test_dry_run_view_consumes_and_files_nothing(store):
    file_and_decide(store)
    view = DryRunStore(store)
    assert authorize_call(view, call_id="1") == ("authorizable", 1)
    assert authorize_call(view, "v2-b", allowance=build_charge("0.3")) == ("authorizable", None)
    assert authorize_call(view, "v2-b") == ("dry_run", None)
    assert view.consume_notices("run", is_new_run=False) == []
    assert store.list_open_tickets() == store.list_activity() == []
    assert store.consume_notices("run", is_new_run=False) == ["Decided"]
