import re
import time

import pytest
from werkzeug.test import EnvironBuilder, run_wsgi_app
from workspace import CHARGE_COMMAND, format_usage_row, generate_secret, get_ticket_id

from approval_gate.server import authentication, submissions
from approval_gate.server.app import create_app
from approval_gate.storage.local.project_registry import compute_project_key

ORIGIN = "http://localhost"
PAGES = ["/", "/spend", "/history", "/gates", "/ticket/KEY/1", "/gates/KEY/evidence.md"]


class Browser:
    def __init__(self, workspace):
        authentication.set_address(ORIGIN)
        self.client, self.key = (
            create_app([ORIGIN]).test_client(),
            compute_project_key(str(workspace.root)),
        )

    def sign_in(self):
        self.client.post(authentication.create_sign_in_link())
        self.fields = self.read_form("/", "/ticket/KEY/1")

    def read_form(self, page, action, index=0):
        """Return the hidden fields of a form on `page` that posts to `action`."""
        pattern = rf'action="[^"]*{action.replace("KEY", self.key)}".*?</form>'
        form = re.findall(pattern, self.request_page(page).text, re.DOTALL)[index]
        return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form))

    def request_page(self, page, method="GET", **options):
        return self.client.open(
            authentication.URL_PREFIX + page.replace("KEY", self.key), method=method, **options
        )

    def post_form(self, page, headers=None, **form):
        return self.request_page(page, "POST", data={**self.fields, **form}, headers=headers)


@pytest.fixture
def browser(workspace):
    workspace.check_call(CHARGE_COMMAND)
    return Browser(workspace)


@pytest.mark.parametrize("page", PAGES)
def test_page_needs_a_paired_browser_at_the_right_address(browser, page):
    refusals = [browser.request_page(page)]
    browser.sign_in()
    assert browser.request_page(page).status_code == 200
    assert "default-src 'none'" in browser.request_page(page).headers["Content-Security-Policy"]
    refusals += [
        browser.request_page(page, headers={name: value})
        for name, value in (("Host", "evil.example"), ("Origin", "http://localhost:3000"))
    ]
    assert [response.status_code for response in refusals] == [401, 403, 403]
    assert not any("Stripe" in response.text for response in refusals)


def test_forged_used_or_expired_link_signs_nobody_in(workspace, browser, monkeypatch):
    used_link, expired_link = (
        authentication.create_sign_in_link(),
        authentication.create_sign_in_link(),
    )
    assert Browser(workspace).client.post(used_link).status_code == 303
    for send_request in (browser.client.get, browser.client.post):
        assert [send_request(link).status_code for link in (used_link, expired_link + "x")] == [
            401,
            401,
        ]
    future_time = time.time() + authentication.LINK_LIFETIME_SECONDS
    monkeypatch.setattr(time, "time", lambda: future_time)
    assert browser.client.get(expired_link).status_code == 401
    assert (
        browser.client.post(expired_link).status_code
        == browser.request_page("/").status_code
        == 401
    )


@pytest.mark.parametrize("method", ["GET", "HEAD", "OPTIONS"])
def test_link_preview_neither_uses_the_link_nor_signs_in(workspace, browser, method):
    link, preview = authentication.create_sign_in_link(), Browser(workspace)
    for _ in range(2):
        response = preview.client.open(link, method=method)
        assert response.status_code == 200 and "Set-Cookie" not in response.headers
    assert preview.request_page("/").status_code == 401
    assert "Stripe" in browser.client.post(link, follow_redirects=True).text


def test_cross_site_form_cannot_use_a_link(browser):
    link = authentication.create_sign_in_link()
    assert browser.client.post(link, headers={"Origin": "https://evil.example"}).status_code == 403
    assert browser.client.post(link, headers={"Origin": ORIGIN}).status_code == 303


def test_used_link_takes_its_own_browser_to_the_inbox(browser):
    link = authentication.create_sign_in_link()
    browser.client.post(link)
    for send_request in (browser.client.get, browser.client.post):
        assert "Stripe" in send_request(link, follow_redirects=True).text


