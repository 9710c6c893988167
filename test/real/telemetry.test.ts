// otel-tui is the OpenTelemetry Collector's own OTLP receiver with a screen on it, and tmux reads that screen.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { which } from '../../src/process/which.ts';
import { expectOutcome, project, QUICK, until } from '../support/project.ts';

async function freePorts() {
  const servers = [0, 1].map(() => net.createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

const listens = (port) =>
  new Promise((resolve) => {
    const socket = net.connect(port, '127.0.0.1', () => resolve(socket.destroy())).on('error', () => resolve(false));
  });

async function receiver(p) {
  const program = which('otel-tui', process.env);
  if (!program) throw new Error('otel-tui is not on PATH. Use `npm run test:real`.');
  const [http, grpc] = await freePorts();
  const env = { ...p.env, PATH: process.env.PATH, AUTH_TOKEN: 'letmein' };
  const tmux = (...words) => spawnSync('tmux', ['-u', '-S', `${p.root}/tmux`, ...words], { env, encoding: 'utf8' });
  const flags = `--host 127.0.0.1 --http ${http} --grpc ${grpc} --disable-internal-metrics`.split(' ');
  tmux('new-session', '-d', '-x', '300', '-y', '100', program, ...flags);
  onTestFinished(() => void tmux('kill-server'));
  await until(async () => (await listens(http)) && listens(grpc), 'the receiver');
  const screen = () => tmux('capture-pane', '-p').stdout;
  return {
    http,
    grpc,
    type: (...keys) => tmux('send-keys', ...keys),
    see: (text) => until(() => screen().includes(text) && screen(), text, 20_000).catch(screen),
  };
}

for (const [protocol, compression, tags] of [
  ['http/protobuf', 'none', ['smoke']],
  ['http/json', 'gzip', []],
  ['grpc', 'gzip', ['smoke']],
]) {
  test(`a real receiver gets the run, its turn, the call and the checks over ${protocol}`, { tags }, async () => {
    const p = project({ 'check.sh': QUICK });
    const { http, grpc, see, type } = await receiver(p);
    const env = {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${protocol === 'grpc' ? grpc : http}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: protocol === 'http/protobuf' ? '' : protocol,
      OTEL_EXPORTER_OTLP_COMPRESSION: compression,
      OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Bearer%20letmein',
      OTEL_SERVICE_NAME: 'night-shift',
    };
    const run = await p.json(p.goalArgs(p.agent('usage 70; fix add mul neg'), '--check', 'sh check.sh'), { env });
    expectOutcome(run, 'met');
    expect(run.warnings.join()).not.toContain('OpenTelemetry');

    expect(await see('night-shift')).toContain('night-shift');
    type('Down', 'Enter');
    const timeline = await see('invoke_agent cmd');
    for (const name of ['invoke_workflow goal', 'turn build', 'invoke_agent cmd', 'execute_tool sh check.sh'])
      expect(timeline).toContain(name);
    expect(timeline).toContain(`gen_ai.conversation.id: ${run.id}`);
  });
}
