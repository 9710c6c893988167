// Finds the reports that Maven and Gradle write by default.
import fs from 'node:fs';
import path from 'node:path';
import type { ProjectFiles } from '../parse/project-files.ts';
import { listFolder } from '../parse/source-paths.ts';

const BUILD_FILES = /^(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/;
/** No module is in these folders, and a report in them is test data. */
const NO_MODULES = /^\.|^(?:src|node_modules|fixtures|testdata)$/;
const INCLUDE = /^[ \t]*include\b[\s(),]*(?:["'][\w:.-]+["'][\s,]*)+/gm;
const MAX_FOLDERS = 20_000;

/**
 * Call this before the check runs. The function that it returns lists the reports that have been written since, so an
 * old report, or one that an agent wrote, never counts. Old reports are not deleted, because this check may read them.
 */
export function watchJvmReports(root: string, project: ProjectFiles): () => string[] {
  const builds = project.foldersWith(BUILD_FILES).map((folder) => path.join(root, folder));
  const folders = findReportFolders(builds);
  // Gradle skips a test task whose outputs are all there, and then writes no report. Only Gradle reads this output.
  for (const folder of folders) fs.rmSync(path.join(folder, 'binary'), { recursive: true, force: true });
  const old = new Set(folders.flatMap(listReports).map(versionOf));
  return () =>
    findReportFolders(builds)
      .flatMap(listReports)
      .filter((file) => !old.has(versionOf(file)));
}

/** Whether a failed test keeps Gradle from running the tests of other modules. Gradle does not say so itself. */
export function gradleStopsEarly(command: string, project: ProjectFiles): boolean {
  if (!/\bgradlew?\b/.test(command) || /--continue|\w:\w*[Tt]est\b/.test(command)) return false;
  const includes = project.texts(/^settings\.gradle(?:\.kts)?$/).flatMap((text) => text.match(INCLUDE) ?? []);
  return includes.flatMap((statement) => statement.match(/["'][\w:.-]+["']/g) ?? []).length > 1;
}

/** Links are not followed, because they could lead out of the worktree. */
function findReportFolders(builds: readonly string[]): string[] {
  const found: string[] = [];
  const folders = new Set(builds);
  for (const folder of folders) {
    for (const inner of subfolders(folder)) {
      const name = path.basename(inner);
      if (name === 'target') found.push(...subfolders(inner, /^(?:surefire|failsafe)-reports$/));
      else if (name === 'build') found.push(...subfolders(inner, /^test-results$/).flatMap((each) => subfolders(each)));
      else if (!NO_MODULES.test(name) && folders.size < MAX_FOLDERS) folders.add(inner);
    }
  }
  return found.sort();
}

function subfolders(folder: string, name = /^/): string[] {
  return listFolder(folder).flatMap((entry) =>
    entry.isDirectory() && name.test(entry.name) ? path.join(folder, entry.name) : [],
  );
}

function listReports(folder: string): string[] {
  return listFolder(folder).flatMap((entry) =>
    entry.isFile() && /^TEST-.*\.xml$/.test(entry.name) ? path.join(folder, entry.name) : [],
  );
}

/** Unlike the time of a file's last write, the time of its last change cannot be set by a program. */
function versionOf(file: string): string {
  const stat = fs.statSync(file, { bigint: true, throwIfNoEntry: false });
  return `${file} ${stat?.ino} ${stat?.ctimeNs}`;
}
