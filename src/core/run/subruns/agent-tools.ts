// The tools that pawl gives an agent inside a run. None of them approves anything or changes the run's own goal.
import * as z from 'zod/mini';

const id = z.string().check(z.describe('The id of a child'));
const words = (about: string, most: number): z.ZodMiniString<string> =>
  z.string().check(z.minLength(1), z.maxLength(most), z.describe(about));

export const RUN_TOOLS = {
  start_child: {
    description:
      'Start a child goal, which another agent pursues in its own worktree from your files as they are now. It spends your budget, stays inside your scope, and is stopped when your turn ends. Returns its id at once.',
    input: {
      goal: words('What is to be done, in full: the child knows nothing else', 16_000),
      checks: z
        .array(words('A shell command', 2000))
        .check(z.minLength(1), z.maxLength(10), z.describe('Commands that exit 0 when it is done')),
      allow: z.optional(
        z.array(words('A glob', 500)).check(z.maxLength(50), z.describe('The only paths that it may change')),
      ),
    },
  },
  wait_for_child: {
    description: 'Wait up to 45 seconds for a child to end, and say how it stands. Call it again if it has not ended.',
    input: { id },
  },
  apply_child: { description: 'Bring the change of a child that has ended into your worktree.', input: { id } },
  send_note: {
    description: 'Send a child a note, which reaches its next turn.',
    input: { id, text: words('The note', 16_000) },
  },
  read_transcript: { description: 'Read the end of what a child’s agent and checks have printed.', input: { id } },
  update_summary: {
    description: 'Say in a sentence or two where your work stands. People see it in pawl show.',
    input: { text: words('The summary', 1000) },
  },
};

export type RunTool = keyof typeof RUN_TOOLS;
export type InputOf<Tool extends RunTool> = z.output<z.ZodMiniObject<(typeof RUN_TOOLS)[Tool]['input']>>;

/** One line of JSON each way, over the socket in PAWL_SOCKET. */
export type ToolReply = { value: unknown } | { error: string };

export function readToolCall(line: string): { tool: RunTool; input: unknown } | { error: string } {
  try {
    const { tool, input } = JSON.parse(line);
    if (!Object.hasOwn(RUN_TOOLS, tool)) return { error: `The tools are ${Object.keys(RUN_TOOLS).join(', ')}.` };
    const read = z.strictObject(RUN_TOOLS[tool as RunTool].input).safeParse(input);
    if (read.success) return { tool, input: read.data };
    const places = read.error.issues.flatMap((issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => `the unknown key "${key}"`)
        : issue.path.join('.') || 'its keys',
    );
    return { error: `The input is wrong at ${places.join(', ')}.` };
  } catch {
    return { error: 'The call is not a JSON object.' };
  }
}
