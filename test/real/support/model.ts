// A scripted model on loopback that speaks the Anthropic Messages, OpenAI Responses and Gemini APIs.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropicMessages, geminiContent, openaiResponses, type Reply, type Usage } from './dialects.ts';
import { forClaude, forCodex, forCopilot, forGemini, forOpencode, forPi, type Step } from './moves.ts';

export interface Seen {
  body: string;
  headers: http.IncomingHttpHeaders;
  tools: string[];
}

/** Steps are taken in order, and the last one repeats. A function chooses by what was asked. */
export type Script = Step[] | ((request: Seen) => Step);

const USAGE: Usage = { input: 1000, cached: 400, cacheWrite: 0, output: 50 };
/** What pawl counts for a reply whose step sets no usage. */
export const TOKENS_A_REPLY = USAGE.input + USAGE.output;

/** Without a model named, Gemini CLI asks a small model which model should do the work. */
const ROUTING: Step = { text: JSON.stringify({ complexity_reasoning: 'Small.', complexity_score: 1 }) };

export async function startModel(script: Script) {
  const requests: Seen[] = [];
  let taken = 0;
  const server = http.createServer(async (request, response) => {
    const api = /[/:](messages|responses|streamGenerateContent|generateContent)(\?|$)/.exec(request.url ?? '')?.[1];
    if (!api || request.method !== 'POST') return void response.writeHead(404).end();
    const body = await readText(request);
    const asked = JSON.parse(body);
    const seen = { body, headers: request.headers, tools: toolNames(asked) };
    const number = requests.push(seen);
    const next = () => (Array.isArray(script) ? script[Math.min(++taken, script.length) - 1] : script(seen));
    const step = api === 'generateContent' ? ROUTING : next();
    await sleep(step.delayMs ?? 0);
    if (step.fail) {
      response.writeHead(step.fail.status, { 'content-type': 'application/json', ...step.fail.headers });
      const { status: code, error } = step.fail;
      return void response.end(
        JSON.stringify(api.endsWith('Content') ? { error: { code, ...error } } : { type: 'error', error }),
      );
    }
    const model = asked.model ?? /models\/([^:]+)/.exec(request.url)?.[1];
    const text = replyText(api, seen, step, { id: String(number), model, usage: { ...USAGE, ...step.usage } });
    response
      .writeHead(200, { 'content-type': api === 'generateContent' ? 'application/json' : 'text/event-stream' })
      .end(text);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function replyText(api: string, { headers, tools }: Seen, step: Step, reply: Reply) {
  if (api.endsWith('Content')) {
    const whole = JSON.stringify(geminiContent({ ...reply, ...forGemini(step) }));
    return api === 'generateContent' ? whole : `data: ${whole}\n\n`;
  }
  const forAnthropic = movesOf(headers['user-agent']);
  const events =
    api === 'messages'
      ? anthropicMessages({ ...reply, ...forAnthropic(step) })
      : openaiResponses({ ...reply, ...forCodex(step, tools) });
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}

/** Four CLIs speak Anthropic's API, each with its own tools. Copilot CLI names only the library that it uses. */
function movesOf(userAgent = '') {
  if (userAgent.includes('opencode')) return forOpencode;
  if (userAgent.startsWith('pi/')) return forPi;
  return userAgent.startsWith('Anthropic/JS') ? forCopilot : forClaude;
}

/** Codex offers tools in namespaces, and some of them inside the input. */
function toolNames(holder): string[] {
  const offered = [...(holder.tools ?? []), ...(holder.input ?? []).filter((item) => item.tools)];
  return offered.flatMap((tool) =>
    tool.tools ? toolNames(tool) : (tool.functionDeclarations?.map(({ name }) => name) ?? tool.name ?? tool.type),
  );
}
