// The questions of `pawl init`. A question is skipped when a flag has already answered it.
import * as prompts from '@clack/prompts';
import { DEFAULT_PATTERN, type PatternSettings, readAllPatterns } from '../../config/loop/patterns.ts';
import { InputError } from '../../core/shared/errors.ts';
import type { DetectedSettings } from '../../loops/init.ts';

const output = process.stderr;

async function requireAnswer<T>(question: Promise<T>): Promise<Exclude<T, symbol>> {
  const answer = await question;
  if (prompts.isCancel(answer)) throw new InputError('Nothing was written.');
  return answer as Exclude<T, symbol>;
}

export function askPattern(): Promise<string> {
  const all = readAllPatterns();
  const choices = all.filter(({ name }) => !all.some(({ companions }) => companions.includes(name)));
  const options = choices.map(({ name, description }) => ({ value: name, label: name, hint: description }));
  return requireAnswer(prompts.select({ output, message: 'Which loop?', options, initialValue: DEFAULT_PATTERN }));
}

export async function askPatternSettings(
  takes: readonly (keyof PatternSettings)[],
  given: PatternSettings,
  found: DetectedSettings,
): Promise<PatternSettings> {
  const isUnanswered = (key: keyof PatternSettings): boolean => takes.includes(key) && given[key] === undefined;
  const askText = async (
    message: string,
    initialValue?: string,
    validate?: (typed?: string) => string | undefined,
  ): Promise<string | undefined> =>
    (await requireAnswer(prompts.text({ output, message, initialValue, validate })))?.trim() || undefined;
  const fitting = { ...given };
  if (!given.agent && found.agents.length > 1) {
    const options = found.agents.map((value) => ({ value }));
    fitting.agent = await requireAnswer(prompts.select({ output, message: 'Which agent?', options }));
  }
  if (isUnanswered('check')) fitting.check = await askText('Which command runs the tests?', found.check);
  if (isUnanswered('url')) {
    const validate = (typed = ''): string | undefined =>
      /^https?:\/\/./.test(typed.trim()) ? undefined : 'It must begin with http:// or https://';
    fitting.url = await askText('Which address should it check?', undefined, validate);
  }
  if (isUnanswered('contains')) fitting.contains = await askText('Text that its answer must hold, or Enter for any');
  if (isUnanswered('slack')) fitting.slack = await askText('The id of a Slack channel to read too, or Enter for none');
  if (isUnanswered('sandbox') && found.noSandbox) {
    const message = `${found.noSandbox}\nWhen you raise it above report, may it edit code without the sandbox?`;
    if (await requireAnswer(prompts.confirm({ output, message, initialValue: false }))) fitting.sandbox = false;
  }
  return fitting;
}
