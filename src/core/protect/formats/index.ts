// Mixed files hold settings of both the code and the checks, so only some of their keys are protected.

import { posix } from 'node:path';
import type { CheckScripts } from '../../journal/check-scripts.ts';
import type { ProtectedKind } from '../../journal/checkpoint.ts';
import { restoreBlocks, type Splitter, splitGradle, splitIni, splitPom, splitRust } from './blocks.ts';
import { restoreCmakeTests } from './cmake.ts';
import { restoreDoctests } from './doctests.ts';
import { splitMakefile } from './makefile.ts';
import {
  restoreCargo,
  restoreComposerJson,
  restoreNxProject,
  restorePackageJson,
  restorePyproject,
} from './manifests.ts';
import type { Restoration } from './types.ts';

export interface MixedFormat {
  kind: ProtectedKind;
  /** `before` is empty for a new file. Undefined when no protected key changed. May throw on text that does not parse. */
  restore(before: string, after: string): Restoration | undefined;
}

function byBlocks(kind: ProtectedKind, split: Splitter): MixedFormat {
  return { kind, restore: (before: string, after: string) => restoreBlocks(split(before), split(after)) };
}

export function mixedFormat(path: string, checkScripts: CheckScripts): MixedFormat | undefined {
  const name = posix.basename(path);
  if (name === 'package.json')
    return {
      kind: 'judge',
      restore: (before: string, after: string) => restorePackageJson(before, after, checkScripts.appScripts),
    };
  if (name === 'composer.json') return { kind: 'judge', restore: restoreComposerJson };
  if (name === 'project.json') return { kind: 'judge', restore: restoreNxProject };
  if (name === 'CMakeLists.txt') return { kind: 'config', restore: restoreCmakeTests };
  if (name === 'pyproject.toml') return { kind: 'config', restore: restorePyproject };
  if (name === 'Cargo.toml') return { kind: 'config', restore: restoreCargo };
  if (name === 'setup.cfg') return byBlocks('config', splitIni);
  if (name === 'pom.xml') return byBlocks('config', splitPom);
  if (/^build\.gradle(\.kts)?$/.test(name)) return byBlocks('config', splitGradle);
  if (name.endsWith('.rs')) return byBlocks('test', splitRust);
  if (name.endsWith('.py')) return { kind: 'test', restore: restoreDoctests };
  if (/^(GNUmakefile|[Mm]akefile|.*\.mk)$/.test(name) && checkScripts.makeTargets.length > 0) {
    return byBlocks('judge', (text) => splitMakefile(text, checkScripts.makeTargets));
  }
  return undefined;
}
