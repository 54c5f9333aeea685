// Has Flagpost take a checkpoint before each prompt, by running `flagpost hook opencode`.
// `flagpost setup opencode` writes this file, and names paths of this machine in it.
import { execFile } from "node:child_process";

const command = [];

export const Flagpost = async ({ client, directory }) => {
  const replies = new Map(); // for each session that is in a turn, what it has said so far
  const failed = new Set(); // sessions that were interrupted or met an error, and said no more
  let queue = Promise.resolve(); // so that a turn's end is recorded before the next prompt

  // Resolves to the hook's answer. It never rejects, so a missing Flagpost blocks nothing.
  const run = (event) =>
    new Promise((resolve, reject) => {
      const child = execFile(command[0], command.slice(1), { windowsHide: true }, (error, out) =>
        error ? reject(error) : resolve(out),
      );
      child.stdin.on("error", () => {}); // the callback gets the cause
      child.stdin.end(JSON.stringify({ cwd: directory, ...event }));
    })
      .then((out) => JSON.parse(out || "{}"))
      .catch((error) => ({ systemMessage: `Flagpost could not be run: ${error.message}` }));

  const warn = (message) => {
    const body = { message, variant: "warning", duration: 15000 };
    client.tui.showToast({ body }).catch(() => console.error(message));
  };

  const send = async (hook_event_name, session_id, fields) => {
    queue = queue.then(() => run({ hook_event_name, session_id, ...fields }));
    const answer = await queue;
    const message = answer.reason ?? answer.systemMessage;
    if (message) warn(message);
    return answer;
  };

  const endTurn = async (name, session) => {
    const said = replies.get(session);
    if (replies.delete(session)) await send(name, session, { reply: said.join("\n\n") });
  };

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = await client.session.get({ path: { id: sessionID } });
      if (session.data?.parentID) return; // a subagent works within the user's turn
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const answer = await send("UserPromptSubmit", sessionID, { prompt });
      if (answer.decision === "block") {
        // opencode answers the error with a toast of its own, which replaces the first.
        setTimeout(() => warn(answer.reason), 1500).unref();
        throw new Error(answer.reason);
      }
      failed.delete(sessionID);
      replies.set(sessionID, []);
      const text = answer.hookSpecificOutput?.additionalContext;
      if (text) {
        const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}f`; // parts are ordered by id
        parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      }
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      replies.get(sessionID)?.push(text);
      failed.delete(sessionID);
    },
    event: async ({ event }) => {
      const session = event.properties?.sessionID;
      if (event.type === "session.error") failed.add(session);
      if (event.type === "session.idle") {
        await endTurn(failed.delete(session) ? "SessionEnd" : "Stop", session);
      }
    },
    dispose: async () => {
      await Promise.all([...replies.keys()].map((session) => endTurn("SessionEnd", session)));
      await queue;
    },
  };
};
