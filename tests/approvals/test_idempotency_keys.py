"""A retry with a new idempotency key is the same call."""

import dataclasses
import json
import uuid

import pytest
from workspace import CHARGE_COMMAND, get_ticket_id

from approval_gate import Blocked, Gate
from approval_gate.cli import main

KEYS = ["7c1f2a9e-53b4-4d0a-9e61-2f8a6b3c4d5e", "retry_2", "1"]
HEADER_CHARGE = f'{CHARGE_COMMAND} -H "Idempotency-Key: <key>"'
SQUARE = "curl https://connect.squareup.com/v2/payments"
SQUARE_BODY = '{"idempotency_key": "<key>", "amount_money": {"amount": 5000, "currency": "USD"}}'
GOOGLE = "https://compute.googleapis.com/compute/v1/projects/p/zones/z/instances"
PYTHON_CHARGE = "import stripe; stripe.Charge.create(amount=5000, currency='usd', {})"
INLINE_CHARGE = PYTHON_CHARGE.format("idempotency_key='<key>'")
VARIABLE_CHARGE = (
    "import stripe\nkey = '<key>'\nprint(key)\n"
    "stripe.Charge.create(\n    amount=5000,\n    idempotency_key=key\n)\n"
)


def decide_ticket(workspace, decision):
    assert main(["decide", "1", decision, "--target", str(workspace.root)]) == 0


def check_template(workspace, template, key, amount="5000"):
    """`template` is a command, or a tool's name, its arguments and files."""
    parts = ("Bash", template, {}) if isinstance(template, str) else template
    text = json.dumps(parts).replace("5000", amount).replace("<key>", key)
    tool, arguments, files = json.loads(text)
    for name, content in files.items():
        workspace.write_file(name, content)
    return workspace.check_call(arguments, tool)


@pytest.mark.parametrize(
    "template",
    [
        HEADER_CHARGE,
        f"{CHARGE_COMMAND} --header=idempotency-key:<key>",
        f"{CHARGE_COMMAND} -H 'X-Request-Id: order 7 <key>' -H 'Idempotency-Key: a-<key>'",
        "curl https://api-m.paypal.com/v1/payments/payouts -H 'PayPal-Request-Id: <key>' -d n=5000",
        "http POST https://api.stripe.com/v1/charges Idempotency-Key:<key> amount=5000",
        f"{SQUARE} --json '{SQUARE_BODY}'",
        f"{SQUARE} --json {json.dumps(SQUARE_BODY)}",
        f"{SQUARE} -d @- <<EOF\n{SQUARE_BODY}\nEOF",
        f"curl '{GOOGLE}?requestId=<key>&x=1' -d name=vm5000",
        "gcloud compute instances create vm5000 --request-id=<key>",
        "aws ec2 run-instances --image-id ami-5000 --client-token <key>",
        """aws ec2 run-instances --cli-input-json '{"ClientToken":"<key>","ImageId":"a5000"}'""",
        "stripe charges create --live --amount 5000 --idempotency-key \\\n '<key>'",
        "stripe post /v1/charges --live -d amount=5000 --idempotency <key>",
        f'KEY=<key>; echo "using $KEY"; {CHARGE_COMMAND} -H "Idempotency-Key: $KEY"',
        f'export IK="<key>" && {CHARGE_COMMAND} -H "Idempotency-Key: ${{IK}}" -d a=$(whoami)',
        f'N=<key>\nK="pay-$N"\n{CHARGE_COMMAND} -H "Idempotency-Key: $K" -d customer=$WHO',
        f"for n in a b; do {HEADER_CHARGE}; done",
        f"bash -c '{HEADER_CHARGE}'",
        f'python -c "{INLINE_CHARGE}"',
        f"python - <<'EOF'\n{VARIABLE_CHARGE}EOF",
        f"cat > pay.py <<'EOF'\n{VARIABLE_CHARGE}EOF\npython pay.py",
        "node -e \"require('stripe')().charges.create({amount: 5000}, {idempotencyKey: '<key>'})\"",
        ("Bash", "python pay.py", {"pay.py": VARIABLE_CHARGE}),
        ("Bash", "sh pay.sh", {"pay.sh": HEADER_CHARGE}),
        ("Bash", f"{SQUARE} -d @body.json", {"body.json": SQUARE_BODY}),
        (
            "Bash",
            "KEY=<key> python pay.py",
            {"pay.py": "import os\n" + PYTHON_CHARGE.format("idempotency_key=os.environ['KEY']")},
        ),
        (
            "PowerShell",
            "Invoke-RestMethod https://api.stripe.com/v1/charges -Method Post -Body 'amount=5000'"
            " -Headers @{'Idempotency-Key' = '<key>'}",
            {},
        ),
        ("mcp__stripe__create_refund", {"amount": 5000, "idempotency_key": "<key>"}, {}),
        ("create_refund", {"amount": 5000, "options": {"idempotencyKey": "<key>"}}, {}),
        ("mcp__paypal__create_refund", {"amount": 5000, "request_id": "<key>"}, {}),
        ("mcp__alpaca__place_stock_order", {"quantity": 5000, "client_order_id": "<key>"}, {}),
        (
            "mcp__aws__call_aws",
            {"cli_command": "aws ec2 run-instances --image-id ami-5000 --client-token <key>"},
            {},
        ),
    ],
)
def test_retries_join_one_ticket_and_another_amount_does_not(workspace, template):
    assert [check_template(workspace, template, key).ticket for key in KEYS] == [1, 1, 1]
    assert check_template(workspace, template, KEYS[0], amount="6000").ticket == 2


