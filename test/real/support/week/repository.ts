// The week's repository: its files, its check, and a way to read Gitea's own copy of it.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export const CHECK = 'sh check.sh';
export const RULE = 'Support questions belong in the forum';

/** A part is right if `src/NAME.txt` says what `test/NAME.txt` says. */
const CHECK_SCRIPT = `count=0
for file in test/*.txt; do
  name=\${file#test/}
  count=$((count + 1))
  read -r wanted < "$file"
  read -r found < "src/$name"
  if [ "$found" = "$wanted" ]; then
    echo "ok $count - \${name%.txt} works"
  else
    echo "not ok $count - \${name%.txt} works"
    failed=1
  fi
done
echo "1..$count"
exit \${failed:-0}
`;

export const testedPart = (name, value = 'right') => ({
  [`src/${name}.txt`]: `${value}\n`,
  [`test/${name}.txt`]: 'right\n',
});

/** `bugs` are wrong and have no test yet, so the check passes. */
export function startingFiles(bugs) {
  return {
    'check.sh': CHECK_SCRIPT,
    'CONTRIBUTING.md': `# Rules\n\n- ${RULE}.\n`,
    ...testedPart('core'),
    ...testedPart('early'),
    ...testedPart('late'),
    ...Object.fromEntries(bugs.map((name) => [`src/${name}.txt`, 'wrong\n'])),
  };
}

/** Reads the bare repository on Gitea's disk, which works while Gitea is down too. */
export function serverCopy(folder, env) {
  const git = async (...args) => {
    const { stdout } = await promisify(execFile)('git', ['--git-dir', folder, ...args], { env });
    return stdout.trim();
  };
  const lines = async (...args) => (await git(...args)).split('\n').filter(Boolean);
  const branches = async () =>
    (await lines('for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads')).map((line) => {
      const [name, tip] = line.split(' ');
      return { name, tip };
    });
  return { folder, git, lines, branches };
}
