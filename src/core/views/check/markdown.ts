// A check's report in Markdown, for a comment or a job summary.

import type { RunState } from '../../journal/state.ts';
import { EVIDENCE_LABELS, evidenceFor } from '../../proof/evidence.ts';
import { codeBlock, escapeMarkdown, markdownTable } from '../../shared/markdown.ts';
import { clip, stripControlCharacters } from '../../shared/text.ts';
import { count } from '../../shared/units.ts';
import { checkpointWithProof } from '../detail.ts';
import { buildRunResult } from '../result.ts';
import type { CheckNote } from './notes.ts';
import { listCheckNotes } from './notes.ts';

/** GitHub takes 65,536 characters in a comment. */
const MOST_NOTES = 12;
const NOTE_CHARACTERS = 1000;

const HEADINGS: Record<CheckNote['level'], string> = { error: 'Failures', warning: 'For a person', note: 'Notes' };

export function checkAsMarkdown(state: RunState): string {
  const { id, outcome, reason, checked = '', base, commit, files, warnings } = buildRunResult(state);
  const notes = listCheckNotes(state).filter(({ rule }) => rule !== outcome);
  const sections = Object.entries(HEADINGS).flatMap(([level, heading]) => {
    const own = notes.filter((note) => note.level === level);
    const more = own.length > MOST_NOTES ? [`And ${own.length - MOST_NOTES} more.`] : [];
    return own.length > 0 ? [`### ${heading}`, ...own.slice(0, MOST_NOTES).flatMap(noteParagraphs), ...more] : [];
  });
  const paragraphs = [
    `## pawl check: ${outcome}`,
    escapeMarkdown(reason, 2000),
    ...sections,
    ...proofParagraphs(state),
    ...warnings.slice(0, MOST_NOTES).map((warning) => `> ${escapeMarkdown(warning)}`),
    `Run ${id} judged ${escapeMarkdown(checked)}: ${count(files.length, 'file')}, from ${base.slice(0, 8)} to ${commit.slice(0, 8)}.`,
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

function noteParagraphs({ title, text, file, line }: CheckNote): string[] {
  const place = file ? ` in ${escapeMarkdown(line ? `${file}:${line}` : file, 200)}` : '';
  return [`**${escapeMarkdown(title, 200)}**${place}`, codeBlock(clip(stripControlCharacters(text), NOTE_CHARACTERS))];
}

function proofParagraphs(state: RunState): string[] {
  const checkpoint = checkpointWithProof(state);
  if (!checkpoint) return [];
  const rows = evidenceFor(state, checkpoint).map(({ part, status, detail }) => [
    EVIDENCE_LABELS[part],
    status,
    escapeMarkdown(detail, 600),
  ]);
  return ['### The proof', markdownTable([['Part', 'Status', 'What pawl saw'], ...rows])];
}
