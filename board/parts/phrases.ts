import type { Usage } from '../../src/core/journal/agent.ts';
import { formatCost, formatCount } from '../../src/core/shared/units.ts';

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** A short name for an agent. A `cmd:` or `acp:` agent is named after its script or program. */
export function agentName(spec: string): string {
  const words = /^(?:cmd|acp):(.*)/s.exec(spec)?.[1]?.replace(/["']/g, '').trim().split(/\s+/);
  if (!words) return spec;
  const [program = '', script = program] = words.filter((word) => !/^-|^\w+=/.test(word));
  return baseName(/^(.*\/)?(node|bash|sh|python3?|npx)$/.test(program) ? script : program) || spec;
}

/** Short names by spec. Specs that would share a name also get the words in which they differ. */
export function agentNames(specs: readonly string[]): Map<string, string> {
  const distinct = [...new Set(specs)];
  const nameOf = (spec: string): string => {
    const name = agentName(spec);
    const alike = distinct.filter((other) => agentName(other) === name).map((other) => other.split(/\s+/));
    const own = spec.split(/\s+/).filter((word, at) => alike.some((words) => words[at] !== word));
    if (own.length === 0) return name;
    return own.some((word) => word.includes(name)) ? own.join(' ').replace(/^cmd:/, '') : `${name} ${own.join(' ')}`;
  };
  const names = distinct.map(nameOf);
  const isUnique = (name: string): boolean => names.indexOf(name) === names.lastIndexOf(name);
  return new Map(distinct.map((spec, at) => [spec, isUnique(names[at] as string) ? (names[at] as string) : spec]));
}

/** The page's labels for the keys and flags that the server's messages name. */
const FIELD_LABELS: Record<string, string> = {
  text: 'Goal',
  checks: 'Checks',
  check: 'Checks',
  repository: 'Repository',
  agent: 'Agent',
  verifier: 'Verifier',
  allow: 'May only change',
  fanout: 'Candidates',
  issue: 'From an issue',
  plan: 'Split it into features first',
  sandbox: 'Confine it in the sandbox',
  'open-pr': 'Open a pull request for proven work',
  onto: 'Branch',
  push: 'Also push it to origin',
  'budget.turns': 'Turns',
  'budget.cost': 'Dollars',
  'budget.tokens': 'Tokens',
  'budget.time': 'Time',
  'budget.files': 'Files',
  'budget.lines': 'Lines',
  'budget.agentTime': 'Agents’ time',
};

/** A refusal of a form, with the form's labels in the place of keys and flags. */
export function inPageWords(message: string): string {
  const label = (name: string): string | undefined =>
    Object.hasOwn(FIELD_LABELS, name) ? FIELD_LABELS[name] : undefined;
  return message
    .replace(/^[\w.]+(?=: )/gm, (key) => label(key) ?? key)
    .replace(/(?<=^|\s)(?:an? )?--([a-z-]+)/g, (flag, name: string) => (label(name) ? `“${label(name)}”` : flag));
}

export function usageText(usage: Usage): string {
  const { tokens, costUsd } = usage;
  const parts = [tokens !== null && `${formatCount(tokens)} tokens`, costUsd !== null && formatCost(usage)];
  return parts.filter(Boolean).join(' · ') || 'not reported';
}

/** Removes a final sentence that suggests a CLI command, because the board has a button for that command. */
export function stripCommandHint(text: string): string {
  return text.replace(/ To (hand it back|read or edit it|build it again): pawl \w+ [\w.-]+$/, '');
}
