import type { Audit, CheckReport, Rating } from '../../core/learning/audit/report.ts';
import { formatList, oneLine, stripControlCharacters } from '../../core/shared/text.ts';
import { count, formatDuration } from '../../core/shared/units.ts';
import type { Style } from '../output.ts';
import { row } from './layout.ts';

const LABELS = {
  static: 'static checks',
  test: 'tests in a sandbox',
  live: 'real environment',
  agent: 'agent',
  verification: 'verification',
  eventDriven: 'event-driven',
  selfImproving: 'self-improving',
};
const CHECK_SOURCES = { flags: 'from --check', files: 'from .pawl/', discovery: 'found in the project' };

const printable = (text: string): string => oneLine(text, 600);

export function auditLines(audit: Audit, style: Style): string[] {
  const signs = { yes: style.green('✓'), partly: style.yellow('~'), no: style.red('✗') };
  const ratings = (all: Record<string, Rating>): string[] =>
    Object.entries(all).map(([key, { status, why }]) =>
      row(`${signs[status]} ${LABELS[key as keyof typeof LABELS]}`, printable(why), 22),
    );
  const sections: [title: string, lines: string[]][] = [
    [`Stage: ${audit.stage ? LABELS[audit.stage] : 'none yet'}`, ratings(audit.stages)],
    ['The four loops', ratings(audit.loops)],
    [`Checks, ${CHECK_SOURCES[audit.checksFrom]}`, audit.checks.flatMap(checkLines)],
    ['Planted faults', plantedFaultLines(audit, style)],
    [
      'Loop files',
      audit.loopFiles.flatMap(({ file, lacks }) => [
        `  ${printable(file)}${lacks.length > 0 ? '' : ' lacks nothing'}`,
        ...lacks.map(({ what }) => row('    -', stripControlCharacters(what), 6)),
      ]),
    ],
    ['Warnings', audit.warnings.map((warning) => row('  -', printable(warning), 4))],
    [
      'Next steps',
      audit.next.flatMap((step, at) => [
        row(`  ${at + 1}.`, printable(step.why), 5),
        `     ${style.cyan(printable(step.do))}`,
      ]),
    ],
  ];
  return sections
    .filter(([, lines]) => lines.length > 0)
    .flatMap(([title, lines]) => ['', style.bold(title), ...lines]);
}

function checkLines({ name, health, note, ms, tests, failing, flaky, noticed, planted }: CheckReport): string[] {
  const facts = [
    health.replace('-', ' '),
    tests > 0 && count(tests, 'test'),
    ms.map(formatDuration).join(' then '),
    planted > 0 && `noticed ${noticed} of ${count(planted, 'fault')}`,
  ];
  const notes = [
    failing.length > 0 && `Failing: ${formatList(failing)}`,
    flaky.length > 0 && `Flaky: ${formatList(flaky)}`,
  ];
  const details = notes.filter((text) => text !== false);
  if (details.length === 0 && note) details.push(note);
  return [
    `  ${oneLine(name, 80)}: ${facts.filter(Boolean).join(', ')}`,
    ...details.map((text) => row('', printable(text), 4)),
  ];
}

function plantedFaultLines({ faults, tests }: Audit, style: Style): string[] {
  const logic = faults.filter(({ kind }) => kind === 'logic');
  if (logic.length === 0) return [];
  const uncounted = logic.length - tests.planted;
  const summary = [`${tests.noticed} of ${tests.planted} noticed. That is a small sample, and no figure for coverage.`];
  if (uncounted > 0) summary.push(`Another ${uncounted} did not load or did not fail twice, and so prove nothing.`);
  return [
    row('', summary.join(' '), 2),
    ...logic
      .filter(({ reaction }) => reaction === 'missed')
      .flatMap(({ file, line, before, after }) => [
        `  Unnoticed at ${printable(file)}:${line}`,
        style.red(`    - ${printable(before)}`),
        style.green(`    + ${printable(after)}`),
      ]),
  ];
}
