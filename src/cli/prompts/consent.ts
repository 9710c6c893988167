import type { AskConsent } from '../../runs/exec/confinement/machine.ts';
import type { CommandOptions } from '../flags.ts';
import { isTerminal, styleFor } from '../output.ts';

/** A function that asks whether agents may run unconfined. Undefined when there is no terminal to ask on. */
export function consentOnTerminal({ json }: CommandOptions): AskConsent | undefined {
  if (json || !process.stdin.isTTY || !isTerminal(process.stderr)) return undefined;
  return async (error, file) => (await import('./run-questions.ts')).askConsent(error, file, styleFor(process.stderr));
}
