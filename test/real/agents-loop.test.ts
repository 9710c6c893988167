import { describe, expect, test } from 'vitest';
import { item, loopProject } from '../support/loops.ts';
import { CLIS, scriptedClis } from './support/cli.ts';

describe.each(CLIS)('a loop with the agent %s', (agent) => {
  test('signs in with its own variables alone, reports, and has its proposal performed', async () => {
    const p = loopProject();
    const action = { kind: 'command', target: '1', title: 'Flaky', body: 'It timed out.', values: [] };
    const answer = { report: 'One flake.', quiet: false, memory: '', actions: [action] };
    const clis = await scriptedClis(p.root, [
      { shell: 'env; echo changed > README.md' },
      { answer },
      { text: 'Done.' },
    ]);
    const actions = [{ command: `cat > ${p.notes}/filed` }];
    p.loop('triage', { source: p.source(item('1')), level: 'auto', agent, actions });
    const { runs, stderr } = await p.fire('triage', {
      env: { ...clis.env, GH_TOKEN: 'kept-back', SHOP_API_KEY: 'kept-back' },
    });
    expect(runs, stderr).toMatchObject([{ outcome: 'reported', report: 'One flake.', files: [] }]);
    expect(runs[0].usage.tokens).toBeGreaterThan(0);
    expect(JSON.parse(p.note('filed'))).toMatchObject({ title: 'Flaky', body: 'It timed out.' });
    expect(clis.sent()).toContain('PAWL_ROLE=report');
    expect(clis.sent()).not.toContain('kept-back');
  });
});
