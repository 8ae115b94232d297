// Passes Claude Code's events to Session Inspector, which makes every decision.

const PROGRAM = "@PROGRAM@";
const TOOL = "@TOOL@";
const BATCH_MS = 60_000;
const RETRY_MS = 45_000;
const QUICK_MS = 15_000;
// Any other origin, such as a scheduled prompt or another session, may be a model's words.
const PERSON = ["composer", "bridge", "sdk"];

async function ask($, verb, fields, timeoutMs = QUICK_MS) {
  const { context } = await $.session.usage({ breakdown: "summary" });
  const job = {
    session: await $.session.id(),
    file: (await $.session.info()).transcriptPath,
    folder: await $.session.root(),
    point: context.breakdown?.autoCompactThreshold ?? context.window,
    tokens: context.tokens,
    ...fields,
  };
  const done = await $.process.run([...PROGRAM, verb], { stdin: JSON.stringify(job), timeoutMs });
  if (done.exitCode) {
    throw new Error(done.stderr.trim().split("\n").at(-1) || "It ended without an answer.");
  }
  return JSON.parse(done.stdout);
}

async function compact($, messages, job, timeoutMs) {
  const own = new Map(messages.map((message) => [message.handle, message]));
  const answer = await ask($, "compact", { ...job, handles: [...own.keys()] }, timeoutMs);
  for (const key of ["rows", "input"].filter((key) => answer[key])) {
    answer[key] = answer[key].map((row) => own.get(row.handle) ?? row);
    // Claude Code would pass over such a list without a word to the user.
    if (!answer[key].length || answer[key].some((row) => !row.role)) {
      throw new Error("Its answer holds no usable messages.");
    }
  }
  return answer;
}

function causeOf(error) {
  const said = String(error?.message ?? error).slice(0, 300);
  return `Session Inspector failed: ${said.replace(/\.?$/, ".")}`;
}

function show($, { status, told }) {
  $.ui.status(status);
  if (told) $.ui.log(told);
}

function showFailure($, error) {
  const told = `${causeOf(error)} Claude Code compacts by itself, without your pins.`;
  show($, { status: "Not working. Run session-inspector connect to see why.", told });
}

let isFailing = false;

async function check($) {
  try {
    const answer = await ask($, "check");
    isFailing = false;
    show($, answer);
    return answer.is_due;
  } catch (error) {
    if (!isFailing) showFailure($, error);
    isFailing = true;
    return false;
  }
}

export function register(on) {
  let isDue = false;
  let isTyped = false;

  on("session.start", async ($, e, next) => {
    // It holds off the command hook, which is for versions that load no module.
    await $.env.set("SESSION_INSPECTOR_MODULE", "1");
    const { description, schema } = TOOL;
    const traits = { isDeferred: false, isReadOnly: true, isConcurrencySafe: true };
    await $.tool.register({ name: "retrieve", description, inputSchema: schema, ...traits });
    await $.command
      .register({ name: "pin", description: "Keep a note word for word", argumentHint: "<note>" })
      .catch(() => $.ui.log("Another command is called /pin, so pin in the window."));
    await check($);
    return next(e);
  });

  on("session.measure", async ($, e, next) => {
    if (e.changed.includes("context") && (await check($))) {
      isDue = true;
      // It is refused without a terminal, or once the next turn has begun. The limit still holds.
      await $.session.compact().catch(() => {});
      isDue = false;
    }
    return next(e);
  });

  on("tool.call", { tool: "mcp__session-inspector__retrieve" }, async ($, e) => {
    try {
      return { result: (await ask($, "retrieve", { query: e.query, page: e.page })).text };
    } catch (error) {
      return { result: causeOf(error) };
    }
  });

  on("command.run", { command: "pin" }, async ($, e, next) => {
    if (!PERSON.includes(e.origin.kind)) return next(e);
    try {
      return await ask($, "pin", { text: e.args });
    } catch (error) {
      return { text: causeOf(error) };
    }
  });

  on("command.run", { command: "compact" }, async (_, e, next) => {
    isTyped = PERSON.includes(e.origin.kind);
    try {
      return await next(e);
    } finally {
      isTyped = false;
    }
  });

  on("session.compact", async ($, e, next) => {
    if (e.agentId) return next(e);
    if (e.trigger === "precompute") return { skip: "Session Inspector prunes when it is needed" };
    const isOurs = isDue && e.trigger === "plugin";
    const cause = isOurs ? "threshold" : e.trigger === "auto" ? "limit" : "asked";
    const job = { cause, text: (isTyped && e.instructions) || "" };
    let answer = {};
    try {
      answer = await compact($, e.messages, job, BATCH_MS).catch((error) => {
        if (isOurs) throw error;
        return compact($, e.messages, { ...job, problem: causeOf(error) }, RETRY_MS);
      });
      show($, answer);
    } catch (error) {
      showFailure($, error);
    }
    if (answer.rows) return { messages: answer.rows };
    if (isOurs) return { skip: answer.status ?? "Session Inspector failed" };

    const summary = await next(answer.input ? { ...e, messages: answer.input } : e);
    if (!answer.supplement || !summary.messages) return summary;
    const supplement = { role: "user", text: answer.supplement, toolUses: [] };
    return { ...summary, messages: [...summary.messages, supplement] };
  });
}