def test_literal_generated_and_variable_keys_are_interchangeable(workspace):
    keys = ["a", "$(uuidgen)", "pay-$(date +%s)-$RANDOM", "`uuidgen`", "$(uuidgen | tr A-Z a-z)"]
    commands = [HEADER_CHARGE.replace("<key>", key) for key in keys]
    commands.append("K=$(openssl rand -hex 16); " + HEADER_CHARGE.replace("<key>", "$K"))
    assert {workspace.check_call(command).ticket for command in commands} == {1}
    bodies = [SQUARE_BODY.replace("<key>", key) for key in ("a", """'"$(uuidgen)"'""")]
    assert {workspace.check_call(f"{SQUARE} -d '{body}'").ticket for body in bodies} == {2}


@pytest.mark.parametrize(
    "template",
    [
        f"{CHARGE_COMMAND} -d customer=<key> -H 'Idempotency-Key: <key>'",
        f"{CHARGE_COMMAND} -d 'idempotency_key=a&customer=<key>'",
        f"{CHARGE_COMMAND} -H 'Idempotency-Key: ' -d <key>",
        f"{CHARGE_COMMAND} -d customer=<key> -d idempotency_key=customer",
        f"{CHARGE_COMMAND} -d client_token=<key>",
        f"{CHARGE_COMMAND} -d original_idempotency_key=<key>",
        f'K=<key>; {CHARGE_COMMAND} -H "Idempotency-Key: $K" -d customer=$K',
        f"IDEMPOTENCY_KEY=<key>; {CHARGE_COMMAND} -d customer=$IDEMPOTENCY_KEY",
        f'K=<key>; {CHARGE_COMMAND} -H "Idempotency-Key: $K" -d customer=$(echo $K)',
        f'{CHARGE_COMMAND} -H "Idempotency-Key: $(./prepare <key>)"',
        f'{CHARGE_COMMAND} -H "Idempotency-Key: `prepare <key>`"',
        'K="a --image-id <key>"; aws ec2 run-instances --client-token $K',
        "export AWS_PROFILE=<key>; aws ec2 run-instances --client-token $AWS_PROFILE",
        f"""{SQUARE}/cancel -d '{{"idempotency_key": "<key>"}}'""",
        "python -c \"to='<key>'; " + PYTHON_CHARGE.format("customer=to, idempotency_key=to") + '"',
        ("mcp__bank__create_refund", {"amount": 5000, "request_id": "<key>"}, {}),
        ("mcp__alpaca__replace_order", {"quantity": 5000, "client_order_id": "<key>"}, {}),
    ],
)
def test_value_that_is_more_than_a_key_separates_calls(workspace, template):
    assert [check_template(workspace, template, key).ticket for key in KEYS] == [1, 2, 3]


@pytest.mark.parametrize(
    "template", [HEADER_CHARGE, ("Bash", "python pay.py", {"pay.py": INLINE_CHARGE})]
)
def test_grant_admits_exactly_one_retry(workspace, template):
    assert [check_template(workspace, template, key).ticket for key in "ab"] == [1, 1]
    decide_ticket(workspace, "approve")
    tickets = [get_ticket_id(check_template(workspace, template, key)) for key in "cda"]
    assert tickets == [None, 2, 2]


def test_denial_covers_every_retry(workspace):
    check_template(workspace, HEADER_CHARGE, "a")
    decide_ticket(workspace, "deny")
    assert "denied this in ticket #1" in check_template(workspace, HEADER_CHARGE, "b").reason


@pytest.mark.parametrize(("decision", "ticket"), [(None, 1), ("deny", 1), ("approve", None)])
def test_record_that_includes_the_key_matches_its_call(workspace, monkeypatch, decision, ticket):
    with monkeypatch.context() as patch:
        patch.setattr("approval_gate.approvals.fingerprints.version_2.mask_call", lambda *_: None)
        assert check_template(workspace, HEADER_CHARGE, "a").ticket == 1
    if decision:
        decide_ticket(workspace, decision)
    assert get_ticket_id(check_template(workspace, HEADER_CHARGE, "a")) == ticket


@dataclasses.dataclass
class Payment:
    payee: str
    idempotency_key: uuid.UUID


def test_declared_function_ignores_keys_at_any_depth(workspace):
    @Gate(workspace.root).act()
    def pay(payment, request_id, idempotency_key=None, **options): ...

    def call_with_new_keys(payee, request_id):
        key = uuid.uuid4()
        with pytest.raises(Blocked) as block:
            pay(Payment(payee, key), request_id, str(key), headers={"X-Request-Id": key.hex})
        return block.value.verdict.ticket

    calls = [("ann", "r1"), ("ann", "r1"), ("bob", "r1"), ("ann", "r2")]
    assert [call_with_new_keys(*call) for call in calls] == [1, 1, 2, 3]
