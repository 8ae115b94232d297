// Applies Session Inspector's stored plan to each request. That program makes every decision.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PROGRAM = "@PROGRAM@";
const PLANS = "@PLANS@";
const TOOL = "@TOOL@";
const TOOL_NAME = "@TOOL_NAME@";
const BATCH_MS = 60_000;
const QUICK_MS = 15_000;
const CHARS_PER_TOKEN = 3.5;
// Without a placeholder, opencode would append the note and run any !`command` in it.
const PIN = { description: "Keep a note word for word", template: "Pin$9999" };

function ask(verb, job, timeout = QUICK_MS) {
  return new Promise((resolve, reject) => {
    const [program, ...rest] = PROGRAM;
    const options = { timeout, killSignal: "SIGKILL", maxBuffer: Infinity, windowsHide: true };
    const child = execFile(program, [...rest, verb], options, (error, answer, said) => {
      if (!error) return resolve(answer);
      if (error.killed) return reject(new Error("It did not answer in time."));
      if (typeof error.code === "string") return reject(new Error(`Cannot run ${program}.`));
      reject(new Error(said.trim().split("\n").at(-1) || "It ended without an answer."));
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(job));
  }).then(JSON.parse);
}

function causeOf(error) {
  const said = String(error?.message ?? error).slice(0, 300);
  return `Session Inspector failed: ${said.replace(/\.?$/, ".")}`;
}

const planPath = (session) => join(PLANS, `${encodeURIComponent(session)}.json`);

async function storedPlan(session) {
  try {
    const { version, sha256, plan } = JSON.parse(await readFile(planPath(session), "utf8"));
    const isSound = version === 1 && createHash("sha256").update(plan).digest("hex") === sha256;
    return isSound ? JSON.parse(plan) : undefined;
  } catch {
    return undefined;
  }
}

// opencode can be set to clear old output itself.
const isCleared = (part) => part.state?.time?.compacted;

function summaryIn(messages) {
  const isDone = ({ info }) => info.summary === true && info.finish && !info.error;
  // A kept tail follows the summary, and may hold an older one.
  const summaries = messages.filter(isDone).map(({ info }) => info);
  return summaries.sort((one, other) => one.time.created - other.time.created).at(-1)?.id ?? "";
}

async function fittingPlan(session, messages) {
  const plan = await storedPlan(session);
  if (plan?.session !== session || plan.summary !== summaryIn(messages)) return undefined;
  const held = new Set(messages.map(({ info }) => info.id));
  return [plan.through, ...Object.keys(plan.before)].every((id) => held.has(id)) ? plan : undefined;
}

function apply(plan, messages) {
  // The summariser is given only the older messages.
  const last = messages.find(({ info }) => info.id === plan.through) ?? messages.at(-1);
  const planned = messages.flatMap((message) => [
    ...(plan.before[message.info.id] ?? []),
    { ...message, parts: message.parts.flatMap((part) => plan.parts[part.id] ?? [part]) },
    ...(message === last ? plan.after : []),
  ]);
  // opencode goes on with the array that it passed.
  messages.length = 0;
  for (const message of planned) if (message.parts.length) messages.push(message);
}

// The last size that was measured, with a guess for what has come since.
function sizeOf(messages, plan) {
  let guess = 0;
  for (const { info, parts } of messages.toReversed()) {
    if (info.id === plan?.through) return Math.round(guess + plan.tokens);
    for (const { state, text } of parts) {
      const unmeasured = info.role === "user" ? text : (state?.output ?? state?.error);
      guess += (unmeasured?.length ?? 0) / CHARS_PER_TOKEN;
    }
    const { total, input, output, cache } = info.tokens ?? {};
    const measured = total || input + output + cache?.read + cache?.write;
    if (measured) return Math.round(guess + measured);
  }
  return Math.round(guess);
}

export async function SessionInspector({ client, directory }) {
  const states = new Map();
  let hasPinCommand = false;

  function toast(message, variant) {
    const duration = variant === "error" ? 20_000 : 8_000;
    const body = { title: "Session Inspector", message, variant, duration };
    return Promise.resolve(client.tui?.showToast({ body })).catch(() => {});
  }

  // An error that escapes a hook fails the user's turn.
  function guarded(hook) {
    return async (input, output) => {
      try {
        // Disconnecting deletes this file, and holds at once.
        if (existsSync(fileURLToPath(import.meta.url))) await hook(input, output);
      } catch (error) {
        await toast(causeOf(error), "error");
      }
    };
  }

  async function fetched(kind, session) {
    return (await client.session[kind]({ path: { id: session }, throwOnError: true })).data;
  }

  async function stateOf(session) {
    if (!states.has(session)) {
      states.set(session, { isSubagent: Boolean((await fetched("get", session)).parentID) });
    }
    return states.get(session);
  }

  async function exported(session, through) {
    const messages = await fetched("messages", session);
    const end = messages.findIndex(({ info }) => info.id === through) + 1 || messages.length;
    return { info: await fetched("get", session), messages: messages.slice(0, end) };
  }

  async function jobFor(session, { providerID, modelID }, tokens) {
    const providers = (await client.config.providers().catch(() => {}))?.data?.providers;
    const limit = providers?.find(({ id }) => id === providerID)?.models[modelID]?.limit;
    const window = limit?.input || limit?.context || undefined;
    return { session, folder: directory, provider: providerID, model: modelID, window, tokens };
  }

  async function consult(job, state, messages, hasChanged) {
    let answer = await ask("check", job);
    if (answer.is_due || hasChanged) {
      if (answer.told) await toast(answer.told, "error");
      const history = await exported(job.session, messages.at(-1).info.id);
      answer = await ask("plan", { ...job, export: history }, BATCH_MS);
    }
    if (!(answer.due_past > 0)) throw new Error("Its answer makes no sense.");
    Object.assign(state, { duePast: answer.due_past, isWeighed: true, isFailing: false });
    if (answer.shown) await toast(answer.shown, "info");
    if (answer.told) await toast(answer.told, "error");
  }

  async function giveUp(job, state, error) {
    const text = causeOf(error);
    const answer = await ask("fail", { ...job, text }).catch(() => {});
    if (!state.isFailing) await toast(`${text} opencode compacts by itself.`, "error");
    const duePast = answer?.due_past > job.tokens ? answer.due_past : Infinity;
    Object.assign(state, { duePast, isFailing: true });
  }

  async function planFor(session, state, messages) {
    const plan = await fittingPlan(session, messages);
    const tokens = sizeOf(messages, plan);
    const prompt = messages.findLast(({ info }) => info.role === "user").info;
    const isPlanLost = state.hadPlan && !plan;
    state.hadPlan = Boolean(plan);
    const cleared = messages.flatMap(({ parts }) => parts).filter(isCleared).length;
    const hasCleared = cleared > (state.cleared ?? 0);
    state.cleared = cleared;
    const isAsBefore = state.prompt === prompt.id && !isPlanLost && !hasCleared;
    if (isAsBefore && tokens <= state.duePast) return plan;

    // A fork or a resumed session may hold far more than its last request did.
    if (isPlanLost || summaryIn(messages) || existsSync(planPath(session))) state.isWeighed = false;
    const isUnweighed = !plan && !state.isWeighed && messages.length > 1;
    const job = await jobFor(session, prompt.model, isUnweighed ? undefined : tokens);
    state.prompt = prompt.id;
    await consult(job, state, messages, isUnweighed || hasCleared).catch((error) =>
      giveUp({ ...job, tokens }, state, error),
    );
    const latest = await fittingPlan(session, messages);
    state.hadPlan = Boolean(latest);
    return latest;
  }

  return {
    config: guarded((config) => {
      hasPinCommand = !config.command?.pin || config.command.pin.template === PIN.template;
      config.command = { pin: PIN, ...config.command };
    }),

    tool: {
      [TOOL_NAME]: {
        description: TOOL.description,
        args: TOOL.schema.properties,
        async execute({ query, page }, { sessionID: session }) {
          try {
            const job = { session, folder: directory, query, page: page ?? 1 };
            return String((await ask("retrieve", job)).text);
          } catch (error) {
            return causeOf(error);
          }
        },
      },
    },

    // opencode has the model answer every command, so this one tells it the note.
    "command.execute.before": guarded(async (command, { parts }) => {
      if (command.command !== "pin" || !hasPinCommand) return;
      const text = command.arguments;
      const note = `Keep to this note from now on, and only confirm that you will:\n\n${text}`;
      parts.splice(0, 1, { type: "text", text: text.trim() ? note : "Only say: Nothing pinned." });
      const answer = await ask("pin", { session: command.sessionID, folder: directory, text });
      await toast(answer.text, "success");
    }),

    "experimental.session.compacting": guarded(async ({ sessionID: session }, output) => {
      const state = await stateOf(session);
      if (state.isSubagent) return;
      state.summarised = {};
      const history = await exported(session);
      state.summarised.plan = await fittingPlan(session, history.messages);
      const job = { session, folder: directory, export: history };
      const { plan, prompt } = await ask("summarise", job, BATCH_MS);
      if (plan.session !== session) throw new Error("Its answer makes no sense.");
      state.summarised.plan = plan;
      if (prompt) output.prompt = prompt;
    }),

    "experimental.chat.messages.transform": guarded(async (_, { messages }) => {
      const session = messages[0]?.info.sessionID;
      const state = session && (await stateOf(session));
      if (!state || state.isSubagent) return;
      // The summariser's input comes this way too. It never holds the latest summary.
      const { summarised } = state;
      state.summarised = undefined;
      const isForSummary = summarised && !summaryIn(messages);
      const plan = isForSummary ? summarised.plan : await planFor(session, state, messages);
      if (plan) apply(plan, messages);
    }),

    event: guarded(async ({ event }) => {
      const session = event.properties?.sessionID ?? event.properties?.info?.id;
      if (event.type === "session.idle") delete states.get(session)?.summarised;
      if (event.type === "session.deleted") await rm(planPath(session), { force: true });
    }),
  };
}
