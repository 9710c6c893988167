// A scripted model on loopback that speaks the Anthropic Messages and OpenAI Responses APIs.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropicMessages, openaiResponses, type Reply, type Usage } from './dialects.ts';

/** The reply to one request. It ends the agent's turn unless it calls a tool. */
export interface Step {
  text?: string;
  /** Runs a command with the agent's shell tool. */
  shell?: string;
  /** Creates a file with the agent's editing tool. */
  write?: { path: string; content: string };
  /** Hands over a structured answer, in the way that the CLI asks for one. */
  answer?: unknown;
  call?: Reply['call'];
  /** Fails the request. `error` is the body's error object. */
  fail?: { status: number; error: object; headers?: Record<string, string> };
  usage?: Partial<Usage>;
  delayMs?: number;
}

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

export async function startModel(script: Script) {
  const requests: Seen[] = [];
  const server = http.createServer(async (request, response) => {
    const api = /\/(messages|responses)(\?|$)/.exec(request.url ?? '')?.[1];
    if (!api || request.method !== 'POST') return void response.writeHead(404).end();
    const body = await readText(request);
    const asked = JSON.parse(body);
    const seen = { body, headers: request.headers, tools: toolNames(asked) };
    const number = requests.push(seen);
    const step = Array.isArray(script) ? script[Math.min(number, script.length) - 1] : script(seen);
    await sleep(step.delayMs ?? 0);
    if (step.fail) {
      response.writeHead(step.fail.status, { 'content-type': 'application/json', ...step.fail.headers });
      return void response.end(JSON.stringify({ type: 'error', error: step.fail.error }));
    }
    const reply = { id: String(number), model: asked.model, usage: { ...USAGE, ...step.usage } };
    const events =
      api === 'messages'
        ? anthropicMessages({ ...reply, ...forClaude(step) })
        : openaiResponses({ ...reply, ...forCodex(step, seen.tools) });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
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

/** Codex offers tools in namespaces, and some of them inside the input. */
function toolNames(holder): string[] {
  const offered = [...(holder.tools ?? []), ...(holder.input ?? []).filter((item) => item.tools)];
  return offered.flatMap((tool) => (tool.tools ? toolNames(tool) : (tool.name ?? tool.type)));
}

function forClaude({ text, shell, write, answer, call }: Step): Pick<Reply, 'text' | 'call'> {
  if (shell) return { text, call: { name: 'Bash', input: { command: shell } } };
  if (write) return { text, call: { name: 'Write', input: { file_path: write.path, content: write.content } } };
  return { text, call: answer ? { name: 'StructuredOutput', input: answer } : call };
}

function forCodex({ text, shell, write, answer, call }: Step, tools: string[]): Pick<Reply, 'text' | 'call'> {
  // Most models reach their tools through one `exec` tool that runs JavaScript.
  const use = (name: string, input: unknown) =>
    tools.includes(name)
      ? { name, input }
      : { name: 'exec', input: `text(await tools.${name}(${JSON.stringify(input)}))` };
  if (shell) return { text, call: use('exec_command', { cmd: shell }) };
  if (write) {
    const lines = write.content.trimEnd().replace(/^/gm, '+');
    return {
      text,
      call: use('apply_patch', `*** Begin Patch\n*** Add File: ${write.path}\n${lines}\n*** End Patch\n`),
    };
  }
  return { text: answer ? JSON.stringify(answer) : text, call };
}
