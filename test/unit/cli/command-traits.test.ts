// What happens before a command's own code runs. That code is replaced here.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { load } from '../../../src/cli/load.ts';
import { createProgram } from '../../../src/cli/program.ts';

const requirePersonFor = vi.fn();
const doesNothing = new Proxy({}, { get: (_, name) => (name === 'then' ? undefined : () => {}) });

beforeEach(() => {
  for (const name of Object.keys(load))
    vi.spyOn(load, name).mockResolvedValue(name === 'requireUser' ? { requirePersonFor } : doesNothing);
});
afterEach(() => vi.unstubAllEnvs());

/** Every command and subcommand, with a word for each argument that it needs. */
function listCommands(parent = createProgram(), words = []) {
  return parent.commands.flatMap((command) => {
    const path = [...words, command.name()];
    const args = command.registeredArguments.filter(({ required }) => required).map(() => 'x');
    const flags = command.options.map(({ long }) => long);
    return [{ name: path.join(' '), line: [...path, ...args], flags }, ...listCommands(command, path)];
  });
}

const run = (line) => createProgram().parseAsync(line, { from: 'user' });

test('the commands that only a person may use check who is calling', async () => {
  for (const { line } of listCommands()) await run(line);
  expect(requirePersonFor.mock.calls.flat().join(' ')).toBe(
    'goal stop check apply fire tick serve every cancel pause state tune worker demo gc',
  );
});

test('the commands that drive runs pass --unconfined on as a variable, and only if it is given', async () => {
  const passing = [];
  for (const { name, line } of listCommands().filter(({ flags }) => flags.includes('--unconfined'))) {
    vi.stubEnv('PAWL_UNCONFINED', undefined);
    await run(line);
    expect(process.env.PAWL_UNCONFINED).toBeUndefined();
    await run([...line, '--unconfined']);
    if (process.env.PAWL_UNCONFINED === '1') passing.push(name);
  }
  expect(passing.join(', ')).toBe(
    'resume, approve, revise, land, pr, fire, tick, serve, eval run, tune, worker, demo, audit',
  );
});
