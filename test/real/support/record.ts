// `PAWL_RECORD=1 npm run test:real -- agents.test` renews the streams in test/agents/fixtures.
import fs from 'node:fs';
import path from 'node:path';
import { FIXTURES } from '../../agents/fixtures/replay.ts';

/** Left out because they are long, differ every time, or describe the machine. */
const DROPPED = new Set([
  'uuid',
  'written_at',
  'timestamp',
  'tool_use_result',
  'tool_result_meta',
  'output_file',
  'subagent_stats',
  'model_usage_since_last_result',
  'base_instructions',
  'git',
  'turn_token_usage',
  'thread_token_usage',
]);

export function record(name: string, stdout: string[], root: string, home: string) {
  if (!process.env.PAWL_RECORD) return;
  const save = (file: string, lines: string[]) => {
    const kept = lines.map((line) =>
      JSON.stringify(JSON.parse(line), (key, value) => (DROPPED.has(key) ? undefined : value)),
    );
    fs.writeFileSync(path.join(FIXTURES, file), `${kept.join('\n').replaceAll(root, '/sample')}\n`);
  };
  save(
    `${name}.jsonl`,
    stdout.filter((line) => !/"subtype":"(init|status)"|"type":"content_block_(start|stop)"/.test(line)),
  );
  const sessions = path.join(home, '.codex/sessions');
  const files = fs.existsSync(sessions) ? fs.readdirSync(sessions, { recursive: true, encoding: 'utf8' }) : [];
  for (const [index, file] of files
    .filter((each) => each.endsWith('.jsonl'))
    .sort()
    .entries()) {
    const lines = fs.readFileSync(path.join(sessions, file), 'utf8').split('\n');
    const kept = lines.filter((line) => /"type":"(session_meta|token_usage_record)"/.test(line));
    if (kept.length > 1) save(`${name}.rollout-${index + 1}.jsonl`, kept);
  }
}
