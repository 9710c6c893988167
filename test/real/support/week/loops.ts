// The four ready-made loops at `auto`, with timers and limits that fit a week into minutes.
import { agentFor, verifierFor } from './agents.ts';
import { CHECK } from './repository.ts';

/** The bugs cost more than bug-fixer's day allows, and the hard bug more than one of its runs may spend. */
export const LIMITS = {
  'issue-triage': { tokens: 1_500_000, runs: 60, runTokens: 100_000 },
  'bug-fixer': { tokens: 2_000_000, runs: 30, runTokens: 500_000 },
  'pr-babysitter': { tokens: 2_000_000, runs: 30, runTokens: 300_000 },
  'ci-sweeper': { tokens: 2_000_000, runs: 8, runTokens: 500_000 },
};

export async function addLoops(p) {
  // The pattern issue-triage brings bug-fixer with it, which is then written again with its own agent.
  for (const [loop, { tokens, runs }] of Object.entries(LIMITS)) {
    const flags = ['--agent', agentFor(p, loop).spec, '--check', CHECK, '--no-sandbox', '--force'];
    const { code, stderr } = await p.pawl(['init', loop, ...flags]);
    if (code !== 0) throw new Error(stderr);
    p.raise(loop);
    const file = `.pawl/loops/${loop}.md`;
    const text = p
      .read(file)
      .replace(/^verifier: .*/m, `verifier: ${verifierFor(p, loop).spec}`)
      .replace(/every: \d+m/, 'every: 4s')
      .replace(/(github: \[\w+\])/, '$1, poll: 5s')
      .replace(/^maxWaiting: .*/m, 'maxWaiting: 15')
      .replace(/^daily: .*/m, `daily: { tokens: ${tokens}, runs: ${runs} }`);
    p.write({ [file]: text });
  }
  // It is about noon there, so that the whole test is one day of the budgets.
  const hoursAhead = 12 - new Date().getUTCHours();
  p.env.TZ = `Etc/GMT${hoursAhead > 0 ? '-' : '+'}${Math.abs(hoursAhead)}`;
}
