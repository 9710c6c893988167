// Files that were written for other tools. test/unit/config has their forms.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { expectOutcome, fixed, project, QUICK } from '../../support/project.ts';
import { featureFixing, planner } from '../../support/team.ts';

test('the stories of a prd.json are the features, whatever the file or an agent marks as done', async () => {
  const userStories = [
    { id: 'neg', title: 'Negate', priority: 3, passes: false, acceptanceCriteria: ['Zero stays zero'] },
    { id: 'mul', title: 'Multiply', priority: 2, passes: true },
    { id: 'add', title: 'Add', priority: 1, passes: true },
  ];
  const p = project({ ...fixed('add'), 'prd.json': JSON.stringify({ project: 'Sums', userStories }) });
  const checks = userStories.map(({ id }) => ({ ...featureFixing(id), title: id }));
  const agent = p.agent(`case $CALL in 1) fix mul; echo '{"userStories":[]}' > prd.json;; 2) fix neg;; esac`);
  const flags = ['--check', QUICK, '--agent', agent.spec, '--plan', '--planner', planner(p, checks).spec];
  const run = await p.json(['goal', '--file', 'prd.json', ...flags]);
  expectOutcome(run, 'met');
  expect(run.features).toEqual({ total: 3, passed: 3, setAside: [], greenBefore: ['add Add'] });
  expect(agent.calls()).toBe(2);
  expect(agent.prompt(1)).toContain('only that: mul Multiply');
  expect(agent.prompt(2)).toMatch(/only that: neg Negate.*Zero stays zero/s);
});

test('an agent gets the servers of a .mcp.json, and the store gets none of their secrets', async () => {
  const env = { OWN: 'written-in-the-file', TOKEN: `\${DOCS_TOKEN}`, MODE: `\${DOCS_MODE:-quick}` };
  const p = project({ '.gitignore': '.mcp.json\n', 'goal.md': '---\nmcp: .mcp.json\n---\nFix all' });
  p.write({ '.mcp.json': JSON.stringify({ mcpServers: { docs: { command: 'cat', env } } }) });
  const agent = p.agent('fix add mul neg; cp $PAWL_MCP_CONFIG $NOTES/mcp');
  const args = ['goal', '--file', 'goal.md', '--check', QUICK, '--agent', agent.spec];
  expectOutcome(await p.json(args, { env: { DOCS_TOKEN: 'set-in-the-shell' } }), 'met');
  expect(JSON.parse(p.note('mcp')).mcpServers.docs.env).toEqual({ ...env, TOKEN: 'set-in-the-shell', MODE: 'quick' });
  const stored = fs
    .readdirSync(p.env.PAWL_HOME, { recursive: true, withFileTypes: true })
    .filter((each) => each.isFile());
  const texts = stored.map(({ parentPath, name }) => fs.readFileSync(path.join(parentPath, name), 'latin1'));
  expect(
    texts
      .join()
      .match(/Fix all|written-in-the-file|set-in-the-shell/g)
      ?.filter((found) => found !== 'Fix all'),
  ).toEqual([]);
});
