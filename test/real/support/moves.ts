// What the scripted model does in a step, and the tool by which each CLI lets it.
import type { Reply, Usage } from './dialects.ts';

/** The reply to one request. It ends the agent's turn unless it calls a tool. */
export interface Step {
  text?: string;
  /** Runs a command with the agent's shell tool. */
  shell?: string;
  /** Creates a file with the agent's editing tool. */
  write?: { path: string; content: string };
  /** Reads the file at this path with the agent's own tool. */
  read?: string;
  /** Calls a tool of an MCP server. */
  mcp?: { server: string; tool: string; input: object };
  /** Hands over a structured answer, in the way that the CLI asks for one. */
  answer?: unknown;
  call?: Reply['call'];
  /** Fails the request. `error` is the body's error object. */
  fail?: { status: number; error: object; headers?: Record<string, string> };
  usage?: Partial<Usage>;
  delayMs?: number;
}

type Move = Pick<Reply, 'text' | 'call'>;

export function forClaude({ text, shell, write, read, mcp, answer, call }: Step): Move {
  if (shell) return { text, call: { name: 'Bash', input: { command: shell } } };
  if (write) return { text, call: { name: 'Write', input: { file_path: write.path, content: write.content } } };
  if (read) return { text, call: { name: 'Read', input: { file_path: read } } };
  if (mcp) return { text, call: { name: `mcp__${mcp.server}__${mcp.tool}`, input: mcp.input } };
  return { text, call: answer ? { name: 'StructuredOutput', input: answer } : call };
}

export function forCodex({ text, shell, write, read, mcp, answer, call }: Step, tools: string[]): Move {
  // Most models reach their tools through one `exec` tool that runs JavaScript.
  const use = (name: string, input: unknown) =>
    tools.includes(name)
      ? { name, input }
      : { name: 'exec', input: `text(await tools.${name}(${JSON.stringify(input)}))` };
  if (shell || read) return { text, call: use('exec_command', { cmd: shell ?? `cat ${read}` }) };
  if (mcp) return { text, call: use(`mcp__${mcp.server}__${mcp.tool}`, mcp.input) };
  if (write) {
    const lines = write.content.trimEnd().replace(/^/gm, '+');
    return {
      text,
      call: use('apply_patch', `*** Begin Patch\n*** Add File: ${write.path}\n${lines}\n*** End Patch\n`),
    };
  }
  return { text: answer ? JSON.stringify(answer) : text, call };
}

export function forGemini({ text, shell, write, read, mcp, answer, call }: Step): Move {
  if (shell) return { text, call: { name: 'run_shell_command', input: { command: shell } } };
  if (write) return { text, call: { name: 'write_file', input: { file_path: write.path, content: write.content } } };
  if (read) return { text, call: { name: 'read_file', input: { file_path: read } } };
  if (mcp) return { text, call: { name: `mcp_${mcp.server}_${mcp.tool}`, input: mcp.input } };
  return { text: answer ? JSON.stringify(answer) : text, call };
}

export function forOpencode({ text, shell, write, read, mcp, answer, call }: Step): Move {
  if (shell) return { text, call: { name: 'bash', input: { command: shell, description: 'Run' } } };
  if (write) return { text, call: { name: 'write', input: { filePath: write.path, content: write.content } } };
  if (read) return { text, call: { name: 'read', input: { filePath: read } } };
  if (mcp) return { text, call: { name: `${mcp.server}_${mcp.tool}`, input: mcp.input } };
  return { text: answer ? JSON.stringify(answer) : text, call };
}

export function forCopilot({ text, shell, write, read, mcp, answer, call }: Step): Move {
  if (shell) return { text, call: { name: 'bash', input: { command: shell, description: 'Run' } } };
  if (write) return { text, call: { name: 'create', input: { path: write.path, file_text: write.content } } };
  if (read) return { text, call: { name: 'view', input: { path: read } } };
  if (mcp) return { text, call: { name: `${mcp.server}-${mcp.tool}`, input: mcp.input } };
  return { text: answer ? JSON.stringify(answer) : text, call };
}

export function forPi({ text, shell, write, read, mcp, answer, call }: Step): Move {
  if (shell) return { text, call: { name: 'bash', input: { command: shell } } };
  if (write) return { text, call: { name: 'write', input: write } };
  if (read) return { text, call: { name: 'read', input: { path: read } } };
  if (mcp) return { text, call: { name: `mcp__${mcp.server.replaceAll('-', '_')}__${mcp.tool}`, input: mcp.input } };
  return { text: answer ? JSON.stringify(answer) : text, call };
}