@pytest.mark.parametrize(
    ("served_origin", "authority", "is_allowed"),
    [
        ("https://gate.example", "gate.example:443", True),
        ("https://gate.example:443", "gate.example", True),
        ("http://gate.example:80", "gate.example", True),
        ("http://gate.example", "gate.example:80", True),
        ("https://Gate.Example", "GATE.example", True),
        ("https://gate.example", "gate.example.:443", True),
        ("https://gate.example.", "gate.example", True),
        ("https://bücher.example", "xn--bcher-kva.example", True),
        ("http://[0:0:0:0:0:0:0:1]:8377", "[::1]:8377", True),
        ("https://[FD00::A]", "[fd00::a]:443", True),
        ("https://gate.example", "gate.example:80", False),
        ("http://gate.example", "gate.example:443", False),
        ("https://gate.example:8443", "gate.example", False),
        ("http://[::1]:8377", "[::2]:8377", False),
        *(
            ("https://gate.example", authority, False)
            for authority in (
                "gate.example.evil.example",
                "evil.gate.example",
                "evil.example@gate.example",
                "gate.example:443@evil.example",
                "gate.example/evil",
                "gate.example, evil.example",
                "gate.example..",
                "gate.example:443:443",
                "gate.example:+443",
                "[gate.example]",
                "",
            )
        ),
    ],
)
def test_host_and_origin_are_compared_in_canonical_form(
    workspace, served_origin, authority, is_allowed
):
    app = create_app([served_origin, "http://localhost"])
    scheme = served_origin.partition(":")[0]
    for header in ({"HTTP_HOST": authority}, {"HTTP_ORIGIN": f"{scheme}://{authority}"}):
        environ = {**EnvironBuilder(f"{authentication.URL_PREFIX}/").get_environ(), **header}
        _, status, _ = run_wsgi_app(app, environ)
        assert status[:3] == ("401" if is_allowed else "403")


@pytest.mark.parametrize("origin", ["null", "http://gate.example", "http://gate.example:443"])
def test_origin_must_have_the_served_scheme(workspace, origin):
    client = create_app(["https://gate.example"]).test_client()
    assert client.get("https://gate.example/", headers={"Origin": origin}).status_code == 403


def test_only_the_inboxs_own_form_decides(workspace, browser):
    browser.sign_in()
    browser.request_page("/ticket/KEY/1?answer=once")
    browser.post_form("/ticket/KEY/1", answer="once", token="forged")
    browser.post_form("/ticket/KEY/1", {"Origin": "https://evil.example"}, answer="once")
    assert workspace.check_call(CHARGE_COMMAND).rule == "PAYMENT_API_WRITE"
    browser.post_form("/ticket/KEY/1", answer="1h", times="3")
    assert workspace.check_call(CHARGE_COMMAND) and workspace.check_call(CHARGE_COMMAND)
    browser.post_form("/ticket/KEY/1", answer="revoke")
    assert workspace.check_call(CHARGE_COMMAND).rule == "PAYMENT_API_WRITE"


def test_sign_out(workspace, browser):
    browser.sign_in()
    workspace.run_cli("sign-out")
    assert browser.post_form("/ticket/KEY/1", answer="once").status_code == 401


def test_no_file_holds_the_credential(workspace, browser):
    browser.sign_in()
    cookie = browser.client.get_cookie("approval_gate", path=authentication.URL_PREFIX)
    assert cookie.http_only and cookie.value not in str(workspace.take_snapshot())


def test_raising_a_ceiling(workspace, browser):
    run = {
        "session_id": "run",
        "transcript_path": str(workspace.write_file("run.jsonl", format_usage_row(11))),
    }
    assert workspace.check_call("ls", **run).rule == "SESSION_BUDGET"
    browser.sign_in()
    assert "$11.00" in browser.request_page("/spend").text
    browser.post_form("/spend/KEY", **browser.read_form("/spend", "/spend/KEY", 1), usd="5")
    assert workspace.check_call("pwd", **run)


def test_monthly_raise_can_be_undone_once(workspace, browser, monkeypatch):
    monkeypatch.setattr(submissions, "MIN_ACTION_INTERVAL_SECONDS", 0)
    workspace.write_budget_config(monthly_cost_ceiling_usd=100)
    browser.sign_in()
    for fields, expected_ceiling in (({"usd": "5"}, 105), ({"undo": "1"}, 100)):
        form = {**browser.read_form("/spend", "/spend/KEY", 1), **fields}
        assert browser.post_form("/spend/KEY", **form).status_code == 303
        assert workspace.run_cli_json("status")["spend"]["monthly_ceiling"] == expected_ceiling
        assert ('name="undo"' in browser.request_page("/spend").text) == ("usd" in fields)
    browser.client.application.extensions["submissions"].__init__()  # As after a restart.
    assert browser.post_form("/spend/KEY", **form).status_code == 409


