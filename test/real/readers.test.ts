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
import { lendPackages, packagesFor, QUIET_TOOLS, runnersPath } from './support/runners.ts';

test.each(Object.entries(CASES))('%s', async (name, each) => {
  const place = placeFor(each);
  const tools = `${each.project} ${each.command}`;
  lendPackages(place.parent, tools);
  const scope = openScope(newMark());
  onTestFinished(scope.close);
  const log: string[] = [];
  const result = await runCheck({
    ...place,
    scope,
    command: each.command,
    report: each.report,
    metrics: [],
    timeoutMs: 200_000,
    env: { ...QUIET_TOOLS, PATH: runnersPath(place.parent, tools), HOME: place.parent, LANG: 'C.UTF-8', ...each.env },
    signal: new AbortController().signal,
    log: { line: (line) => log.push(line.toString()), flush() {} },
  });
  if (process.env.PAWL_RECORD) record(name, place, log, result.exit !== 0, packagesFor(tools));
  expect(result.exit === 0, log.join('\n')).toBe(each.exit === 0);
  expectReading(result, name);
});

function record(name, { parent, root, scratch }, log, failed, packages) {
  const portable = (text) =>
    text
      .replaceAll(root, ROOT_MARK)
      .replace(new RegExp(`(\\.\\./)*${packages.slice(1)}`, 'g'), 'tools/node_modules')
      .replace(new RegExp(`(\\.\\./)*${ROOT.slice(1)}(/\\.tools)?`, 'g'), 'tools')
      .replace(/\/[\w./-]*\/(?=(lib\/python3|bin\/pytest))/g, '/tools/')
      .replace(/<properties>[\s\S]*?<\/properties>/g, '')
      .replaceAll(parent, '/home')
      .replaceAll(`hostname="${os.hostname()}"`, 'hostname="host"');
  const reports = listFilesAt(root, '{out,{target/surefire-reports,build/test-results/test}/*.xml}');
  const written = [...listFilesAt(scratch), ...reports].filter((file) => !/\.([cm]js|rb|php|ini)$/.test(file));
  const files = written.map((file) => [
    path.relative(parent, file).replace(/\d+-\d+\./, '1.'),
    portable(fs.readFileSync(file, 'utf8')),
  ]);
  const recording = { failed, log: log.map(portable), files: Object.fromEntries(files) };
  fs.mkdirSync(path.dirname(recordingFile(name)), { recursive: true });
  fs.writeFileSync(recordingFile(name), `${JSON.stringify(recording, null, 1)}\n`);
}
