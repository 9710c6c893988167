// A plan is a list of features. Whether a feature has passed comes from the run that worked on it.

import type { Snapshot } from '../../journal/checkpoint.ts';
import type { Child, Feature, Plan } from '../../journal/child.ts';
import { bestOf, headOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { clip, formatList, oneLine, shellQuote, stripControlCharacters } from '../../shared/text.ts';

export const PLAN_LIMITS = { features: 500, check: 2000, setup: 8000 } as const;

const text = { type: 'string' };

export const PLAN_SCHEMA: Record<string, unknown> = {
  type: 'object',
  additionalProperties: false,
  required: ['features', 'setup'],
  properties: {
    setup: text,
    features: {
      type: 'array',
      items: {
        type: 'object',
        additionalProperties: false,
        required: ['title', 'description', 'check'],
        properties: { title: text, description: text, check: text },
      },
    },
  },
};

/** The plan in a planner's answer or a person's file, or what is wrong with it. */
export function readPlan(answer: unknown): Plan | { error: string } {
  const { features, setup } = Object(answer) as Record<string, unknown>;
  if (!Array.isArray(features) || features.length === 0) return { error: 'It has no "features".' };
  if (features.length > PLAN_LIMITS.features)
    return { error: `It has ${features.length} features, and the limit is ${PLAN_LIMITS.features}.` };
  const read = features.map((entry): Feature => {
    const { title, check, description, claimedDone } = Object(entry) as Record<string, unknown>;
    return {
      title: oneLine(readWords(title), 200),
      check: readWords(check),
      description: clip(readWords(description), 4000) || undefined,
      ...(String(claimedDone) === 'true' && { claimedDone: true }),
    };
  });
  const lacking = read.findIndex(({ title, check }) => !title || !check || check.length > PLAN_LIMITS.check);
  if (lacking !== -1)
    return {
      error: `Feature ${lacking + 1} needs a "title", and a "check" of at most ${PLAN_LIMITS.check} characters.`,
    };
  if (readWords(setup).length > PLAN_LIMITS.setup)
    return { error: `Its "setup" is longer than ${PLAN_LIMITS.setup} characters.` };
  return {
    features: [...new Map(read.map((feature) => [featureKey(feature), feature])).values()],
    setup: readWords(setup) || undefined,
  };
}

export function readWords(value: unknown): string {
  return typeof value === 'string' ? stripControlCharacters(value).trim() : '';
}

/** A feature's identity. If a person changes its title or its check, it is a new feature. */
export function featureKey({ title, check }: Feature): string {
  return JSON.stringify([title, check]);
}

export interface FeatureStatus extends Feature {
  number: number;
  status: 'open' | 'passed' | 'set-aside';
  /** The latest run that worked on the feature. */
  child?: Child;
}

export function featuresOf(state: RunState): FeatureStatus[] {
  const latest = new Map(state.subruns.children.map((child, at) => [child.key, { child, at }]));
  return (state.subruns.plan?.features ?? []).map((feature, index): FeatureStatus => {
    const { child, at = 0 } = latest.get(featureKey(feature)) ?? {};
    const { passed, unfinished = true } = child?.result ?? {};
    const gaveUp = !unfinished && at >= state.subruns.retryFrom;
    const unpassed = gaveUp ? 'set-aside' : 'open';
    const status = passed ? 'passed' : unpassed;
    return { ...feature, number: index + 1, status, child };
  });
}

export function featuresWith(state: RunState, status: FeatureStatus['status']): FeatureStatus[] {
  return featuresOf(state).filter((feature) => feature.status === status);
}

/** The last feature that has passed since the run last adopted the features' work. */
export function unadoptedFeature(state: RunState): Child | undefined {
  return state.subruns.children
    .slice(state.subruns.adopted)
    .findLast(({ kind, result }) => kind === 'feature' && result?.passed);
}

/** False until the features' work is adopted, and also if that work was refused and nothing better has followed. */
export function bestHasFeatures(state: RunState): boolean {
  const taken = state.work.checkpoints.findLastIndex(({ by }) => by === 'features');
  return taken !== -1 && state.work.best >= taken;
}

/** The titles of passed features whose checks passed before any work on them, and so prove nothing. */
export function greenBefore(state: RunState): string[] {
  return featuresWith(state, 'passed').flatMap(({ title, child }) => (child?.result?.greenBefore ? title : []));
}

export function describeGreenBefore(state: RunState): string | undefined {
  const titles = greenBefore(state).map((title) => `"${title}"`);
  return titles.length > 0
    ? `Nothing shows that ${formatList(titles)} ${titles.length === 1 ? 'is built: its check' : 'are built: their checks'} passed before the work.`
    : undefined;
}

/** What the agents of the set-aside features have asked, as sentences. */
export function featureQuestions(state: RunState): string[] {
  return featuresWith(state, 'set-aside').flatMap(({ title, child }) =>
    child?.result?.question ? `The agent of "${title}" is blocked: ${oneLine(child.result.question, 500)}` : [],
  );
}

/** The commit that the next feature builds on. A person's work is used whatever its rank, since it may be half done. */
export function nextFeatureBase(state: RunState): Snapshot {
  const head = headOf(state);
  const theirs = state.work.checkpoints.findLast(({ cause }) => cause === 'turn')?.by === 'person';
  const { commit, tree } =
    unadoptedFeature(state)?.result ?? (theirs && !head.judgement?.refusal ? head : bestOf(state));
  return { commit, tree };
}

/** The plan's start-up script, once it may run. An agent wrote it, so it is never used for the goal's own checks. */
export function startUpOf(state: RunState): string | undefined {
  return state.spec.goal.plan === 'review' && !state.subruns.planApproved ? undefined : state.subruns.plan?.setup;
}

/** A start-up script that fails must not stop the work that would make it succeed. */
export function setupWithStartUp(state: RunState): string | undefined {
  const own = state.spec.goal.setup;
  const script = startUpOf(state);
  const added = script && `(eval ${shellQuote(script)}) || echo "The plan's set-up failed, and pawl goes on."`;
  return own && added ? `(eval ${shellQuote(own)}) && { ${added}; }` : (own ?? added);
}
