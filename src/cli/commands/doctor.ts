import { stripControlCharacters } from '../../core/shared/text.ts';
import { examineSetup } from '../../runs/doctor.ts';
import type { CommandOptions } from '../flags.ts';
import { printOutput } from '../output.ts';
import { row } from '../view/layout.ts';

export async function doctor(options: CommandOptions): Promise<void> {
  const findings = await examineSetup(process.cwd(), process.env);
  const ok = findings.every(({ status }) => status !== 'problem');
  printOutput(options, { ok, findings }, (style) => {
    const signs = { ok: style.green('✓'), note: style.yellow('-'), problem: style.red('✗') };
    return findings.map(({ subject, status, detail }) =>
      row(`${signs[status]} ${subject}`, stripControlCharacters(detail), 14),
    );
  });
  process.exitCode = ok ? 0 : 1;
}
