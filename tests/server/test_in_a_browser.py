import shutil
import subprocess
import sys
import time

import pytest
from workspace import CHARGE_COMMAND, Workspace, get_hook_rule, get_ticket_id

pytestmark = pytest.mark.browser


@pytest.fixture
def javascript_enabled():
    return True


@pytest.fixture(params=[390, 1280], ids=["phone", "desktop"])
def page(request, installed_workspace, javascript_enabled):
    from playwright.sync_api import sync_playwright

    argv = [sys.executable, "-m", "approval_gate", "serve", "--port", "0"]
    server = subprocess.Popen(
        argv,
        cwd=installed_workspace.root,
        env=installed_workspace.env,
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            opened_page = browser.new_page(
                viewport={"width": request.param, "height": 844},
                java_script_enabled=javascript_enabled,
            )
            link = server.stdout.readline().strip()
            browser.new_page().goto(link)  # A link preview that runs scripts.
            opened_page.goto(link)
            opened_page.get_by_role("button", name="Sign in").click()
            opened_page.get_by_role("link", name="Gates").wait_for()
            yield opened_page
    finally:
        server.kill()
        server.communicate()


def test_blocked_call_appears_is_approved_and_passes(installed_workspace, page):
    installed_workspace.run_hook(CHARGE_COMMAND)
    page.get_by_role("button", name="Approve once").click()
    page.get_by_text("Ticket #1 is approved").wait_for()
    assert [get_hook_rule(installed_workspace.run_hook(CHARGE_COMMAND)) for _ in range(2)] == [
        None,
        "PAYMENT_API_WRITE",
    ]


def test_note_survives_an_update_and_the_keyboard_alone_can_deny(installed_workspace, page):
    installed_workspace.run_hook(CHARGE_COMMAND)
    page.get_by_label("Note for the agent").fill("too dear")
    installed_workspace.run_hook(CHARGE_COMMAND)
    page.get_by_text("retried 1").wait_for()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.get_by_text("Ticket #1 is denied").wait_for()
    assert "too dear" in installed_workspace.run_hook(CHARGE_COMMAND).stderr


def test_html_in_a_ticket_is_text_and_nothing_overflows(installed_workspace, page):
    markup = "</pre><img src=x onerror=alert(1)><script>alert(1)</script>" + "w" * 200
    installed_workspace.run_cli(
        "request", "--tier=OTHER", f"--ask={markup}", f"--why={markup}", f"--cost={markup}"
    )
    installed_workspace.run_hook(f"{CHARGE_COMMAND} # {markup}")
    for name in ("Tickets", "History"):
        page.get_by_role("link", name=name).click()
        assert "<script>alert(1)</script>" in page.inner_text("main")
        assert page.locator("main img, main script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tap_twice(page, button, gap_seconds):
    bounding_box = button.bounding_box()
    for delay_seconds in (gap_seconds, 0.3):
        page.mouse.click(
            bounding_box["x"] + bounding_box["width"] / 2,
            bounding_box["y"] + bounding_box["height"] - 2,
        )
        time.sleep(delay_seconds)
    page.wait_for_load_state()


@pytest.mark.parametrize("javascript_enabled", [True, False])
class TestDoubleTap:
    GAP_SECONDS = (0, 0.05, 0.15, 0.4)

    @pytest.mark.parametrize("label", ["Approve once", "Deny"])
    def test_answers_one_ticket(self, installed_workspace, page, label):
        for cents in range(len(self.GAP_SECONDS) + 1):
            installed_workspace.check_call(f"{CHARGE_COMMAND}{cents}")
        for decision_count, gap_seconds in enumerate(self.GAP_SECONDS, 1):
            page.reload()
            time.sleep(1.3)
            tap_twice(page, page.get_by_role("button", name=label).first, gap_seconds)
            assert len(installed_workspace.read_records("decisions")) == decision_count
            assert f"Ticket #{decision_count} is" in page.inner_text("main")

    def test_raises_once(self, installed_workspace, page):
        page.get_by_role("link", name="Spend").click()
        for raise_count, gap_seconds in enumerate(self.GAP_SECONDS, 1):
            page.get_by_label("Dollars to add for Today").fill("5")
            time.sleep(1.3)
            tap_twice(page, page.get_by_role("button", name="Raise", exact=True), gap_seconds)
            assert f"of ${40 + 5 * raise_count}.00" in page.inner_text("main")
            assert len(installed_workspace.read_records("activity")) == raise_count


def test_tap_is_ignored_when_another_ticket_has_just_moved_under_it(installed_workspace, page):
    for cents in "12":
        installed_workspace.check_call(CHARGE_COMMAND + cents)
    page.reload()
    installed_workspace.run_cli("decide", 1, "deny")
    page.get_by_role("link", name="app #1").wait_for(state="detached")
    tap_twice(page, page.get_by_role("button", name="Approve once"), 0)
    assert [ticket["id"] for ticket in installed_workspace.run_cli_json("pending")] == [2]


def test_timed_approval_takes_a_use_count_and_enter_decides_nothing(installed_workspace, page):
    installed_workspace.check_call(CHARGE_COMMAND)
    page.get_by_label("Maximum number of times").fill("2")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Approve for an hour").click()
    page.get_by_text("2 left").wait_for()
    assert [get_ticket_id(installed_workspace.check_call(CHARGE_COMMAND)) for _ in range(3)] == [
        None,
        None,
        2,
    ]


def test_removed_hook_raises_a_banner_that_clears_on_reinstall(installed_workspace, page):
    installed_workspace.run_hook("ls")
    (installed_workspace.root / ".claude/settings.local.json").unlink()
    page.locator("#health").get_by_role("link", name="app").click()
    page.get_by_text("no longer registered with Claude Code").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    installed_workspace.run_cli("install")
    page.locator(".banner.good", has_text="Firing").wait_for()


def test_deleted_project_is_shown_until_dismissed(installed_workspace, page):
    other = Workspace(installed_workspace.root.parent, "other")
    other.run_cli("install")
    shutil.rmtree(other.root)
    page.get_by_role("link", name="Gates").click()
    page.get_by_role("button", name="Dismiss").click()
    page.get_by_text("was moved or deleted").wait_for(state="detached")
    page.get_by_role("heading", name="app").wait_for()
