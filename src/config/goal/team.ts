// The keys of a goal that say who works on it, and with what.
import * as z from 'zod/mini';
import type { McpServer } from '../../core/journal/agent.ts';
import { table } from '../parse/table.ts';
import { described, either, isTable, listOf, refined, scalar, text, type Value, yesOrNo } from '../parse/values.ts';

const MOST_CANDIDATES = 16;
const MOST_CHILDREN = 20;
/** A comma that is followed by another agent. One inside a command is not. */
const RUNG = /\s*,\s*(?=(?:claude|codex|gemini|opencode)(?:$|[:,])|cmd:|acp:)/;
const VARIABLE = /\$\{\w+\}/;
/** Whatever is in an argument or an address shows in the list of processes, so no secret is put there. */
const UNFILLED = {
  url: '"url" cannot hold a variable. Put it in "headers"',
  args: '"args" cannot hold a variable. Put it in "env", or write the server as one command line for the shell',
};

/** One agent, or several from the cheapest up. */
export const ladder = (): Value<string[]> =>
  refined(
    listOf(text('claude, codex, gemini or opencode, each with an optional :MODEL, acp:COMMAND or cmd:COMMAND')),
    (specs, refuse) => (specs.length > 0 ? specs.flatMap((spec) => spec.split(RUNG)) : refuse('it names no agent')),
  );

export const upTo = (least: number, most: number): Value<number> =>
  scalar(`a whole number from ${least} to ${most}`, (written) =>
    /^\d+$/.test(written) && +written >= least && +written <= most ? +written : undefined,
  );

const values = (): Value<Record<string, string>> => z.record(z.string(), text('text'));

const server = either<McpServer>(
  [
    refined(
      table({
        command: text('a program'),
        args: listOf(text('an argument')),
        env: values(),
        url: text('an address'),
        headers: values(),
        type: text('text'),
      }),
      ({ command, args = [], env = {}, url, headers = {} }, refuse): McpServer => {
        if (Boolean(command) === Boolean(url)) return refuse('an MCP server needs "command" or "url"');
        if (args.some((arg) => VARIABLE.test(arg))) return refuse(UNFILLED.args);
        if (VARIABLE.test(url ?? '')) return refuse(UNFILLED.url);
        return command ? { command, args, env } : { url: url ?? '', headers };
      },
    ),
    refined(text('a command or an address'), (line, refuse): McpServer => {
      if (!/^https?:\/\//.test(line)) return { command: '/bin/sh', args: ['-c', line], env: {} };
      return VARIABLE.test(line) ? refuse(UNFILLED.url) : { url: line, headers: {} };
    }),
  ],
  (input) => (isTable(input) ? 0 : 1),
);

const servers = refined(
  z.record(z.string(), server, { error: 'expected a name for each server, as in: docs: npx docs-mcp' }),
  (named, refuse) => {
    const bad = Object.keys(named).find((name) => !/^[a-z][a-z\d_-]{0,40}$/i.test(name) || name === 'pawl');
    return bad === undefined
      ? named
      : refuse('a server’s name is letters, digits, dashes and underscores, and not "pawl"', bad);
  },
);

export const TEAM_KEYS = {
  reporter: described(ladder(), 'Writes reports. Default: the builder.'),
  plan: described(
    either<boolean | 'review'>(
      [scalar('true, false or review', (word) => (word === 'review' ? word : undefined)), yesOrNo()],
      (input) => (input === 'review' ? 0 : 1),
    ),
    'Split the goal into features, and do one at a time. With "review", a person approves the plan first.',
  ),
  planner: described(ladder(), 'Writes the plan. Default: the builder.'),
  fanout: described(upTo(1, MOST_CANDIDATES), 'Candidates that work at once. Default: 1, or as many as are named.'),
  candidates: described(listOf(text('an agent')), 'The candidates’ agents, in turn. Default: the builder.'),
  approaches: described(listOf(text('an approach, in words')), 'The candidates’ approaches, in turn.'),
  judge: described(ladder(), 'Chooses among the candidates that pass, or "none". Default: the verifier.'),
  children: described(upTo(0, MOST_CHILDREN), 'Child goals that an agent may start through pawl mcp. Default: 0.'),
  guidance: described(text('words on how to work'), 'How to work, for every agent but the verifier and the judge.'),
  lessons: described(yesOrNo(), 'Whether agents get those of .pawl/lessons.md that apply. Default: true.'),
  skills: described(listOf(text('the name or path of a skill')), 'Skills that every agent gets.'),
  context: described(listOf(text('the path of a file')), 'Files whose text every agent gets.'),
  mcp: described(servers, 'MCP servers that every agent may use, by name.'),
};
