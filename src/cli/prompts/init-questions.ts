// The questions of `pawl init`. One that a flag has answered is not asked.
import * as prompts from '@clack/prompts';
import { allPatterns, FIRST_PATTERN, type Fitting } from '../../config/loop/patterns.ts';
import { InputError } from '../../core/shared/errors.ts';
import type { Findings } from '../../loops/init.ts';

const output = process.stderr;

async function answered<T>(question: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await question;
  if (prompts.isCancel(answer)) throw new InputError('Nothing was written.');
  return answer as Exclude<T, symbol>;
}

export function askPattern(): Promise<string> {
  const all = allPatterns();
  const choices = all.filter(({ name }) => !all.some(({ companions }) => companions.includes(name)));
  const options = choices.map(({ name, description }) => ({ value: name, label: name, hint: description }));
  return answered(prompts.select({ output, message: 'Which loop?', options, initialValue: FIRST_PATTERN }));
}

export async function askFitting(takes: readonly (keyof Fitting)[], given: Fitting, found: Findings): Promise<Fitting> {
  const open = (key: keyof Fitting): boolean => takes.includes(key) && given[key] === undefined;
  const text = async (
    message: string,
    initialValue?: string,
    validate?: (typed?: string) => string | undefined,
  ): Promise<string | undefined> =>
    (await answered(prompts.text({ output, message, initialValue, validate })))?.trim() || undefined;
  const fitting = { ...given };
  if (!given.agent && found.agents.length > 1) {
    const options = found.agents.map((value) => ({ value }));
    fitting.agent = await answered(prompts.select({ output, message: 'Which agent?', options }));
  }
  if (open('check')) fitting.check = await text('Which command runs the tests?', found.check);
  if (open('url')) {
    const validate = (typed = ''): string | undefined =>
      /^https?:\/\/./.test(typed.trim()) ? undefined : 'It must begin with http:// or https://';
    fitting.url = await text('Which address should it check?', undefined, validate);
  }
  if (open('contains')) fitting.contains = await text('Text that its answer must hold, or Enter for any');
  if (open('slack')) fitting.slack = await text('The id of a Slack channel to read too, or Enter for none');
  if (open('sandbox') && found.noSandbox) {
    const message = `${found.noSandbox}\nWhen you raise it above report, may it edit code without the sandbox?`;
    if (await answered(prompts.confirm({ output, message, initialValue: false }))) fitting.sandbox = false;
  }
  return fitting;
}
