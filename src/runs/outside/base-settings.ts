// Reads a goal's settings from a change's base, so that the change cannot write the rules that judge it.

import fs from 'node:fs';
import path from 'node:path';
import type { GoalSources, MergedLayers } from '../../config/goal/layers.ts';
import { readLayers } from '../../config/goal/layers.ts';
import { filesThatSuggestCheck, suggestCheck } from '../../config/goal/suggest-check.ts';
import { findConfigFile } from '../../config/paths.ts';
import { readSkill, skillCandidates } from '../../config/skill.ts';
import type { Goal } from '../../core/goal/goal.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import { isInside } from '../../core/shared/paths.ts';
import { withTempFolder } from '../../workspace/files.ts';
import { readBlobs } from '../../workspace/git/objects.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { withDefaultCheck } from '../lifecycle/start.ts';
import type { ChosenChange } from './choose-change.ts';

export interface BaseSettings {
  layers: MergedLayers;
  verifierSkill: Goal['verifierSkill'];
  notes: string[];
}

const CONFIG_FILES = ['.pawl/config.yaml', '.pawl/config.yml'];

export function readBaseSettings(
  repository: Repository,
  change: ChosenChange,
  sources: GoalSources,
): Promise<BaseSettings> {
  const { checkout, cwd, folder, env, file, given } = sources;
  const inRepository = (files: readonly string[]): string[] =>
    files.filter((full) => isInside(full, checkout)).map((full) => path.relative(checkout, full));

  return withTempFolder(async (copies) => {
    const copiedCwd = path.join(copies, folder);
    const copy = (from: Snapshot, files: string[], isNamedByUser = false): Promise<void> =>
      copyFiles(repository, from, files, copies, isNamedByUser);
    await copy(change.base, CONFIG_FILES);
    await copy(change.base, inRepository(file ? [path.resolve(cwd, file)] : []), true);
    await copy(change.base, markerFiles(folder));
    const written = await readLayers({ ...sources, copies });
    const { layers, notes } = withDefaultCheck(written, () => suggestCheck(copiedCwd, copies, env));
    if (findConfigFile(checkout) && !findConfigFile(copies))
      notes.push('.pawl/config.yaml is not used, because settings come from the base, and it is not committed there.');

    const name = layers.keys.verifierSkill;
    if (!name) return { layers, notes, verifierSkill: undefined };
    await copy(change.base, inRepository(skillCandidates(name, cwd, [checkout])), name === given.verifierSkill);
    const { text } = readSkill(name, copiedCwd, [copies, env.HOME ?? cwd]);
    return { layers, notes, verifierSkill: { name, text } };
  });
}

/** A file that the user has named on the command line may be new. If the commit lacks it, the checkout's is taken. */
async function copyFiles(
  repository: Repository,
  { commit }: Snapshot,
  files: readonly string[],
  target: string,
  isNamedByUser: boolean,
): Promise<void> {
  const blobs = await readBlobs(
    repository,
    files.map((file) => `${commit}:${file}`),
    true,
  );
  for (const [at, file] of files.entries()) {
    const own = path.join(repository.checkout, file);
    const takesOwn = isNamedByUser && fs.statSync(own, { throwIfNoEntry: false })?.isFile();
    const bytes = blobs[at];
    if (!bytes && !takesOwn) continue;
    const copy = path.join(target, file);
    fs.mkdirSync(path.dirname(copy), { recursive: true });
    if (bytes) fs.writeFileSync(copy, bytes);
    else fs.symlinkSync(own, copy);
  }
}

/** The files that show a project's test command, in `folder` and in each folder above it. */
function markerFiles(folder: string): string[] {
  const here = filesThatSuggestCheck().map((name) => path.join(folder, name));
  return folder === '' || folder === '.' ? here : [...here, ...markerFiles(path.dirname(folder))];
}
