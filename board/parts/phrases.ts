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

export function usageText(usage: Usage): string {
  const { tokens, costUsd } = usage;
  const parts = [tokens !== null && `${formatCount(tokens)} tokens`, costUsd !== null && formatCost(usage)];
  return parts.filter(Boolean).join(' · ') || 'not reported';
}

/** Removes a final sentence that suggests a CLI command, because the board has a button for that command. */
export function stripCommandHint(text: string): string {
  return text.replace(/ To (hand it back|read or edit it): pawl \w+ \w+$/, '');
}
