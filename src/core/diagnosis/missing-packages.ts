// Whether an import failed for want of an install. The module may also be one that the goal is to add.

import type { Finding } from '../checks/findings.ts';

/** The names of the packages that a project's manifests and lockfiles ask for. */
export interface DeclaredPackages {
  node: readonly string[];
  python: readonly string[];
}

const NODE_IMPORT = /(?:Cannot find (?:module|package)|Failed to resolve import) ['"]((?:@[\w.-]+\/)?\w[\w.-]*)/g;
const PYTHON_IMPORT = /No module named '?([\w.]*\w)/g;
/** Python packages whose module has an unrelated name. */
const MODULE_BY_PACKAGE: Record<string, string> = {
  attrs: 'attr',
  beautifulsoup4: 'bs4',
  djangorestframework: 'rest_framework',
  grpcio: 'grpc',
  opencv_python: 'cv2',
  pillow: 'pil',
  protobuf: 'google',
  scikit_image: 'skimage',
  scikit_learn: 'sklearn',
};

export function lacksDeclaredPackage({ message }: Finding, { node, python }: DeclaredPackages): boolean {
  const named = (pattern: RegExp): string[] => [...message.matchAll(pattern)].map(([, name = '']) => name);
  const modules = python.flatMap(modulesOf);
  return (
    named(NODE_IMPORT).some((name) => node.includes(name)) ||
    named(PYTHON_IMPORT).some((name) => modules.includes(normalize(name)))
  );
}

/** The names under which a package is likely to be imported, as `yaml` for PyYAML and `google` for google-auth. */
function modulesOf(pythonPackage: string): string[] {
  const name = normalize(pythonPackage);
  const [firstWord = name] = name.split('_');
  return [name, name.replace(/^py(thon)?_?/, ''), MODULE_BY_PACKAGE[name] ?? firstWord];
}

function normalize(name: string): string {
  return name.toLowerCase().replace(/[-.]/g, '_');
}
