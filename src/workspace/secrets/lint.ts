import path from 'node:path';
import { blankPublicLogins } from '../../core/security/public-login.ts';

const LINTED_CHARACTERS = 5_000_000;

/** The secrets that secretlint's recommended rules find. */
export async function runSecretlint(file: string, text: string): Promise<{ value: string; rule: string }[]> {
  if (text === '' || text.includes('\0')) return [];
  const [{ lintSource }, { creator }, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ]);
  // Disable the profiler, which has no setting for that. It keeps every mark, searches them all for each new mark, and
  // throws on some file names.
  secretLintProfiler.mark = (): void => {};
  const linted = blankPublicLogins(text.slice(0, LINTED_CHARACTERS));
  // A change must not be able to switch the scan off with a comment.
  const content = linted.replaceAll('secretlint-disable', 'secretlint_disable');
  const { messages } = await lintSource({
    source: { content, filePath: file, ext: path.extname(file), contentType: 'text' },
    options: {
      config: { rules: [{ id: '@secretlint/secretlint-rule-preset-recommend', rule: creator }] },
      noPhysicFilePath: true,
    },
  });
  return messages.map(({ range, messageId }) => ({ value: text.slice(range[0], range[1]), rule: messageId }));
}
