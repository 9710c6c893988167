// Finds the tasks in a Markdown list such as spec-kit's tasks.md.
import type { Heading, ListItem, Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import type { Task } from '../../core/goal/task-list.ts';
import { oneLine } from '../../core/shared/text.ts';

const CHECKBOX = /^(?:- )?(?:~~)?\[([ xX~/-]?)\](?!\()\s*/;
/** The template has TXXX for tasks that are not numbered yet. */
const TASK_ID = /^[*`~[]*(T(?:ASK)?-?\d+(?:\.\d+)*[A-Za-z]?\d*|TXXX)\b[*`\]:.]*\s*/;
/** Begins with a struck-through id, or all of the name is struck through, but for a remark that says why. */
const STRUCK =
  /^[*`]*~~[*`[]*T(?:ASK)?-?[\dX]|^(?:\S*T\S*\d\S*\s+)?(?:\[\w+\]\s*)*~~[^~]+~~\s*(?:$|[(–—-].*\b(?:cancel|drop|defer|obsolete|remov|skip|not needed|no longer|won.?t))/i;
/** Kiro numbers its tasks, and marks the one in progress with `[-]`. For other tools that means cancelled. */
const CANCELLED_BOX = /^(?:- )?(?:\[-\](?!\*? +\d)|~~\[[^xX]?\])/;
/** A heading such as "T010-T014 Tests" is above tasks, and is not one. */
const ID_RANGE = /\bT(\d+)\s*(?:[-–~]|to|through)\s*T?(\d+)\b/;
const DEPENDS_ON = /\bdepends on:?\s((?:[\s,&–~-]|and|to|through|T?\d+[a-z]?)+)/gi;

/** A list item or a heading that may be a task. */
interface Candidate {
  /** Its first line, without the bullet and the checkbox. */
  line: string;
  id?: string;
  box?: string;
  isCancelled: boolean;
  isHeading: boolean;
  parent?: Nodes;
  start: number;
  end: number;
  /** The headings above it. */
  place: string[];
}

/**
 * The tasks are the checkboxes and headings that begin with an id such as T001, and the checkboxes in the same lists. Other
 * checkboxes are steps or reminders. With `anyCheckbox`, a file without such ids has a task for each outermost checkbox.
 */
export function findMarkdownTasks(text: string, anyCheckbox: boolean): Task[] {
  const source = text.replaceAll('\u00a0', ' ');
  const candidates = findCandidates(source);
  const boxes = candidates.filter(({ box }) => box !== undefined);
  const numberedLists = new Set(boxes.flatMap(({ id, parent }) => (id && parent) || []));
  const numberedBoxes = boxes.filter(({ id, parent }) => id || (parent && numberedLists.has(parent)));
  const numberedHeadings = candidates.filter(
    (heading) => heading.isHeading && heading.id && !numberedBoxes.some((box) => contains(heading, box)),
  );
  const numbered = candidates.filter((each) => numberedBoxes.includes(each) || numberedHeadings.includes(each));
  const chosen = numbered.length === 0 && anyCheckbox ? boxes : numbered;
  const outermost = chosen.filter((inner) => !chosen.some((outer) => contains(outer, inner)));
  const cancelled = candidates.filter(({ isCancelled }) => isCancelled);
  const wanted = outermost.filter((each) => !cancelled.some((outer) => outer === each || contains(outer, each)));
  return wanted.map((candidate, at) => toTask(candidate, at, source));
}

function contains(outer: Candidate, inner: Candidate): boolean {
  return outer.start < inner.start && inner.start < outer.end;
}

function findCandidates(source: string): Candidate[] {
  const found: Candidate[] = [];
  let above: { depth: number; candidate: Candidate }[] = [];
  const add = (node: Heading | ListItem, parent?: Nodes): Candidate => {
    const start = node.children[0]?.position?.start.offset ?? node.position?.end.offset ?? 0;
    const end = node.position?.end.offset ?? start;
    const [first = ''] = source.slice(start, end).split('\n');
    const line = first.replace(CHECKBOX, '').trim();
    const box = line ? CHECKBOX.exec(first)?.[1] : undefined;
    const isHeading = node.type === 'heading';
    const candidate: Candidate = {
      line,
      id: isHeading && ID_RANGE.test(line) ? undefined : TASK_ID.exec(line)?.[1],
      box,
      isCancelled: CANCELLED_BOX.test(first) || (STRUCK.test(line) && box?.toLowerCase() !== 'x'),
      isHeading,
      parent,
      start,
      end: isHeading ? source.length : end,
      place: above.map((heading) => heading.candidate.line),
    };
    found.push(candidate);
    return candidate;
  };
  const visit = (node: Nodes, parent?: Nodes): void => {
    if (node.type === 'heading') {
      // A heading's section ends at the next heading that is not below it.
      for (const { depth, candidate } of above)
        if (depth >= node.depth) candidate.end = node.position?.start.offset ?? 0;
      above = above.filter(({ depth }) => depth < node.depth);
      above.push({ depth: node.depth, candidate: add(node) });
    }
    if (node.type === 'listItem') add(node, parent);
    if ('children' in node) for (const child of node.children) visit(child, node);
  };
  visit(fromMarkdown(source));
  return found;
}

function toTask({ line, id, box = '', start, end, place }: Candidate, at: number, source: string): Task {
  const written = source.slice(start, end).replace(CHECKBOX, '').trim();
  // [P] says that the task may be done in parallel with others.
  const name = line.replace(TASK_ID, '').replace(/^\[P\]\s*/, '');
  const title = oneLine(`${id ?? ''} ${name}`, 200);
  const saysMore = written !== line || !title.endsWith(name);
  return {
    id: id === undefined || id === 'TXXX' ? `#${at + 1}` : id,
    title,
    description: [place.length > 0 && `Part of: ${place.join(' › ')}`, saysMore && written]
      .filter(Boolean)
      .join('\n\n'),
    claimedDone: box.toLowerCase() === 'x',
    needs: [...written.matchAll(DEPENDS_ON)].flatMap(([, ids = '']) => idsIn(ids)),
  };
}

/** The ids in a text such as "T003, T010-T012". */
function idsIn(text: string): string[] {
  const inRanges = [...text.matchAll(new RegExp(ID_RANGE, 'g'))].flatMap(([, first = '', last = '']) => {
    const length = Math.min(Number(last) - Number(first) + 1, 1000);
    return Array.from({ length }, (_, at) => `T${String(Number(first) + at).padStart(first.length, '0')}`);
  });
  return [...new Set([...(text.match(/T\d+[A-Za-z]?\b/g) ?? []), ...inRanges])];
}
