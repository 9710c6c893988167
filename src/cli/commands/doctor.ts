import { stripControlCharacters } from '../../core/shared/text.ts';
import { examineLoops } from '../../loops/doctor.ts';
import { examineSetup } from '../../runs/doctor.ts';
import type { CommandOptions } from '../flags.ts';
import { printOutput } from '../output.ts';
import { listenForStop } from '../signals.ts';
import { row } from '../view/layout.ts';

export async function doctor(options: CommandOptions): Promise<void> {
  const findings = await examineSetup(process.cwd(), process.env);
  // Loops cannot be read without the store and the project's settings.
  if (findings.every(({ status }) => status !== 'problem'))
    findings.push(...(await examineLoops(process.cwd(), process.env)));
  if (options.check) {
    const { checkProjectInWorktree } = await import('../../runs/check-project.ts');
    const command = typeof options.check === 'string' ? options.check : undefined;
    findings.push(await checkProjectInWorktree(process.cwd(), process.env, command, listenForStop().signal));
  }
  const ok = findings.every(({ status }) => status !== 'problem');
  printOutput(options, { ok, findings }, (style) => {
    const signs = { ok: style.green('✓'), note: style.yellow('-'), problem: style.red('✗') };
    return findings.map(({ subject, status, detail }) =>
      row(`${signs[status]} ${subject}`, stripControlCharacters(detail), 14),
    );
  });
  process.exitCode = ok ? 0 : 1;
}
