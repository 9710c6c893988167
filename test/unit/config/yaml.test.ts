import { expect, test } from 'vitest';
import { readYaml } from '../../../src/config/parse/yaml.ts';

const read = (text, freeText = false) => readYaml(text, { nameLine: (line) => `Line ${line}`, freeText }).value;

test.each([
  { text: 'deny:\n  - vendor/** #341 do not touch', value: { deny: ['vendor/**'] } },
  { text: 'agent: claude #4', value: { agent: 'claude' } },
  { text: 'checks:\n  - pytest\n    tests/a\n    tests/b', value: { checks: ['pytest tests/a tests/b'] } },
  { text: 'setup:\n  for x in a; do\n  make $x;\n  done', value: { setup: 'for x in a; do make $x; done' } },
  { text: 'checks: [ "a = b" ]', value: { checks: ['a = b'] } },
])('ordinary YAML is read as usual: $text', ({ text, value }) => {
  expect(read(text)).toEqual(value);
});

test.each([
  { text: 'text: 2 bugs, see #12', advice: /single quotes.*own line/ },
  { text: 'checks:\n  npm run lint\n  npm test', advice: /Write a command on one line/ },
  { text: 'checks:\n  npm ci &&\n  npm test\n  npm run lint', advice: /on one line/ },
  { text: 'checks:\n  npm run to-do\n  npm test', advice: /on one line/ },
  { text: 'check: grep -c #define f.h', freeText: true, advice: /single quotes/ },
])('an ambiguous value is refused, with advice that fits: $text', ({ text, freeText, advice }) => {
  expect(() => read(text, freeText)).toThrow(advice);
});
