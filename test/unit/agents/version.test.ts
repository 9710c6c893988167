import fs from 'node:fs';
import { expect, test } from 'vitest';
import { NPM_TOOLS } from '../../../scripts/tools/table.ts';
import { loadInstalledAgent, usableClis } from '../../../src/agents/load-agent.ts';
import { MANIFESTS } from '../../../src/agents/manifests.ts';
import { LEAST_VERSIONS } from '../../../src/agents/version.ts';
import { writeFiles } from '../../real/support/cli.ts';
import { ROOT, tempFolder } from '../../support/project.ts';

test.each([
  ['codex-cli 0.99.0', []],
  ['codex-cli 0.134.0', ['codex']],
  ['codex-cli 1.0.0-alpha.2', ['codex']],
  ['codex-cli 0.0.0', ['codex']],
  ['no idea', ['codex']],
])('a codex that says "%s" leaves %j usable', async (said, usable) => {
  const PATH = tempFolder();
  fs.writeFileSync(`${PATH}/codex`, `#!/bin/sh\necho ${said}\n`, { mode: 0o755 });
  expect(await usableClis({ PATH })).toEqual(usable);
});

test('the version of a CLI from npm is read without starting the CLI', async () => {
  const PATH = tempFolder();
  const folder = `${PATH}/node_modules/@google/gemini-cli`;
  writeFiles(folder, { 'package.json': { version: '0.9.0' }, 'bundle/gemini.js': '#!/bin/sh\necho 9.9.9\n' });
  fs.chmodSync(`${folder}/bundle/gemini.js`, 0o755);
  fs.symlinkSync(`${folder}/bundle/gemini.js`, `${PATH}/gemini`);
  await expect(loadInstalledAgent('gemini:a', { PATH })).rejects.toThrow('gemini 0.9.0 is too old');
});

test.each(MANIFESTS)('the docs give the least and the tested version of $name', ({ name, npmPackage }) => {
  const docs = fs.readFileSync(`${ROOT}/docs/reference/running/agents.md`, 'utf8');
  expect(docs).toContain(`${npmPackage}\` | ${LEAST_VERSIONS[name]} | ${NPM_TOOLS[npmPackage]} |`);
});

test.each([
  ['#!/usr/bin/env node', 'v20.20.2', 'pi needs Node.js 22.19.0 or later, and the one on PATH is 20.20.2'],
  ['#!/usr/bin/env node', 'v22.19.0', undefined],
  ['#!/bin/sh', 'v20.20.2', undefined],
])('pi that starts with %s, beside Node.js %s', async (firstLine, node, refusal) => {
  const PATH = tempFolder();
  fs.writeFileSync(`${PATH}/node`, `#!/bin/sh\n[ "$1" = --version ] && echo ${node}\n`, { mode: 0o755 });
  fs.writeFileSync(`${PATH}/pi`, `${firstLine}\n`, { mode: 0o755 });
  const loading = loadInstalledAgent('pi', { PATH });
  if (refusal) await expect(loading).rejects.toThrow(refusal);
  else await expect(loading).resolves.toMatchObject({ name: 'pi' });
});
