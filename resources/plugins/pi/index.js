// Passes pi's events to Session Inspector, which makes every decision.

import { execFile } from "node:child_process";

const PROGRAM = "@PROGRAM@";
const TOOL = "@TOOL@";
const TOOL_NAME = "@TOOL_NAME@";
const BATCH_MS = 60_000;
const QUICK_MS = 15_000;

function ask(ctx, verb, fields, timeout = QUICK_MS) {
  const { sessionManager, model } = ctx;
  const usage = ctx.getContextUsage();
  const job = {
    session: sessionManager.getSessionId(),
    file: sessionManager.getSessionFile(),
    leaf: sessionManager.getLeafId() ?? "",
    folder: ctx.cwd,
    provider: model?.provider,
    model: model?.id,
    window: usage?.contextWindow,
    tokens: usage?.tokens,
    ...fields,
  };
  const [program, ...words] = PROGRAM;
  const options = { timeout, killSignal: "SIGKILL", maxBuffer: 2 ** 28, windowsHide: true };
  return new Promise((resolve, reject) => {
    const child = execFile(program, [...words, verb], options, (error, output, errors) => {
      if (!error) return resolve(output);
      const ended = error.signal ? "It ended without an answer, or took too long." : error.message;
      reject(new Error(errors.trim().split("\n").at(-1) || ended));
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(job));
  }).then(JSON.parse);
}

function causeOf(error) {
  const said = String(error?.message ?? error).slice(0, 300);
  return `Session Inspector failed: ${said.replace(/\.?$/, ".")}`;
}

function tell(ctx, text, level) {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else console.error(text);
}

// Between turns, pi has no event that may return entries, so they go in as it would add them.
function store({ sessionManager }, entries) {
  for (const entry of entries) {
    if (entry.type === "context_edit") {
      sessionManager.appendContextEdit(entry.targetId, entry.replacement);
    } else if (entry.type === "compaction") {
      sessionManager.appendCompaction(entry.summary, entry.firstKeptEntryId, 0, undefined, true);
    } else {
      sessionManager.appendCustomMessageEntry(entry.customType, entry.content, entry.display);
    }
  }
}

export default function (pi) {
  let duePast = 0;
  let problem = "";

  function show(ctx, answer) {
    duePast = answer.due_past;
    ctx.ui.setStatus("session-inspector", `Session Inspector: ${answer.status}`);
    if (answer.told) tell(ctx, `Session Inspector: ${answer.told}`, "warning");
  }

  // Nothing may escape a handler, and a failure is not tried again within the same run.
  async function guarded(ctx, work) {
    try {
      return await work();
    } catch (error) {
      if (problem !== causeOf(error)) {
        tell(ctx, `${causeOf(error)} pi compacts by itself.`, "warning");
      }
      [duePast, problem] = [Infinity, causeOf(error)];
      ctx.ui.setStatus("session-inspector", "Session Inspector: not working");
    }
  }

  async function check(ctx) {
    const answer = await ask(ctx, "check");
    show(ctx, answer);
    return answer.is_due;
  }

  async function entriesFor(ctx, verb, fields) {
    const leaf = ctx.sessionManager.getLeafId();
    const answer = await ask(ctx, verb, fields, BATCH_MS);
    const { entries } = answer;
    const isKnown = (entry) =>
      entry.type && (!entry.targetId || ctx.sessionManager.getEntry(entry.targetId));
    if (!Array.isArray(entries) || !entries.every(isKnown)) {
      throw new Error("Its answer holds no usable entries.");
    }
    if (leaf !== ctx.sessionManager.getLeafId()) throw new Error("The session moved on meanwhile.");
    problem = "";
    show(ctx, answer);
    return entries;
  }

  // These do not hold the user up. The session may be gone by the time that they end.
  const refresh = (_, ctx) => void guarded(ctx, () => check(ctx)).catch(() => {});
  pi.on("session_start", refresh);
  pi.on("agent_start", refresh);

  pi.on("turn_end", (event, ctx) =>
    guarded(ctx, async () => {
      const tokens = ctx.getContextUsage()?.tokens ?? 0;
      if (event.outcome !== "completed" || tokens <= duePast || !(await check(ctx))) return;
      return { entries: [...event.entries, ...(await entriesFor(ctx, "prune", {}))] };
    }),
  );

  pi.on("session_compact", (event, ctx) =>
    guarded(ctx, async () => {
      const cause = event.reason === "manual" ? "asked" : "limit";
      store(ctx, await entriesFor(ctx, "restore", { cause, problem }));
    }),
  );

  pi.registerCommand("prune", {
    description: "Prune the context now, and keep any words that follow as a note",
    handler: async (text, ctx) => {
      await ctx.waitForIdle();
      const entries = await guarded(ctx, async () => {
        const entries = await entriesFor(ctx, "prune", { cause: "asked", text });
        store(ctx, entries);
        return entries;
      });
      if (entries?.length) return;
      await new Promise((done) => {
        ctx.compact({ customInstructions: text || undefined, onComplete: done, onError: done });
      });
    },
  });

  pi.registerCommand("pin", {
    description: "Keep a note word for word",
    handler: (text, ctx) =>
      ask(ctx, "pin", { text }).then(
        ({ text, context: [content] }) => {
          pi.sendMessage({ customType: "pinned-note", content, display: false });
          tell(ctx, text, "info");
        },
        (error) => tell(ctx, causeOf(error), "warning"),
      ),
  });

  pi.registerTool({
    name: TOOL_NAME,
    label: "Retrieve",
    description: TOOL.description,
    parameters: TOOL.schema,
    execute: async (_id, { query, page }, _signal, _onUpdate, ctx) => {
      const text = await ask(ctx, "retrieve", { query, page }).then((found) => found.text, causeOf);
      return { content: [{ type: "text", text }], details: {} };
    },
  });
}
