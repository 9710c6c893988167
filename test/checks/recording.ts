import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { readCheck } from '../../src/checks/read-check.ts';
import { tempFolder } from '../support/project.ts';
import { CASES, type Case, outline } from './cases.ts';

const FIXTURES = path.join(import.meta.dirname, 'fixtures');
export const ROOT_MARK = '<root>';

/** What a check printed, and the reports and records that it wrote, by their path from the project's parent. */
export interface Recording {
  failed: boolean;
  log: string[];
  files: Record<string, string>;
}

export const recordingFile = (name: string) => path.join(FIXTURES, 'recorded', `${name}.json`);
export const recorded = (name: string): Recording => JSON.parse(fs.readFileSync(recordingFile(name), 'utf8'));

/** A copy of a sample project, and a scratch folder beside it. */
export function placeFor({ project }: Pick<Case, 'project'>) {
  const parent = tempFolder();
  const root = path.join(parent, 'project');
  const scratch = path.join(parent, 'scratch');
  fs.cpSync(path.join(FIXTURES, 'projects', project), root, { recursive: true });
  const renewScratch = () => {
    fs.rmSync(scratch, { recursive: true, force: true });
    fs.mkdirSync(scratch);
    return scratch;
  };
  return { parent, root, scratch: renewScratch(), cwd: root, renewScratch };
}

export function replay(each: Case, { failed, log, files }: Recording, place = placeFor(each)) {
  const reader = readCheck({ ...place, command: each.command, report: each.report, env: {} });
  for (const line of log) reader.line(line.replaceAll(ROOT_MARK, place.root));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(place.parent, name)), { recursive: true });
    fs.writeFileSync(path.join(place.parent, name), text.replaceAll(ROOT_MARK, place.root));
  }
  return reader.finish(failed);
}

export function expectReading(reading, name: string) {
  const lines = fs.readFileSync(path.join(FIXTURES, 'expected', `${name}.txt`), 'utf8').split('\n');
  expect(outline(reading)).toEqual(lines.filter(Boolean).sort());
  const said = reading.findings.map(({ message }) => message).join('\n');
  for (const text of CASES[name].says ?? []) expect(said).toContain(text);
}
