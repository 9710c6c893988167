import { plain } from '../../core/shared/text.ts';
import { examineSetup } from '../../runs/doctor.ts';
import type { Options } from '../flags.ts';
import { answer } from '../output.ts';
import { row } from '../view/layout.ts';

export async function doctor(options: Options): Promise<void> {
  const findings = await examineSetup(process.cwd(), process.env);
  const ok = findings.every(({ status }) => status !== 'problem');
  answer(options, { ok, findings }, (style) => {
    const signs = { ok: style.green('✓'), note: style.yellow('-'), problem: style.red('✗') };
    return findings.map(({ subject, status, detail }) => row(`${signs[status]} ${subject}`, plain(detail), 14));
  });
  process.exitCode = ok ? 0 : 1;
}
