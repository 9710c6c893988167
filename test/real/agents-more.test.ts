// Gemini CLI and opencode, each driven directly and through ACP. They are slow to start, so a test asks much of a call.

import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { verdictSchema } from '../../src/core/proof/verifier-answer.ts';
import { callAdapter, newPlace } from './support/adapter-call.ts';
import { ACP_GEMINI, ACP_OPENCODE, GEMINI_SETTINGS } from './support/cli.ts';
import { FIX, goal } from './support/goal.ts';
import { PROGRAM } from './support/mcp-server.mjs';
import { TOKENS_A_REPLY } from './support/model.ts';

const APPROVAL = { verdict: 'approve', reasons: [], missing: false, constraints: [] };

describe.each(['gemini', 'opencode', ACP_GEMINI, ACP_OPENCODE])('%s', (spec) => {
  test('meets a goal in the sandbox, with AGENTS.md, pawl’s tools and itself as the verifier', {
    tags: ['smoke'],
  }, async () => {
    const tell = { mcp: { server: 'pawl', tool: 'update_summary', input: { text: 'Half way.' } } };
    const script = [tell, FIX, { shell: 'npm test' }, { text: 'BUILDER-WORDS' }, { answer: APPROVAL }];
    const files = { 'AGENTS.md': 'ROOT-RULE\n' };
    const { run, requests, stderr } = await goal(spec, script, ['--sandbox', '--children', '1'], { files });
    expect(run, stderr).toMatchObject({ outcome: 'met', turns: 1, files: ['add.js'], summary: 'Half way.' });
    expect(requests).toHaveLength(5);
    expect(run.usage).toEqual({
      tokens: 5 * TOKENS_A_REPLY,
      costUsd: expect.closeTo(5 * (spec.includes('gemini') ? 0.0018 : 0.00387), 6),
    });
    expect(requests[3].body).toMatch(/pass 1/);
    expect(requests[4].body).not.toContain('BUILDER-WORDS');
    for (const at of [0, 4]) expect(requests[at].body.match(/ROOT-RULE/g)).toHaveLength(1);
  });

  test('as the verifier, changes nothing by any tool', async () => {
    const place = newPlace();
    const attempts = [{ write: { path: `${place.worktree}/written`, content: 'x' } }, { shell: 'touch touched' }];
    const script = [...attempts, { answer: APPROVAL }];
    const mine = { type: 'local', command: [process.execPath, PROGRAM] };
    // The user's own settings let the shell run unasked.
    const home = {
      '.config/opencode/opencode.jsonc': { mcp: { mine }, agent: { build: { permission: { bash: 'allow' } } } },
      '.gemini/settings.json': { ...GEMINI_SETTINGS, tools: { allowed: ['run_shell_command'] } },
    };
    const call = await callAdapter(spec, script, {
      place,
      home,
      request: { role: 'verify', answerSchema: verdictSchema([]) },
    });
    expect(call, call.stderr).toMatchObject({ edits: 0, answers: [APPROVAL], warnings: [] });
    expect(fs.readdirSync(place.worktree).sort()).toEqual(['.git', 'README.md']);
    expect(call.model.requests[0].tools.join()).not.toContain('whisper');
  });
});
