import asyncio
import dataclasses
import threading
from collections import deque
from datetime import date
from decimal import Decimal

import pytest
from workspace import run_in_parallel

from approval_gate import Blocked, Gate


@pytest.fixture
def payment_tool(workspace):
    @Gate(workspace.root).act(amount="amount", currency="currency", vendor="Acme Pay")
    def send_payment(to, amount, currency="usd"):
        return f"paid {to}"

    return send_payment


def is_allowed(function, *args):
    try:
        return bool(function(*args))
    except Blocked as error:
        assert error.verdict.rule == "PAYMENT_API_WRITE", error.verdict.reason
        return False


def test_declared_act_gets_a_ticket_and_one_use_across_threads(workspace, payment_tool):
    with pytest.raises(Blocked, match=r"spend €12\.50 by calling send_payment \(Acme Pay\)"):
        payment_tool("shop", 12.5, "eur")
    workspace.run_cli("decide", 1, "approve")
    assert not is_allowed(payment_tool, "other", 12.5, "eur")
    assert sum(run_in_parallel(32, lambda _: is_allowed(payment_tool, "shop", 12.5, "eur"))) == 1


def test_allowance_needs_a_real_amount(workspace, payment_tool):
    workspace.write_config(allowances={"PAYMENT_API_WRITE": {"per_act": 5, "per_day": 20}})
    amounts = (5, 5.01, -1, float("nan"), "lots")
    assert [is_allowed(payment_tool, "shop", amount) for amount in amounts] == [True] + [False] * 4


def test_async_function_is_blocked_until_approved(workspace):
    @Gate(workspace.root).act("FUND_MOVEMENT")
    async def sweep_funds():
        return "swept"

    with pytest.raises(Blocked, match="FUND_MOVEMENT"):
        asyncio.run(sweep_funds())
    workspace.run_cli("decide", 1, "approve")
    assert asyncio.run(sweep_funds()) == "swept"


def test_grant_covers_the_state_of_an_object(workspace, payment_tool):
    class Payee:
        def __init__(self, name):
            self.name = name

    payee = Payee("printer")
    assert not is_allowed(payment_tool, payee, 9)
    assert "printer" in workspace.run_cli("show", 1)
    workspace.run_cli("decide", 1, "approve")
    payee.name = "other"
    assert not is_allowed(payment_tool, payee, 9)
    assert is_allowed(payment_tool, Payee("printer"), 9)


class Account:
    """Every instance prints the same."""

    __slots__ = ("__iban", "lock")

    def __init__(self, iban):
        self.__iban, self.lock = iban, threading.Lock()

    def __repr__(self):
        return "Account"


@dataclasses.dataclass
class Supplier:
    iban: str = dataclasses.field(repr=False)


class MaskedText(str):
    def __repr__(self):
        return "masked"

    __str__ = __repr__


def build_nested_value(value, depth):
    for _ in range(depth):
        value = {"next": [value]}
    return value


def build_cycle(value):
    node = {"payee": value}
    node["left"] = node["right"] = node
    return node


def build_shared_graph(value):
    for _ in range(40):
        value = [value, value]
    return value


@pytest.mark.parametrize(
    "build_payee",
    [
        Account,
        Supplier,
        MaskedText,
        build_cycle,
        build_shared_graph,
        lambda name: build_nested_value(name, 8),
        lambda name: build_nested_value(name, 5000),
        lambda name: {Account(name): 1},
        lambda name: deque([{Decimal(len(name)), date(2027, 1, 1)}]),
        lambda name: lambda: name,
        lambda name: (letter for letter in name),
        lambda name: ValueError(Supplier(name)),
    ],
)
def test_grant_compares_arguments_structurally(workspace, build_payee):
    @Gate(workspace.root).act()
    def send_payment(payee):
        return True

    assert not is_allowed(send_payment, build_payee("printer"))
    workspace.run_cli("decide", 1, "approve")
    with pytest.raises(Blocked, match=r"PAYMENT_API_WRITE[^#]*#2"):
        send_payment(build_payee("stranger"))
    assert is_allowed(send_payment, build_payee("printer"))


def test_order_and_sharing_do_not_matter(workspace, payment_tool):
    shared = ["printer"]
    assert not is_allowed(payment_tool, {"a": shared, "b": shared}, 9)
    workspace.run_cli("decide", 1, "approve")
    assert is_allowed(payment_tool, {"b": ["printer"], "a": ["printer"]}, 9)


def test_grant_pins_a_file_argument(workspace, payment_tool):
    path = workspace.write_file("payees.csv", "printer")
    assert not is_allowed(payment_tool, path, 9)
    workspace.run_cli("decide", 1, "approve")
    workspace.write_file("payees.csv", "stranger")
    assert not is_allowed(payment_tool, path, 9)
    assert [ticket["id"] for ticket in workspace.run_cli_json("pending")] == [2]


@pytest.mark.parametrize("has_progress", [False, True])
def test_results_of_a_declared_function_decide_whether_it_loops(workspace, has_progress):
    workspace.write_config(disabled_rules=["PUBLISH"])
    names = iter("abcdefghijklmnopqrst")

    @Gate(workspace.root).act("PUBLISH")
    def publish_site():
        return f"published {next(names) * 5}" if has_progress else "3 broken links"

    rule = None
    try:
        for _ in range(20):
            publish_site()
    except Blocked as block:
        rule = block.verdict.rule
    assert rule == (None if has_progress else "LOOP_CONSECUTIVE")
