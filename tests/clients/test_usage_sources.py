"""The usage that each real client records, behind a proxy that reports counts or only zeros."""

import re

import pytest
from real_clients import Claude, Codex, Copilot, Gemini, OpenCode
from scripted_model import ScriptedModel

from approval_gate.harnesses.discovery import find_transcripts

pytestmark = pytest.mark.clients


@pytest.mark.parametrize("is_zeroed", [False, True])
@pytest.mark.parametrize("client_class", [Claude, Codex, Gemini, Copilot, OpenCode])
def test_only_zeroed_usage_is_a_problem(workspace, monkeypatch, client_class, is_zeroed):
    build_response = ScriptedModel.build_response

    def build_zeroed_response(*args):
        status, content_type, body = build_response(*args)
        return status, content_type, re.sub(r'(_tokens|TokenCount)": \d+', r'\1": 0', body)

    if is_zeroed:
        monkeypatch.setattr(ScriptedModel, "build_response", build_zeroed_response)
    client = client_class(workspace)
    client.install_gate()
    client.run_turns(client.build_shell_turn("ls"), client.build_shell_turn("pwd"))
    spend = workspace.run_cli_json("status")["spend"]
    assert any("no readable usage" in item["reason"] for item in spend["problems"]) == is_zeroed
    assert spend["today_usd"] == pytest.approx(workspace.run_cli_json("report")["usd"], abs=1e-4)
    transcripts = find_transcripts(str(workspace.root))
    usages = {usage.id: usage for transcript in transcripts for usage in transcript.read_usage()}
    assert [usage.is_estimate for usage in usages.values()] == [is_zeroed] * 3
    # A Claude model has no endpoint, and the client's options set Codex's where no hook sees it.
    has_endpoint = client_class not in (Claude, Codex)
    assert {bool(usage.endpoint) for usage in usages.values()} == {has_endpoint}
