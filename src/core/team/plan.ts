// A plan is a list that pawl holds. Whether a feature has passed is read off the run that worked on it.
import type { Snapshot } from '../checkpoint.ts';
import type { Check } from '../goal.ts';
import { bestOf, type RunState } from '../state.ts';
import { clip, oneLine, plain, shellQuote } from '../text.ts';
import type { Child, Feature, Plan } from './child.ts';

export const PLAN_LIMITS = { features: 500, check: 2000, setup: 8000 } as const;
/** The passed features' checks run this many to a shell, and such a batch has one check's timeout. */
const GUARDED_TOGETHER = 25;

const text = { type: 'string' };

export const PLAN_SCHEMA: Record<string, unknown> = {
  ...{ type: 'object', additionalProperties: false, required: ['features', 'setup'] },
  properties: {
    setup: text,
    features: {
      type: 'array',
      items: {
        ...{ type: 'object', additionalProperties: false, required: ['title', 'description', 'check'] },
        properties: { title: text, description: text, check: text },
      },
    },
  },
};

/** The plan in a planner's answer or a person's file, or what is wrong with it. */
export function readPlan(answer: unknown): Plan | string {
  const { features, setup } = Object(answer) as Record<string, unknown>;
  if (!Array.isArray(features) || features.length === 0) return 'It has no "features".';
  if (features.length > PLAN_LIMITS.features)
    return `It has ${features.length} features, and the limit is ${PLAN_LIMITS.features}.`;
  const words = (value: unknown): string => (typeof value === 'string' ? plain(value).trim() : '');
  const read = features.map((entry): Feature => {
    const { title, check, description } = Object(entry) as Record<string, unknown>;
    return {
      title: oneLine(words(title), 200),
      check: words(check),
      description: clip(words(description), 4000) || undefined,
    };
  });
  const lacking = read.findIndex(({ title, check }) => !title || !check || check.length > PLAN_LIMITS.check);
  if (lacking !== -1)
    return `Feature ${lacking + 1} needs a "title", and a "check" of at most ${PLAN_LIMITS.check} characters.`;
  if (words(setup).length > PLAN_LIMITS.setup) return `Its "setup" is longer than ${PLAN_LIMITS.setup} characters.`;
  return {
    features: [...new Map(read.map((feature) => [keyOf(feature), feature])).values()],
    setup: words(setup) || undefined,
  };
}

/** A feature whose title or check a person has changed is a new one. */
export function keyOf({ title, check }: Feature): string {
  return JSON.stringify([title, check]);
}

export interface Standing extends Feature {
  number: number;
  status: 'open' | 'passed' | 'set-aside';
  /** Its latest run. */
  child?: Child;
}

export function featuresOf({ plan, children, retryFrom }: RunState): Standing[] {
  const latest = new Map(children.map((child, at) => [child.key, { child, at }]));
  return (plan?.features ?? []).map((feature, index): Standing => {
    const { child, at = 0 } = latest.get(keyOf(feature)) ?? {};
    const { passed, unfinished = true } = child?.result ?? {};
    const status = passed ? 'passed' : !unfinished && at >= retryFrom ? 'set-aside' : 'open';
    return { ...feature, number: index + 1, status, child };
  });
}

export function featuresWith(state: RunState, status: Standing['status']): Standing[] {
  return featuresOf(state).filter((feature) => feature.status === status);
}

/** The last feature that passed since the run last took their work over. */
export function unadopted({ children, adopted }: RunState): Child | undefined {
  return children.slice(adopted).findLast(({ kind, result }) => kind === 'feature' && result?.passed);
}

/** What the next feature builds on. */
export function tipOf(state: RunState): Snapshot {
  const { commit, tree } = unadopted(state)?.result ?? bestOf(state);
  return { commit, tree };
}

/** A start-up script that fails must not stop the work that would make it succeed. */
export function setupWith(own: string | undefined, plan: Plan | undefined): string | undefined {
  const added = plan?.setup && `(eval ${shellQuote(plan.setup)}) || echo "The plan's set-up failed, and pawl goes on."`;
  return own && added ? `(eval ${shellQuote(own)}) && { ${added}; }` : (own ?? added);
}

const GUARD = [
  'bad=0; said=$(mktemp)',
  `feature() { if (PAWL_REPORT=$said.report; eval "$3") >"$said" 2>&1 </dev/null; then printf 'ok %s - %s\\n' "$1" "$2"; return; fi`,
  `  bad=1; printf 'not ok %s - %s\\n  ---\\n  message: |\\n' "$1" "$2"`,
  `  { printf 'Its check fails: %s\\n' "$3"; tail -n 15 "$said"; echo; } | cut -c1-300 | sed 's/^/    /'; echo '  ...'; }`,
].join('\n');

/** Checks that hold the passed features, each as a named test. They share a shell, so 200 of them stay quick. */
export function guardsOf(passed: readonly Standing[]): Check[] {
  return Array.from({ length: Math.ceil(passed.length / GUARDED_TOGETHER) }, (_, batch): Check => {
    const some = passed.slice(batch * GUARDED_TOGETHER, (batch + 1) * GUARDED_TOGETHER);
    const calls = some.map(
      ({ title, check }, at) => `feature ${at + 1} ${shellQuote(title.replace(/[\\#]/g, '\\$&'))} ${shellQuote(check)}`,
    );
    return {
      ...{ stage: 'test', generated: true, name: `the passed features ${some[0]?.number} to ${some.at(-1)?.number}` },
      run: [GUARD, `echo 1..${some.length}`, ...calls, 'rm -rf "$said" "$said.report"; exit $bad'].join('\n'),
    };
  });
}
