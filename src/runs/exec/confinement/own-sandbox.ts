// Whether a CLI's own sandbox can start on this machine. Where it cannot, every command of the agent fails with an error
// that only the model sees.
import { loadAgent } from '../../../agents/load-agent.ts';
import { CLI_NAMES } from '../../../agents/manifests.ts';
import { oneLine } from '../../../core/shared/text.ts';
import { runProgram } from '../../../process/program.ts';
import { sandboxRemedy, trySandbox } from '../../../process/sandbox/sandbox.ts';
import { type Env, which } from '../../../process/which.ts';
import { withTempFolder } from '../../../workspace/files.ts';

const PROBE_TIMEOUT_MS = 20_000;
/** The CLIs whose sandbox has started, by their paths, so that a process asks each only once. */
const STARTED = new Set<string>();

/** The cause and the remedy, if the sandbox of the agent that `spec` names cannot start. */
export async function whyOwnSandboxFails(spec: string, env: Env): Promise<string | undefined> {
  const [name = ''] = spec.split(':');
  const program = CLI_NAMES.includes(name) ? which(name, env) : undefined;
  if (!program || STARTED.has(program)) return undefined;
  const [, ...args] = (await loadAgent(name)).adapter.ownSandboxProbe ?? [];
  if (args.length === 0) return undefined;
  const { code, stderr, timedOut } = await withTempFolder((cwd) =>
    runProgram({ program, args, cwd, env, timeoutMs: PROBE_TIMEOUT_MS }),
  );
  if (code === 0) STARTED.add(program);
  // A slow machine proves nothing.
  if (code === 0 || timedOut) return undefined;
  const cause = oneLine(stderr.replace(/^WARNING:.*$/gm, ''), 300) || `it exited with ${code}`;
  const hasSandbox = !('error' in (await trySandbox(env, true)));
  return [
    `The sandbox of ${name} cannot start here, so ${name} could run no command: ${cause}`,
    sandboxRemedy(),
    hasSandbox ? 'Or add --sandbox, and pawl’s sandbox takes its place.' : 'Or use another agent.',
  ].join('\n');
}
