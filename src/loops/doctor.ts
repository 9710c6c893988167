// The part of `pawl doctor` that tries the forge's token against what each loop needs. It only reads.
import { FORGE_NEEDS, type NeedFinding, needsOfLoop } from '../core/forge/needs.ts';
import { errorMessage, PawlError } from '../core/shared/errors.ts';
import type { Env } from '../process/which.ts';
import type { SetupFinding } from '../runs/doctor.ts';
import { openProjectForge, type Project, withProject } from './project.ts';
import { isPolled } from './triggers/forge-events.ts';

const SENTENCE_STARTS: Record<NeedFinding['status'], string> = {
  missing: 'The token cannot',
  partial: 'The token can only partly',
  unknown: 'pawl cannot tell whether the token can',
  granted: 'The token can',
};

/** One finding for each loop that uses the forge. None is a `problem`, because goals still run. */
export async function examineLoops(cwd: string, env: Env): Promise<SetupFinding[]> {
  try {
    return await withProject(cwd, env, {}, examineProject);
  } catch (error) {
    // Other findings say what is wrong with the checkout, its settings or the store.
    if (error instanceof PawlError) return [];
    throw error;
  }
}

async function examineProject(project: Project): Promise<SetupFinding[]> {
  const loops = project.catalog.definitions
    .map(({ loop }) => ({ name: loop.name, needs: needsOfLoop(loop, isPolled(project, loop)) }))
    .filter(({ needs }) => needs.length > 0);
  if (loops.length === 0) return [];
  try {
    const forge = await openProjectForge(project);
    const findings = await forge.checkNeeds([...new Set(loops.flatMap(({ needs }) => needs))]);
    return loops.map(({ name, needs }) => {
      const own = needs.flatMap((need) => findings.filter((finding) => finding.need === need));
      return describeLoop(`${name}, on ${forge.repository}`, own);
    });
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    const names = loops.map(({ name }) => name).join(', ');
    return [{ subject: 'token', status: 'note', detail: `For ${names}:\n${errorMessage(error)}` }];
  }
}

function describeLoop(heading: string, findings: readonly NeedFinding[]): SetupFinding {
  const granted = findings.filter(({ status }) => status === 'granted').map(({ need }) => FORGE_NEEDS[need]);
  const doubts = findings
    .filter(({ status }) => status !== 'granted')
    .map(({ need, status, detail = '' }) => `${SENTENCE_STARTS[status]} ${FORGE_NEEDS[need]}. ${detail}`.trim());
  const lines = [`For ${heading}:`, ...doubts];
  if (granted.length > 0) lines.push(`${SENTENCE_STARTS.granted} ${granted.join(', ')}.`);
  return { subject: 'token', status: doubts.length > 0 ? 'note' : 'ok', detail: lines.join('\n') };
}
