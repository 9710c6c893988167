import type { AskConsent } from '../../runs/exec/confinement/machine.ts';
import type { Options } from '../flags.ts';
import { isTerminal, styleFor } from '../output.ts';

/** The way to ask whether agents may run unconfined, where there is a terminal to ask on. */
export function consentOnTerminal({ json }: Options): AskConsent | undefined {
  if (json || !process.stdin.isTTY || !isTerminal(process.stderr)) return undefined;
  return async (fault, file) => (await import('./run-questions.ts')).askConsent(fault, file, styleFor(process.stderr));
}
