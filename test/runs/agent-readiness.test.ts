// What pawl finds out about an agent's CLI before it pays for a turn, and which logins the CLI then gets.
import { expect, test } from 'vitest';
import { confinedTest } from '../support/programs.ts';
import { project } from '../support/project.ts';

/** A stand-in CLI. `cases` answer its side commands, and a real call makes the file `done`. */
function withCli(name, cases, work = '') {
  const p = project();
  p.write({ [`../bin/${name}`]: `#!/bin/sh\ncase "$*" in ${cases} *status*) exit;; esac\ntouch done\n${work}` });
  const goal = (...flags) =>
    p.pawl(['goal', 'Finish', '--check', 'test -f done', '--agent', name, '--verifier', 'none', ...flags]);
  const doctor = async () => (await p.json(['doctor'])).findings.find(({ subject }) => subject === name);
  return { p, goal, doctor };
}

test.each([
  ['claude', '--version) echo "2.1.99 (Claude Code)"; exit;;', /claude 2\.1\.99 is too old.*2\.1\.211.*npm install/],
  ['codex', '--version) exit;; sandbox*) echo "bwrap: denied" >&2; exit 1;;', /cannot start here.*bwrap: denied\nIt /],
])('%s is refused before there is a run, and the doctor says the same', async (name, cases, said) => {
  const { p, goal, doctor } = withCli(name, cases);
  expect(await goal('--unconfined')).toMatchObject({ code: 2, stderr: expect.stringMatching(said) });
  expect(await doctor()).toMatchObject({ status: 'note', detail: expect.stringMatching(said) });
  expect(await p.json(['runs'])).toEqual([]);
});

confinedTest('in the sandbox, claude can renew its logins, and checks cannot read them', async () => {
  const renew =
    'echo new > ~/Library/Keychains/login; echo new > ~/.aws/sso/cache/token; cp ~/.aws/config seen; echo x > ~/.aws/config';
  const { p, goal } = withCli(
    'claude',
    `--version) echo 2.1.211; exit;; *status*) echo '{"authMethod":"third_party","apiProvider":"bedrock"}'; exit;;`,
    `${renew}; cmp seen ~/.aws/config || rm done`,
  );
  p.write({
    '../home/.aws/config': 'mine\n',
    '../home/.aws/sso/cache/token': 'old\n',
    '../home/Library/Keychains/login': 'old\n',
  });
  expect(await goal('--sandbox', '--check', '! cat ~/.aws/config', '--max-turns', '1')).toMatchObject({ code: 0 });
  const files = ['.aws/config', '.aws/sso/cache/token', 'Library/Keychains/login'];
  expect(files.map((file) => p.read(`../home/${file}`))).toEqual(['mine\n', 'new\n', 'new\n']);
});
