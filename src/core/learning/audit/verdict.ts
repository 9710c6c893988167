import { STAGES } from '../../goal/goal.ts';
import { countReactions } from './check-results.ts';
import type { AuditFacts } from './facts.ts';
import { loopFileReport } from './loop-gaps.ts';
import { nextSteps } from './next-steps.ts';
import { rateLoops, rateStages } from './ratings.ts';
import type { Audit } from './report.ts';

export function buildAudit(facts: AuditFacts): Audit {
  const { repository, checksFrom, checks, faults, obstacle } = facts;
  const tests = countReactions(faults.filter(({ kind }) => kind === 'logic').map(({ reaction }) => reaction));
  const stages = rateStages(facts, tests);
  const judged = {
    repository,
    stage: STAGES.findLast((stage) => stages[stage].status === 'yes') ?? null,
    stages,
    loops: rateLoops(facts, tests),
    tests,
    checksFrom,
    checks,
    faults,
    loopFiles: facts.loops.map((loop) => loopFileReport(loop, checks)),
    warnings: [...(obstacle ? [obstacle.why] : []), ...facts.warnings],
  };
  return { ...judged, next: nextSteps(facts, judged) };
}
