// The source `packages`: dependencies with a newer version, in the package.json that the loop's work starts from. The
// versions come from the npm program, so the user's registries and logins apply.
import { execFile } from 'node:child_process';
import path from 'node:path';
import pLimit from 'p-limit';
import type { Item } from '../../core/loops/item.ts';
import { currentVersion, findUpdates, type Releases } from '../../core/loops/package-updates.ts';
import type { SourceOf } from '../../core/loops/source.ts';
import { errorMessage, OutsideError } from '../../core/shared/errors.ts';
import { matchesName } from '../../core/shared/globs.ts';
import { oneLine } from '../../core/shared/text.ts';
import { which } from '../../process/which.ts';
import { readIfExists } from '../../workspace/files.ts';
import { gitIn } from '../../workspace/git/git.ts';
import { readObjects } from '../../workspace/git/objects.ts';
import { fetchRef, listRemotes, resolveSnapshot } from '../../workspace/git/remote.ts';
import { findDefaultBranch } from '../dispatch/default-branch.ts';
import { type Project, projectRepository } from '../project.ts';
import type { SourceContext } from './types.ts';

interface PackageJson {
  version?: string;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  packages?: Record<string, { version?: string }>;
}

function parseManifest(file: string, text: string | undefined): PackageJson | undefined {
  try {
    return text === undefined ? undefined : JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    throw new OutsideError(`${file} is not JSON: ${errorMessage(error)}`);
  }
}

async function readManifests({ project, loop }: SourceContext): Promise<(PackageJson | undefined)[]> {
  const repository = await projectRepository(project);
  const branch = await findDefaultBranch(project, loop);
  const ref = branch ? `refs/heads/${branch}` : 'HEAD';
  const tip =
    branch && (await listRemotes(repository)).has('origin')
      ? await fetchRef(repository, ref)
      : await resolveSnapshot(gitIn(project.place.checkout, project.env), ref);
  if (!tip) throw new OutsideError(`There is no ${branch ? `branch ${branch}` : 'commit'} to read package.json from.`);
  const files = ['package.json', 'package-lock.json'];
  const texts = await readObjects(
    repository,
    files.map((file) => `${tip.commit}:${file}`),
  );
  return files.map((file, at) => parseManifest(file, texts[at]));
}

export async function listPackageItems(context: SourceContext, { ignore }: SourceOf<'packages'>): Promise<Item[]> {
  const { project } = context;
  const installed = (name: string): string | undefined => {
    const file = path.join('node_modules', name, 'package.json');
    return parseManifest(file, readIfExists(path.join(project.place.checkout, file)))?.version;
  };
  const [manifest, lock] = await readManifests(context);
  if (!manifest)
    throw new OutsideError('No package.json is committed. For other packages, give the loop a command as its source.');
  const wanted = Object.entries({ ...manifest.devDependencies, ...manifest.dependencies }).filter(
    ([name]) => /^[@\w]/.test(name) && !ignore.some((glob) => matchesName(glob, name)),
  );
  const items = await pLimit(4).map(wanted, async ([name, range]) => {
    const current = currentVersion(range, lock?.packages?.[`node_modules/${name}`]?.version ?? installed(name));
    return current ? findUpdates(name, current, await fetchReleases(project, name)) : [];
  });
  return items.flat();
}

function fetchReleases({ env, place, observer }: Project, name: string): Promise<Releases> {
  const npm = which('npm', env);
  if (!npm) throw new OutsideError('The source "packages: npm" needs npm on PATH.');
  const options = { cwd: place.checkout, env, timeout: 120_000, maxBuffer: 20_000_000, signal: observer.signal };
  return new Promise((resolve, reject) => {
    execFile(
      npm,
      ['view', '--json', '--prefer-online', '--', name, 'name', 'versions', 'dist-tags'],
      options,
      (error, stdout, stderr) => {
        try {
          if (error) throw error;
          const [{ versions, 'dist-tags': tags }] = [JSON.parse(stdout)].flat();
          resolve({ versions: [versions ?? []].flat(), latest: tags?.latest });
        } catch (cause) {
          reject(
            new OutsideError(
              `npm could not list the versions of ${name}: ${oneLine(stderr || errorMessage(cause), 300)}`,
            ),
          );
        }
      },
    );
  });
}
