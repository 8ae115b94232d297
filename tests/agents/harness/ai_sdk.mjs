// Reads a job from standard input: {outputs} records a run, {model} or {ui} resumes messages,
// and {prune, toolCalls} prunes each of several lists.
import { json } from "node:stream/consumers";
import * as ai from "ai";
import { MockLanguageModelV4, convertArrayToReadableStream } from "ai/test";

globalThis.AI_SDK_LOG_WARNINGS = false;
const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

function written(type, id, delta, providerMetadata) {
  return [
    { type: `${type}-start`, id },
    { type: `${type}-delta`, id, delta },
    { type: `${type}-end`, id, providerMetadata },
  ];
}

async function record(outputs) {
  let step = 0;
  const doStream = async () => {
    const disk = step++;
    const calls = disk < outputs.length;
    const input = JSON.stringify({ disk });
    const chunks = [
      ...written("reasoning", "r", `Disk ${disk} is next.`, { anthropic: { signature: "S" } }),
      ...written("text", "t", calls ? "Looking." : "Disk 3 is full."),
      ...(calls ? [{ type: "tool-call", toolCallId: `c${disk}`, toolName: "inspect", input }] : []),
      { type: "finish", finishReason: { unified: calls ? "tool-calls" : "stop" }, usage },
    ];
    return { stream: convertArrayToReadableStream(chunks) };
  };
  const inspect = ai.tool({
    inputSchema: ai.jsonSchema({ type: "object" }),
    execute: async ({ disk }) => outputs[disk] ?? Promise.reject(new Error("No such disk.")),
  });
  const prompt = { id: "u", role: "user", parts: [{ type: "text", text: "Which disk is full?" }] };
  const messages = await ai.convertToModelMessages([prompt]);
  const run = ai.streamText({
    model: new MockLanguageModelV4({ doStream }),
    messages,
    tools: { inspect },
    stopWhen: ai.stepCountIs(outputs.length + 1),
    onError() {},
  });
  let reply;
  const stream = run.toUIMessageStream({ generateMessageId: () => "a" });
  for await (reply of ai.readUIMessageStream({ stream }));
  return { model: [...messages, ...(await run.responseMessages)], ui: [prompt, reply] };
}

async function resume({ model: stored, ui }) {
  const messages = ui
    ? await ai.convertToModelMessages(await ai.validateUIMessages({ messages: ui }))
    : stored.map((message) => ai.modelMessageSchema.parse(message));
  const content = [{ type: "text", text: "Resumed." }];
  const doGenerate = { content, finishReason: { unified: "stop" }, usage, warnings: [] };
  const model = new MockLanguageModelV4({ doGenerate });
  messages.push({ role: "user", content: "Go on." });
  await ai.generateText({ model, messages, allowSystemInMessages: true });
  return model.doGenerateCalls[0].prompt.slice(0, -1);
}

const job = await json(process.stdin);
const pruned = job.prune?.map((messages) => ai.pruneMessages({ messages, toolCalls: job.toolCalls }));
console.log(JSON.stringify(pruned ?? (await (job.outputs ? record(job.outputs) : resume(job)))));
