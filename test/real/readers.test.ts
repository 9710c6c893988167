import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listFilesAt } from '../../src/checks/report-files/files.ts';
import { runCheck } from '../../src/checks/run.ts';
import { newMark } from '../../src/process/cleanup/mark.ts';
import { openScope } from '../../src/process/scope.ts';
import { CASES } from '../checks/cases.ts';
import { expectReading, placeFor, ROOT_MARK, recordingFile } from '../checks/recording.ts';
import { ROOT } from '../support/project.ts';
import { toolsPath } from './support/tools.ts';

test.each(Object.entries(CASES))('%s', async (name, each) => {
  const place = placeFor(each);
  fs.symlinkSync(path.join(ROOT, '.tools/node_modules'), path.join(place.parent, 'node_modules'));
  const scope = openScope(newMark(), place.parent);
  onTestFinished(scope.close);
  const log: string[] = [];
  const result = await runCheck({
    ...place,
    scope,
    command: each.command,
    report: each.report,
    metrics: [],
    timeoutMs: 200_000,
    env: { PATH: toolsPath(place.parent), HOME: place.parent, LANG: 'C.UTF-8', npm_config_update_notifier: 'false' },
    signal: new AbortController().signal,
    log: { line: (line) => log.push(line.toString()), flush() {} },
  });
  if (process.env.PAWL_RECORD) record(name, place, log, result.exit !== 0);
  expect(result.exit === 0, log.join('\n')).toBe(each.exit === 0);
  expectReading(result, name);
});

function record(name, { parent, root, scratch }, log, failed) {
  const portable = (text) =>
    text
      .replaceAll(root, ROOT_MARK)
      .replace(new RegExp(`(\\.\\./)*${ROOT.slice(1)}(/\\.tools)?`, 'g'), 'tools')
      .replace(/\/[\w./-]*\/(?=(lib\/python3|bin\/pytest))/g, '/tools/')
      .replaceAll(parent, '/home')
      .replaceAll(`hostname="${os.hostname()}"`, 'hostname="host"');
  const written = [...listFilesAt(scratch), ...listFilesAt(path.join(root, 'out'))].filter(
    (file) => !/\.[cm]js$/.test(file),
  );
  const files = written.map((file) => [
    path.relative(parent, file).replace(/\d+-\d+\./, '1.'),
    portable(fs.readFileSync(file, 'utf8')),
  ]);
  const recording = { failed, log: log.map(portable), files: Object.fromEntries(files) };
  fs.mkdirSync(path.dirname(recordingFile(name)), { recursive: true });
  fs.writeFileSync(recordingFile(name), `${JSON.stringify(recording, null, 1)}\n`);
}
