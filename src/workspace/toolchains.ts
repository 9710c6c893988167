// Tools and packages that are installed inside a checkout. They are not built from the project's sources, so a worktree
// may use them where they are.

import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../core/shared/paths.ts';
import { realPath } from './files.ts';

const TOOL_VARIABLES = [
  /^(JAVA|JDK|GRAALVM|MAVEN|M2|GRADLE|GRADLE_USER|KOTLIN|SCALA|SPARK|HADOOP|ANDROID|ANDROID_NDK|CUDA)_HOME$/,
  /^(CARGO|RUSTUP|GEM|PNPM|VOLTA|COREPACK|POETRY|PIPX|MIX|HEX|COMPOSER|CONAN)_HOME$/,
  /^(DOTNET|FLUTTER|PYENV|RBENV|VCPKG|ANDROID_SDK|ANDROID_NDK)_ROOT$/,
  /^(CC|CXX|AR|LD|RUSTC|PROTOC|EMSDK|GOROOT|GOPATH|GOMODCACHE|GOCACHE|GEM_PATH|BUNDLE_PATH|PYTHONHOME)$/,
  /^(CHROME_BIN|CHROME_PATH|FIREFOX_BIN|PLAYWRIGHT_BROWSERS_PATH|PUPPETEER_EXECUTABLE_PATH)$/,
  /^(CONDA|MAMBA|NVM|ASDF|MISE|SDKMAN)_|_CACHE(_DIR|_FOLDER)?$|^npm_(config_cache|(node_)?execpath)$/,
];
const PYTHON_MARKERS = ['pyvenv.cfg', 'conda-meta'];

/** `file` is the path that the variable names. An environment's `bin/python` is a link that leads out of it. */
export function namesToolchain(variable: string, file: string, checkout: string): boolean {
  const places = [realPath(file), realPath(path.dirname(file))];
  return (
    TOOL_VARIABLES.some((pattern) => pattern.test(variable)) || places.some((place) => isAmongPackages(place, checkout))
  );
}

function isAmongPackages(file: string, checkout: string): boolean {
  if (file === checkout || !isInside(file, checkout)) return false;
  const holdsPackages =
    path.basename(file) === 'node_modules' || PYTHON_MARKERS.some((name) => fs.existsSync(path.join(file, name)));
  return holdsPackages || isAmongPackages(path.dirname(file), checkout);
}
