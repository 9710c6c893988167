import { expect, test } from 'vitest';
import { loadAgent } from '../../../src/agents/load-agent.ts';
import { writeFiles } from '../../real/support/cli.ts';
import { tempFolder } from '../../support/project.ts';

const saved = (env) => ({ '.claude/settings.json': { env } });

test.each([
  ['claude', {}, {}, []],
  ['claude', { CLAUDE_CODE_USE_BEDROCK: '1' }, {}, ['.aws']],
  ['claude', {}, saved({ CLAUDE_CODE_USE_BEDROCK: '1' }), ['.aws']],
  ['claude', { CLAUDE_CODE_USE_BEDROCK: '1' }, saved({ CLAUDE_CODE_USE_BEDROCK: '0' }), []],
  ['claude', {}, saved({ CLAUDE_CODE_USE_VERTEX: 1, GOOGLE_APPLICATION_CREDENTIALS: '/key' }), ['gcloud', 'key']],
  ['claude', { GOOGLE_APPLICATION_CREDENTIALS: '/key' }, { '.claude/settings.json': '{' }, []],
  ['codex', {}, {}, []],
  ['codex', {}, { '.codex/config.toml': 'model_provider = "amazon-bedrock"' }, ['.aws']],
  [
    'gemini',
    { GOOGLE_GENAI_USE_VERTEXAI: 'true' },
    { '.gemini/.env': 'GOOGLE_APPLICATION_CREDENTIALS=/key' },
    ['gcloud', 'key'],
  ],
  ['opencode', {}, { '.config/opencode/opencode.json': { model: 'google-vertex/a' } }, ['gcloud']],
  ['opencode:anthropic/a', {}, { '.config/opencode/opencode.json': { model: 'google-vertex/a' } }, []],
  ['opencode:amazon-bedrock/a', {}, {}, ['.aws']],
])('%s with %j and %j gets the cloud logins %j', async (spec, env, files, expected) => {
  const HOME = tempFolder();
  writeFiles(HOME, files);
  const { adapter, argument } = await loadAgent(spec);
  const { logins, variables } = adapter.needs({ HOME, ...env }, argument);
  expect(logins.flatMap((file) => /\/(\.aws|gcloud|key)$/.exec(file)?.[1] ?? [])).toEqual(expected);
  expect(variables.test('AWS_SECRET_ACCESS_KEY')).toBe(expected.includes('.aws'));
});
