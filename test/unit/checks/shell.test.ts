import { describe, expect, test } from 'vitest';
import { findCheckScripts } from '../../../src/core/protect/check-scripts.ts';
import { simpleCommands } from '../../../src/core/shared/shell.ts';

const FILES = {
  'check.sh': '',
  // The name does not suggest a check, so this script counts only where its exit code is what matters.
  'go.sh': '',
  'sub/go.sh': '',
  'my dir/go.sh': '',
  'scripts/a.js': '',
};

async function scriptsRunBy(command: string): Promise<string[]> {
  return (await findCheckScripts([command], '', async (path) => FILES[path])).scripts;
}

describe.each([
  [
    'here-documents',
    [
      ['bash <<EOF\n./go.sh\nEOF', ['go.sh']],
      ["cat <<-'EOF' | sh\n\t./check.sh\n\tEOF\n./go.sh", ['check.sh', 'go.sh']],
      ["cat <<EOF\nit's (\nEOF\n./go.sh", ['go.sh']],
      ['bash <<<"\n./go.sh\n"', ['go.sh']],
    ],
  ],
  [
    'quotes over several lines',
    [
      ["sh -c './go.sh\n./check.sh'", ['go.sh', 'check.sh']],
      ["docker run image sh -c '\n./go.sh &>/dev/null\n'", ['go.sh']],
      ['echo "a\nb"; ./go.sh', ['go.sh']],
    ],
  ],
  [
    'substitutions',
    [
      ['out=$(./check.sh)', ['check.sh']],
      ['out="$(./check.sh)"', ['check.sh']],
      ['out=$(\n  ./go.sh\n)', ['go.sh']],
      ['out=`./check.sh`', ['check.sh']],
      ['while read a; do :; done < <(./check.sh)', ['check.sh']],
      ['test "$(./go.sh)" = 5', []],
      ['diff <(./go.sh) want.txt', []],
      ['root="$(cd sub && pwd)"\n./go.sh', ['go.sh']],
      ['root=`cd sub && pwd`; ./go.sh', ['go.sh']],
      ['$(NODE) scripts/a.js', ['scripts/a.js']],
      ['"$(dirname "$0")/go.sh"', ['go.sh']],
    ],
  ],
  [
    'functions',
    [
      ['run() { ./go.sh; }; run', ['go.sh']],
      ['function run {\n  ./go.sh\n}', ['go.sh']],
    ],
  ],
  [
    'if, case and loops',
    [
      [
        'if ./go.sh; then :; elif ./check.sh; then :; else node scripts/a.js; fi',
        ['go.sh', 'check.sh', 'scripts/a.js'],
      ],
      ['case $1 in\n  a|b) ./go.sh ;;\n  *) ./check.sh ;;\nesac', ['go.sh', 'check.sh']],
      ['for a in 1 2; do ./go.sh; done | grep ok', ['go.sh']],
      ['for a in go.sh; do cat $a; done', []],
      ['until ./go.sh; do sleep 1; done', ['go.sh']],
    ],
  ],
  [
    'syntax that the parser rejects',
    [
      ['echo "oops\n./go.sh', ['go.sh']],
      ['fi\n"my dir/go.sh" 2>&1', ['my dir/go.sh']],
      ['for a (1 2) ./go.sh', ['go.sh']],
      ['a=$$(date); ./go.sh', ['go.sh']],
      ['fi\n./go.sh | diff - want.txt', []],
      ['fi\n# a; ./go.sh', []],
    ],
  ],
] as [string, [string, string[]][]][])('check scripts in %s', (_, cases) => {
  test.each(cases)('%j', async (command, scripts) => {
    expect(await scriptsRunBy(command)).toEqual(scripts);
  });
});

test('a command has its own words, without wrappers, redirections or the commands of a quoted substitution', () => {
  expect(simpleCommands('CI=1 npx eslint "$(git ls-files)" 2>&1 | tail')).toEqual([
    { words: ['eslint', '$(git ls-files)'], followedBy: '|', outputIsUsed: true },
    { words: ['tail'], outputIsUsed: false },
  ]);
});

test('a script that is nested too deeply for the parser is still read', async () => {
  expect(await scriptsRunBy(`${'( '.repeat(5000)}./go.sh${' )'.repeat(5000)}`)).toEqual(['go.sh']);
});

test('the search for package.json ends at the root of the file system', async () => {
  let reads = 0;
  const read = async () => {
    if (++reads > 100) throw new Error('The search does not end.');
    return undefined;
  };
  expect((await findCheckScripts(['cd /srv/app && npm test'], '', read)).scripts).toEqual([]);
});
