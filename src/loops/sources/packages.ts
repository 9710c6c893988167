// The dependencies in the checkout's package.json that have a newer version. npm is asked, so the user's registries and
// logins hold.
import { execFile } from 'node:child_process';
import path from 'node:path';
import pLimit from 'p-limit';
import { errorMessage, OutsideError } from '../../core/errors.ts';
import { matchesName } from '../../core/globs.ts';
import type { Item } from '../../core/loops/item.ts';
import type { SourceOf } from '../../core/loops/source.ts';
import { currentVersion, type Releases, updatesOf } from '../../core/loops/updates.ts';
import { oneLine } from '../../core/text.ts';
import { which } from '../../process/which.ts';
import { readIfThere } from '../../workspace/files.ts';
import type { Project } from '../project.ts';

interface Manifest {
  version?: string;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  packages?: Record<string, { version?: string }>;
}

export async function packageItems(project: Project, { ignore }: SourceOf<'packages'>): Promise<Item[]> {
  const read = (...names: string[]): Manifest | undefined => {
    const text = readIfThere(path.join(project.place.checkout, ...names));
    try {
      return text === undefined ? undefined : JSON.parse(text.replace(/^\uFEFF/, ''));
    } catch (error) {
      throw new OutsideError(`${path.join(...names)} is not JSON: ${errorMessage(error)}`);
    }
  };
  const [manifest, lock] = [read('package.json'), read('package-lock.json')];
  if (!manifest)
    throw new OutsideError('There is no package.json here. For other packages, give the loop a command as its source.');
  const wanted = Object.entries({ ...manifest.devDependencies, ...manifest.dependencies }).filter(
    ([name]) => /^[@\w]/.test(name) && !ignore.some((glob) => matchesName(glob, name)),
  );
  const items = await pLimit(4).map(wanted, async ([name, range]) => {
    const current = currentVersion(
      range,
      lock?.packages?.[`node_modules/${name}`]?.version ?? read('node_modules', name, 'package.json')?.version,
    );
    return current ? updatesOf(name, current, await releasesOf(project, name)) : [];
  });
  return items.flat();
}

function releasesOf({ env, place, observer }: Project, name: string): Promise<Releases> {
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
        } catch (fault) {
          reject(
            new OutsideError(
              `npm could not list the versions of ${name}: ${oneLine(stderr || errorMessage(fault), 300)}`,
            ),
          );
        }
      },
    );
  });
}
