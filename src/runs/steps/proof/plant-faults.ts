import type { PlantedFault, TreeFacts } from '../../../core/journal/facts.ts';
import { factsOf, headOf } from '../../../core/journal/selectors.ts';
import {
  faultTimeoutMs,
  isCounted,
  isNoticed,
  mostInformative,
  reactionToLogic,
} from '../../../core/learning/audit/check-results.ts';
import { chooseWitnesses, faultsFor, plantableFiles } from '../../../core/proof/reruns/faults.ts';
import { MOST_FAULTS, mayRepeat, plantingMs, slowestForPlantingMs } from '../../../core/proof/reruns/limits.ts';
import { allPass, countRun, localChecksRunning } from '../../../core/proof/reruns/results.ts';
import { oneLine } from '../../../core/shared/text.ts';
import { applyMutation } from '../../../core/source/mutations.ts';
import { listFiles, readVersions } from '../../../workspace/git/objects.ts';
import { recordFacts, type StepContext } from '../../context.ts';
import { rerun, rerunOnChange } from '../../exec/rerun.ts';

const NONE: TreeFacts['faults'] = { planted: [], untried: 0 };

/** Plants faults in the lines that the change wrote, one at a time, and runs the tests that are about the change. */
export async function plantFaults(step: StepContext): Promise<void> {
  recordFacts(step.context, { faults: await measure(step) });
}

async function measure(step: StepContext): Promise<TreeFacts['faults']> {
  const { repository, journal, mask } = step.context;
  const { state } = journal;
  const head = headOf(state);
  const { reading } = factsOf(state, head);
  const files = plantableFiles(state);
  const sources = head.changes.filter(({ path }) => files.includes(path));
  const faults = faultsFor(await readVersions(repository, state.spec.origin.tree, sources));
  if (!reading || faults.length === 0) return NONE;

  const chosen = chooseWitnesses(state, reading, await listFiles(repository, head.tree));
  const checks = localChecksRunning(state, chosen);
  const request = { purpose: 'planted-faults', checks, chosen, width: 'tests', whole: 'never' } as const;
  const slowest = slowestForPlantingMs(state);
  const control = await rerunOnChange(step, { ...request, timeoutMs: slowest });
  const works =
    control && !control.whole && allPass(state, control.results) && control.results.some((each) => countRun(each) > 0);
  if (!works || control.results.some(({ ms }) => ms > slowest)) return NONE;

  const timeoutMs = faultTimeoutMs(control.results, state.spec.goal.checkTimeoutMs);
  const limits = { least: 1, most: MOST_FAULTS, ms: plantingMs(state) };
  const shown = (line: string): string => oneLine(mask(line), 200);
  const planted: PlantedFault[] = [];
  const times: number[] = [];
  for (const fault of faults) {
    if (!mayRepeat(limits, times)) break;
    const edit = [{ file: fault.file, change: (text: string): string => applyMutation(text, fault) }];
    const run = await rerun(step, { ...request, tree: head.tree, edit, timeoutMs });
    if (!run) break;
    times.push(run.ms);
    const reactions = run.results.map((result) => reactionToLogic(control.results, result, true, () => undefined));
    const reaction = mostInformative(reactions) ?? 'missed';
    const { file, line, before, after } = fault;
    if (isCounted(reaction))
      planted.push({ file, line, before: shown(before), after: shown(after), noticed: isNoticed(reaction) });
  }
  return { planted, untried: faults.length - times.length };
}
