// Written by `approval-gate install`. It pipes each tool call to the gate.
import { spawnSync } from "node:child_process";

const COMMAND = "";
const [SHELL, ...OPTIONS] =
  process.platform === "win32"
    ? ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command"]
    : ["sh", "-c"];

export const ApprovalGate = async ({ directory, client }) => {
  const notes = new Map();
  return {
    "tool.execute.before": async (input, output) => {
      const result = spawnSync(SHELL, [...OPTIONS, COMMAND], {
        cwd: directory,
        input: JSON.stringify({ ...input, args: output.args, cwd: directory }),
        encoding: "utf8",
        timeout: 60000,
      });
      const answer = result.stdout ? JSON.parse(result.stdout) : {};
      if (answer.end) client.session.abort({ path: { id: answer.session } });
      // A crash or a timeout has no status of 0 either, so it blocks.
      if (result.status !== 0) throw new Error(result.stderr || "approval-gate gave no answer");
      if (answer.note) notes.set(input.callID, answer.note);
    },
    "tool.execute.after": async (input, output) => {
      const text = notes.get(input.callID);
      if (!notes.delete(input.callID)) return;
      // An MCP tool's result is still in its raw form here.
      if (Array.isArray(output.content)) output.content.push({ type: "text", text });
      else output.output += `\n\n${text}`;
    },
  };
};
