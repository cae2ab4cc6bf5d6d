"""How the command line prints zero and amounts below a cent."""


def test_day_without_spend_is_the_integer_zero(workspace):
    spend = workspace.run_cli_json("status")["spend"]
    assert set(map(repr, [spend["today_usd"], *spend["days"].values()])) == {"0"}


def test_increase_below_a_cent_keeps_its_digits(workspace):
    assert "raised by $0.001 to" in workspace.run_cli("budget", "raise", "0.001")
    assert workspace.read_records("activity")[-1]["usd"] == 0.001
