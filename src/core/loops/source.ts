// The kinds of source.
import { formatList } from '../shared/text.ts';
import { formatDuration } from '../shared/units.ts';

export interface Endpoint {
  url: string;
  status: number;
  contains: string[];
}

/** `sinceMs` leaves out everything that last changed longer ago than that. */
export type Source =
  | { kind: 'command'; run: string; timeoutMs: number }
  | { kind: 'issues'; labels: string[]; sinceMs?: number; related: boolean }
  | { kind: 'pulls'; labels: string[]; sinceMs?: number; needsWork: boolean }
  /** With no branch, the failures of every branch. */
  | { kind: 'failed-runs'; branch?: string; sinceMs: number; workflows: string[] }
  /** With no `sinceMs`, what was merged since the last tag. */
  | { kind: 'merged'; sinceMs?: number }
  | { kind: 'comments'; sinceMs: number }
  | { kind: 'slack'; channel: string; tokenEnv: string; sinceMs: number }
  | { kind: 'http'; endpoints: Endpoint[]; retryMs: number }
  | { kind: 'packages'; ignore: string[] };

export type SourceOf<Kind extends Source['kind']> = Extract<Source, { kind: Kind }>;

export const FORGE_SOURCES = ['issues', 'pulls', 'failed-runs', 'merged', 'comments'] as const;

export function isFromForge({ kind }: Source): boolean {
  return (FORGE_SOURCES as readonly string[]).includes(kind);
}

/** Whether people outside the team can write the text of the source's items. */
export function isOutside(source: Source): boolean {
  return isFromForge(source) || source.kind === 'slack';
}

/** Explains to the user why a source lists no items. */
export function whyEmpty(source: Source): string {
  const since = 'sinceMs' in source && source.sinceMs ? ` in the last ${formatDuration(source.sinceMs)}` : '';
  const labelled = 'labels' in source && source.labels.length > 0 ? ` labelled ${formatList(source.labels)}` : '';
  const changedOrExists = since ? `has changed${since}` : 'exists';
  switch (source.kind) {
    case 'command':
      return `\`${source.run}\` printed no item.`;
    case 'issues':
      return `No open issue${labelled} ${changedOrExists}.`;
    case 'pulls':
      return `No open pull request${labelled} ${source.needsWork ? 'has failed CI, a conflict or a new review comment' : changedOrExists}.`;
    case 'failed-runs':
      return source.branch
        ? `No workflow is red on ${source.branch}.`
        : `No workflow that failed${since} is still red.`;
    case 'merged':
      return `No pull request was merged${since || ' since the last tag'}.`;
    case 'comments':
      return `Nobody has commented on an issue or a pull request${since}.`;
    case 'slack':
      return `Nobody has written in ${source.channel}${since}.`;
    case 'http':
      return 'Every endpoint answers as it should.';
    case 'packages':
      return 'Every dependency in package.json is up to date.';
  }
}