def test_approved_ceiling_ticket_can_be_undone(workspace, browser, monkeypatch):
    monkeypatch.setattr(submissions, "MIN_ACTION_INTERVAL_SECONDS", 0)
    path = workspace.write_file("run.jsonl", format_usage_row(11))
    run = {"session_id": "run", "transcript_path": str(path)}
    action = f"/ticket/KEY/{workspace.check_call('ls', **run).ticket}"
    browser.sign_in()
    for answer, expected_rule in (("once", None), ("revoke", "SESSION_BUDGET")):
        browser.post_form(action, **browser.read_form(action, action), answer=answer)
        assert workspace.check_call(f"echo {answer}", **run).rule == expected_rule


def advance_clock(monkeypatch, seconds):
    future_time = time.time() + seconds
    monkeypatch.setattr(time, "time", lambda: future_time)


def test_timed_approval_of_a_payment_needs_a_use_count(workspace, browser):
    browser.sign_in()
    assert browser.post_form("/ticket/KEY/1", answer="1h", times="").status_code == 409
    browser.post_form("/ticket/KEY/1", answer="1h", times="2")
    assert [get_ticket_id(workspace.check_call(CHARGE_COMMAND)) for _ in range(3)] == [
        None,
        None,
        2,
    ]


def test_replayed_approval_acts_once(workspace, browser):
    browser.sign_in()
    responses = [browser.post_form("/ticket/KEY/1", answer="once", times="3") for _ in range(2)]
    assert [response.status_code for response in responses] == [303, 303]
    assert browser.post_form("/ticket/KEY/1", answer="deny").status_code == 409
    assert [get_ticket_id(workspace.check_call(CHARGE_COMMAND)) for _ in range(2)] == [None, 2]


@pytest.mark.parametrize("answer", ["once", "deny"])
def test_second_tap_does_not_answer_the_next_ticket(workspace, browser, monkeypatch, answer):
    workspace.check_call(CHARGE_COMMAND + "0")
    browser.sign_in()
    advance_clock(monkeypatch, 0)
    browser.post_form("/ticket/KEY/1", answer=answer)
    next_form = browser.read_form("/", "/ticket/KEY/2")
    assert browser.post_form("/ticket/KEY/2", **next_form, answer=answer).status_code == 409
    assert [ticket["id"] for ticket in workspace.run_cli_json("pending")] == [2]
    advance_clock(monkeypatch, 2)
    assert browser.post_form("/ticket/KEY/2", **next_form, answer=answer).status_code == 303
    assert workspace.run_cli_json("pending") == []


def test_form_answers_only_the_ticket_that_it_showed(workspace, browser):
    workspace.check_call(CHARGE_COMMAND + "0")
    browser.sign_in()
    assert browser.post_form("/ticket/KEY/2", answer="once").status_code == 409
    del browser.fields["previous_action_at"]
    assert browser.post_form("/ticket/KEY/1", answer="once").status_code == 409
    assert len(workspace.run_cli_json("pending")) == 2


def test_raise_applies_once_to_the_ceiling_that_was_shown(workspace, browser, monkeypatch):
    browser.sign_in()
    form = {**browser.read_form("/spend", "/spend/KEY"), "usd": "5"}
    assert [browser.post_form("/spend/KEY", **form).status_code for _ in range(2)] == [303, 303]
    browser.client.application.extensions["submissions"].__init__()  # As after a restart.
    assert browser.post_form("/spend/KEY", **form).status_code == 409
    assert workspace.run_cli_json("status")["spend"]["daily_ceiling"] == 45
    advance_clock(monkeypatch, 86400)
    assert browser.post_form("/spend/KEY", **form).status_code == 409


def test_always_is_listed_and_can_be_revoked(workspace, browser):
    workspace.run_cli(
        "decide", workspace.check_call("npm install left-pad").ticket, "approve", "--always"
    )
    browser.sign_in()
    form = browser.read_form("/", "/ticket/KEY/2")
    location = browser.post_form("/ticket/KEY/2", **form, answer="revoke").location
    assert "Ticket #2 is revoked" in browser.client.get(location).text
    assert workspace.check_call("npm install left-pad").ticket == 3


def test_stored_secret_is_redacted_on_every_page(workspace, browser):
    path = workspace.root / "approvals/queue.jsonl"
    path.write_text(path.read_text().replace("/v1/charges", f"/v1/charges {generate_secret()}"))
    browser.sign_in()
    for page in ("/", "/ticket/KEY/1", "/history"):
        assert (
            "[REDACTED]" in browser.request_page(page).text
            and generate_secret() not in browser.request_page(page).text
        )
