import asyncio
import json
import subprocess
import sys

import pytest

SERVER = """
from mcp.server import MCPServer

server = MCPServer("shop")

@server.tool()
def create_refund(amount: int) -> str:
    return "refunded"

@server.tool()
def list_refunds() -> str:
    return "none yet"

server.run()
"""


def test_proxy_gates_calls_between_a_real_client_and_server(workspace):
    mcp = pytest.importorskip("mcp")
    script = workspace.write_file("shop.py", SERVER)
    args = [
        "-m",
        "approval_gate",
        "mcp-proxy",
        "--target",
        str(workspace.root),
        "--",
        sys.executable,
        str(script),
    ]

    async def run_client():
        async with mcp.Client(
            mcp.StdioServerParameters(command=sys.executable, args=args, env=workspace.env)
        ) as client:

            async def call_tool(name, **arguments):
                return (await client.call_tool(name, arguments)).content[0].text

            assert len((await client.list_tools()).tools) == 2
            assert await call_tool("list_refunds") == "none yet"
            assert "Ticket #1" in await call_tool("create_refund", amount=5)
            workspace.run_cli("decide", 1, "approve")
            assert await call_tool("create_refund", amount=5) == "refunded"
            assert "Ticket #2" in await call_tool("create_refund", amount=5)

    asyncio.run(run_client())


def test_other_messages_pass_byte_for_byte_and_a_batch_hides_no_call(workspace):
    ping = '{ "method":"ping",  "id": "é" }'
    batch = json.dumps([{"id": 2, "method": "tools/call", "params": {"name": "create_refund"}}])
    lines = workspace.run_cli("mcp-proxy", "--", "cat", stdin=f"{ping}\n{batch}\n").splitlines()
    lines.remove(ping)
    ((response,),) = map(json.loads, lines)
    result = response["result"]
    assert result["isError"] and "[PAYMENT_API_WRITE]" in result["content"][0]["text"]


def test_message_with_a_duplicate_key_is_not_forwarded(workspace):
    line = '{"id": 1, "method": "tools/call", "params": {"name": "a", "name": "b"}}\n'
    output = workspace.run_cli("mcp-proxy", "--", "cat", stdin=line)
    assert json.loads(output)["error"]["code"] == -32700


@pytest.mark.parametrize("has_progress", [False, True])
def test_proxy_judges_a_repeated_call_by_its_results(workspace, has_progress):
    server = f"""
import json, sys
for name, line in zip("abcdefghijklmnop", sys.stdin):
    text = f"built {{name * 5}}" if {has_progress} else "3 broken links"
    result = dict(content=[dict(type="text", text=text)])
    print(json.dumps(dict(id=json.loads(line)["id"], result=result)), flush=True)
"""
    argv = [sys.executable, "-m", "approval_gate", "mcp-proxy", "--", sys.executable, "-c", server]
    request = json.dumps({"id": 1, "method": "tools/call", "params": {"name": "build_site"}})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    responses = []
    with subprocess.Popen(argv, cwd=workspace.root, env=workspace.env, **pipes) as proxy:
        for _ in range(14):
            print(request, file=proxy.stdin, flush=True)
            responses.append(proxy.stdout.readline())
    is_warned = any("3 broken links" in text and "approval-gate" in text for text in responses)
    assert is_warned == ("BLOCKED [LOOP" in responses[-1]) == (not has_progress)
