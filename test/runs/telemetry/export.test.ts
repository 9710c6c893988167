import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { listener } from '../../support/otlp-listener.ts';
import { expectOutcome, project, QUICK, until } from '../../support/project.ts';

const TRACE = '0af7651916cd43dd8448eb211c80319c';
const CALLER = 'b7ad6b7169203331';
const EXPORTER_CODE = /opentelemetry\.(js|proto)|OpenTelemetry Context|telemetry\.sdk|resourceSpans|gen_ai\./;

/** Whether a process whose coverage went to `folder` loaded any of the export's code. */
function loadedExport(folder: string): boolean {
  const scripts = fs.readdirSync(folder).flatMap((name) => JSON.parse(fs.readFileSync(path.join(folder, name))).result);
  const files = scripts.flatMap(({ url }) => (url.startsWith('file:') ? fileURLToPath(url) : []));
  return files.some((file) => EXPORTER_CODE.test(fs.readFileSync(file, 'utf8')));
}

test('a run that is killed and resumed is one trace under its caller, with each span once and no secret', async () => {
  const p = project();
  const got = await listener();
  const agent = p.agent(`echo '{"type":"usage","inputTokens":70,"outputTokens":7,"costUsd":0.5}'
    if [ $CALL = 1 ]; then touch "$NOTES/in"; sleep 30; fi; fix add mul neg; echo AGENT-WORDS`);
  const env = { ...got.env, MY_TOKEN: 'hunter2-hunter2', NODE_V8_COVERAGE: path.join(p.root, 'loaded') };
  const flags = ['--check', `: hunter2-hunter2; sleep 0.1; ${QUICK}`, '--holdout', ': HIDDEN'];
  const first = p.start(p.goalArgs(agent, ...flags), { env: { ...env, TRACEPARENT: `00-${TRACE}-${CALLER}-01` } });
  await until(() => got.spans.length > 0 && fs.existsSync(path.join(p.notes, 'in')), 'the baseline’s span');
  const [{ id }] = await until(() => p.json(['runs']).then((runs) => runs[0].usage.tokens && runs), 'the spend');
  first.child.kill('SIGKILL');
  await first.done;
  expectOutcome(await p.json(['resume', id], { env }), 'met');

  expect(loadedExport(env.NODE_V8_COVERAGE)).toBe(true);
  expect(new Set(got.spans.map(({ traceId }) => traceId))).toEqual(new Set([TRACE]));
  expect(new Set(got.spans.map(({ spanId }) => spanId)).size).toBe(got.spans.length);
  expect(got.spans.filter((span) => !got.parentOf(span))).toMatchObject([
    { name: 'invoke_workflow goal', parentSpanId: CALLER, attributes: { 'pawl.usage.tokens': 154, 'pawl.run.id': id } },
  ]);
  const [cut, whole] = got.named('invoke_agent cmd');
  expect(cut).toMatchObject({ status: { code: 2 }, attributes: { 'error.type': 'aborted' } });
  expect(whole.attributes).toMatchObject({ 'gen_ai.usage.input_tokens': 70, 'gen_ai.usage.output_tokens': 7 });
  const checks = got.spans.filter(({ attributes }) => 'process.exit.code' in attributes);
  expect([checks[0], checks.at(-1)].map(({ attributes }) => attributes['process.exit.code'])).toEqual([1, 0]);
  for (const { from, to } of checks) expect(to - from).toBeGreaterThanOrEqual(100);
  expect(got.parentOf(checks.at(-1))).toBe(got.parentOf(whole));
  expect(got.named('execute_tool holdouts')).toHaveLength(1);
  expect(got.requests.map(({ body }) => body).join()).not.toMatch(/hunter2|HIDDEN|AGENT-WORDS|Make the|agent\.sh/);
});

test('candidates are in their parent’s trace', async () => {
  const p = project();
  const got = await listener();
  const args = p.goalArgs(p.agent('usage 5; fix add mul neg'), '--check', QUICK, '--fanout', '2');
  expectOutcome(await p.json(args, { env: got.env }), 'met');
  const [root] = got.named('invoke_workflow goal');
  expect(got.named('invoke_workflow candidate').map(got.parentOf)).toEqual([root, root]);
  expect(got.spans.filter((span) => span.traceId !== root.traceId || !got.parentOf(span))).toEqual([root]);
});

test('a receiver that refuses costs the run one warning', async () => {
  const p = project();
  const got = await listener(() => 401);
  const { code, stdout, stderr } = await p.pawl(p.goalArgs(p.agent('fix add mul neg'), '--check', QUICK), {
    env: got.env,
  });
  expect(code).toBe(0);
  expect(`${stdout}${stderr}`.match(/spans are lost.*/g)).toEqual([expect.stringContaining('HTTP status 401')]);
});

test('a mistake in the variables is a warning', async () => {
  const p = project();
  const got = await listener();
  const env = { ...got.env, OTEL_EXPORTER_OTLP_PROTOCOL: 'thrift' };
  const { code, stdout, stderr } = await p.pawl(p.goalArgs(p.agent(''), '--check', 'true'), { env });
  expect([code, got.requests]).toEqual([0, []]);
  expect(`${stdout}${stderr}`).toContain('Found "thrift"');
});

test('with no variable set, none of the exporter’s code is loaded', async () => {
  const p = project();
  const env = { NODE_V8_COVERAGE: path.join(p.root, 'loaded') };
  expectOutcome(await p.json(p.goalArgs(p.agent('fix add mul neg'), '--check', QUICK), { env }), 'met');
  expect(loadedExport(env.NODE_V8_COVERAGE)).toBe(false);
});
