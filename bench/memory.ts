import { atMost, type Figure } from './figure.ts';
import { peakMeter } from './peak.ts';
import { pawlGoal, withProject } from './project.ts';

const BYTES = 500_000_000;
const FLOODS: Record<string, string> = {
  'lines of 80 bytes': `yes ${'x'.repeat(79)}`,
  'JSON lines of 1 kB': `yes '{"type":"note","text":"${'x'.repeat(974)}"}'`,
  'one line': "tr '\\0' x < /dev/zero",
};

/** The peak resident memory of pawl's process over a whole run, proof included, while the agent prints `BYTES` of output. */
export async function memory(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [shape, flood] of Object.entries(FLOODS)) {
    figures.push(atMost(`Peak memory, ${BYTES / 1e6} MB as ${shape}`, await peakMegabytes(flood), 150, ' MB', 0));
  }
  return figures;
}

function peakMegabytes(flood: string): Promise<number> {
  return withProject({ 'agent.sh': `${flood} | head -c ${BYTES} && touch printed\n` }, async (project) => {
    const { node, megabytes } = peakMeter(project);
    const flags = ['--agent', 'cmd:bash agent.sh', '--check', 'test -f printed'];
    const { outcome, reason } = await pawlGoal(project, flags, node);
    if (outcome !== 'met') throw new Error(`The agent did not print all that it should: ${reason}`);
    return megabytes();
  });
}
