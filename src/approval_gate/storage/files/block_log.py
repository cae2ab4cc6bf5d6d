"""The two logs of blocks: the policy's and the budget's."""

from __future__ import annotations

from approval_gate.model.block import Block
from approval_gate.storage import hash_chain, json_lines
from approval_gate.storage.files.serialization import decode_id, decode_money, decode_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.storage.project import Project


def list_log_paths(project: Project) -> list[str]:
    return [project.block_log_path, project.budget_block_log_path]


def append_block(project: Project, block: Block) -> None:
    path = project.block_log_path if block.session_spend is None else project.budget_block_log_path
    hash_chain.append_record(path, _encode_block(block))


def list_blocks(project: Project) -> list[Block]:
    return [block for path in list_log_paths(project) for block in read_blocks(path)]


def read_blocks(path: str) -> list[Block]:
    """Return the blocks in the log at `path`, without those of probes."""
    blocks = map(decode_block, json_lines.read_records(path))
    return [block for block in blocks if not block.is_probe]


def _encode_block(block: Block) -> JsonObject:
    fields: JsonObject = {"ts": block.timestamp, "rule": block.rule, "tool": block.tool_name}
    if block.session_spend is None or block.day_spend is None:
        fields |= {
            "act": block.act_description,
            "attempted": block.call_text,
            "trust_tier_at_block": block.trust_tier,
            "trust_tier_source": block.trust_tier_source,
            "config_source": block.config_source,
        }
    else:
        fields["session_cost_usd_est"] = float(block.session_spend.round_to(4))
        fields["day_cost_usd_est"] = float(block.day_spend.round_to(4))
        texts = {"act": block.act_description, "attempted": block.call_text}
        fields |= {name: text for name, text in texts.items() if text}
    fields |= {"harness": block.harness, "session_id": block.session_id}
    optional_fields = {
        "ticket": block.ticket_id,
        "agent": block.agent_type,
        "probe": block.is_probe,
        "run_ended": block.is_run_ended,
    }
    return fields | {name: value for name, value in optional_fields.items() if value}


def decode_block(fields: JsonObject) -> Block:
    def get_text(name: str) -> str:
        return decode_text(fields.get(name))

    # agent-approval-gate wrote no `prev`, and marked a probe only in its text.
    is_legacy_probe = "prev" not in fields and "gate-verify-probe" in get_text("attempted")
    block = Block(
        timestamp=get_text("ts"),
        rule=get_text("rule"),
        tool_name=get_text("tool"),
        harness=get_text("harness"),
        session_id=get_text("session_id"),
        agent_type=get_text("agent"),
        ticket_id=decode_id(fields.get("ticket")),
        is_probe=bool(fields.get("probe")) or is_legacy_probe,
    )
    block.act_description = get_text("act")
    block.call_text = get_text("attempted")
    block.is_run_ended = fields.get("run_ended") is True
    trust_tier = fields.get("trust_tier_at_block")
    block.trust_tier = trust_tier if isinstance(trust_tier, int) else 0
    block.trust_tier_source = get_text("trust_tier_source")
    block.config_source = get_text("config_source")
    block.session_spend = decode_money(fields.get("session_cost_usd_est"))
    block.day_spend = decode_money(fields.get("day_cost_usd_est"))
    return block
