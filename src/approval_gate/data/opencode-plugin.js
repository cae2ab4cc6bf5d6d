// Written by `approval-gate install`. It pipes each tool call and turn event to the gate.
import { spawnSync } from "node:child_process";

const COMMAND = "";
const [SHELL, ...OPTIONS] =
  process.platform === "win32"
    ? ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command"]
    : ["sh", "-c"];

export const ApprovalGate = async ({ directory, client }) => {
  const notes = new Map();
  const turns = new Map(); // By session: the id of its last prompt, and the reason for a refusal.
  const runHook = (payload) => {
    const result = spawnSync(SHELL, [...OPTIONS, COMMAND], {
      cwd: directory,
      input: JSON.stringify({ ...payload, cwd: directory }),
      encoding: "utf8",
      timeout: 60000,
    });
    const answer = result.stdout ? JSON.parse(result.stdout) : {};
    if (answer.systemMessage) {
      const body = { message: answer.systemMessage, variant: "warning", duration: 15000 };
      client.tui.showToast({ body }).catch(() => {});
    }
    return { ...result, answer };
  };
  // A failure of the hook never refuses a turn.
  const sendTurnEvent = (name, sessionID) => {
    try {
      return runHook({ hook_event_name: name, sessionID }).answer;
    } catch {
      return {};
    }
  };
  return {
    // It runs before each model request, including the one for a title.
    "chat.params": async ({ sessionID, message }) => {
      if (turns.get(sessionID)?.promptID !== message.id) {
        const { reason } = sendTurnEvent("UserPromptSubmit", sessionID);
        turns.set(sessionID, { promptID: message.id, reason });
      }
      const { reason } = turns.get(sessionID);
      if (reason) throw new Error(reason);
    },
    event: async ({ event }) => {
      if (event.type !== "session.idle") return;
      const { sessionID } = event.properties;
      const turn = turns.get(sessionID);
      if (turns.delete(sessionID) && !turn.reason) sendTurnEvent("Stop", sessionID);
    },
    "tool.execute.before": async (input, output) => {
      const { answer, status, stderr } = runHook({ ...input, args: output.args });
      if (answer.end) client.session.abort({ path: { id: answer.session } });
      // A crash or a timeout has no status of 0 either, so it blocks.
      if (status !== 0) throw new Error(stderr || "approval-gate gave no answer");
      // The tag lets the loop detector separate the note from the tool's output.
      if (answer.note) notes.set(input.callID, `<hook_context>${answer.note}</hook_context>`);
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
