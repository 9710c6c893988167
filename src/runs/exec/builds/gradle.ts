// Gradle reads init scripts only from its home folder, and finds its daemons there. So a worktree gets a home of its
// own, with pawl's script and with links to the user's downloads and settings.
import fs from 'node:fs';
import path from 'node:path';
import { userHome } from '../../../agents/shared/login-status.ts';
import { shellQuote } from '../../../core/shared/text.ts';
import type { Env } from '../../../process/which.ts';
import { digitsFor } from '../../../workspace/worktrees/pool-path.ts';
import { filesIn } from '../confinement/files.ts';
import { type BuildPlace, ownFolder } from './own-folder.ts';

/** Only agents have PAWL_ROLE. A task gets no condition that can be true, which would make Gradle skip more tasks. */
const INIT_SCRIPT = `import org.gradle.api.specs.Specs

settingsEvaluated { settings ->
    settings.buildCache.remote?.push = false
}

taskGraph.whenReady { graph ->
    def isCheck = System.getenv('PAWL_ROLE') == null
    graph.allTasks.each { task ->
        def compiles = task instanceof AbstractCompile || task.getClass().simpleName =~ /Compile|Kapt|Ksp/
        def verifies = task instanceof AbstractTestTask || task instanceof VerificationTask || task.group == 'verification'
        if (!compiles) task.outputs.doNotCacheIf('pawl shares only compiled code between checkouts', Specs.satisfyAll())
        if (isCheck && verifies) task.outputs.upToDateWhen(Specs.satisfyNone())
    }
}
`;

const PROJECT_FILES = ['gradlew', 'build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];
/**
 * Downloads and compiled code. They are created in the user's home, so that the next worktree has them. `caches` as a
 * whole must not be a link: Gradle would then delete the lock file of each new cache in it.
 */
const SHARED = ['caches/build-cache-1', 'caches/modules-2', 'jdks', 'wrapper'];
const NEVER_LINKED = ['caches', 'daemon', 'init.d', 'workers', '.tmp'];

export function gradleEnv(env: Env, { worktree, folder, canWrite }: BuildPlace): Env {
  const cwd = path.join(worktree.root, folder);
  const named = /-Dgradle\.user\.home=([^\s'"]+)/.exec(env.GRADLE_OPTS ?? '')?.[1] ?? env.GRADLE_USER_HOME;
  const users = path.resolve(cwd, named || path.join(userHome(env), '.gradle'));
  const isGradleProject = PROJECT_FILES.some((file) => fs.existsSync(path.join(cwd, file)));
  if (!isGradleProject && !fs.existsSync(users)) return {};

  const isShared = canWrite(users) && makeSharedFolders(users);
  const name = `gradle-${digitsFor(users)}${isShared ? '' : '-alone'}`;
  const home = ownFolder(worktree, name, (draft) => fillHome(draft, users, isShared));
  const canReadDownloads = !isShared && fs.existsSync(path.join(users, 'caches', 'modules-2'));
  return {
    // The property has priority over GRADLE_USER_HOME.
    GRADLE_OPTS: `${env.GRADLE_OPTS ?? ''} ${shellQuote(`-Dgradle.user.home=${home}`)}`.trim(),
    ...(canReadDownloads && { GRADLE_RO_DEP_CACHE: env.GRADLE_RO_DEP_CACHE ?? path.join(users, 'caches') }),
  };
}

/** False if the user's own folder is read-only. */
function makeSharedFolders(users: string): boolean {
  try {
    for (const name of SHARED) fs.mkdirSync(path.join(users, name), { recursive: true });
    return true;
  } catch {
    return false;
  }
}

function fillHome(home: string, users: string, isShared: boolean): void {
  const link = (file: string): void => {
    const own = path.join(home, path.relative(users, file));
    fs.mkdirSync(path.dirname(own), { recursive: true });
    fs.symlinkSync(file, own);
  };
  const entries = filesIn(users).filter((file) => !NEVER_LINKED.includes(path.basename(file)));
  const linked = isShared
    ? [...entries, ...SHARED.map((name) => path.join(users, name))]
    : [...entries.filter(isFile), ...installations(users)];
  for (const file of new Set([...linked, ...filesIn(path.join(users, 'init.d'))])) link(file);
  // Gradle deletes the downloaded versions of itself that have no folder in `caches`.
  const versions = filesIn(path.join(users, 'caches')).map((folder) => path.basename(folder));
  for (const version of versions.filter((name) => /^\d/.test(name)))
    fs.mkdirSync(path.join(home, 'caches', version), { recursive: true });
  fs.mkdirSync(path.join(home, 'init.d'), { recursive: true });
  // Scripts run in the order of their names. A pawl inside a run finds this script among the links.
  const script = path.join(home, 'init.d', 'zz-pawl.gradle');
  fs.rmSync(script, { force: true });
  fs.writeFileSync(script, INIT_SCRIPT);
}

function isFile(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isFile();
}

/** The copies of Gradle and Java that were downloaded, without their lock files, which Gradle must be able to write. */
function installations(users: string): string[] {
  const gradles = filesIn(path.join(users, 'wrapper', 'dists'))
    .flatMap(filesIn)
    .flatMap(filesIn);
  return [...gradles, ...filesIn(path.join(users, 'jdks'))].filter((file) => !/\.(lck|lock)$/.test(file));
}
