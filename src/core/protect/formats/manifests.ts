import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify } from 'jsonc-parser';
import { parse as parseToml, stringify as writeToml } from 'smol-toml';
import { restoreBlocks, splitToml } from './blocks.ts';
import type { Restoration } from './types.ts';

type Table = Record<string, unknown>;
type KeyPath = readonly string[];

const PACKAGE_KEYS = 'jest mocha vitest ava tap c8 nyc eslintConfig eslintIgnore prettier babel wireit nx config'.split(
  ' ',
);
const DEPENDENCY_KEYS = ['dependencies', 'devDependencies', 'optionalDependencies'];
const PYTHON_TOOLS = 'pytest coverage ruff mypy pyright pylint tox poe taskipy pdm.scripts hatch.envs'.split(' ');
const CARGO_KEYS =
  'lib.test lib.doctest lib.harness package.autotests profile.test lints workspace.lints workspace.default-members'.split(
    ' ',
  );

export function readJson(text: string): Table {
  return text.trim() === '' ? {} : JSON.parse(text.replace(/^\uFEFF/, ''));
}

export function restorePackageJson(
  beforeText: string,
  afterText: string,
  freeScripts: readonly string[] = [],
): Restoration | undefined {
  const before = readJson(beforeText);
  const after = readJson(afterText);
  const scripts = keysAt(before, ['scripts']);
  // A new script does not change what a check runs, unless npm runs it as a hook of an existing script.
  const hooks = keysAt(after, ['scripts']).filter(
    (name) =>
      scripts.includes(name.replace(/^(pre|post)/, '')) ||
      (scripts.length > 0 && /^((pre|post)?install|prepare)$/.test(name)),
  );
  // Pointing an existing dependency at other code could replace the test runner itself.
  const swapped = DEPENDENCY_KEYS.flatMap((group) =>
    keysAt(before, [group])
      .map((name) => [group, name])
      .filter((path) => /^(file|link|portal|npm|git|github|https?):|^\.{0,2}\//.test(String(valueAt(after, path)))),
  );
  const wasListed = Object.values(asTable(before.workspaces)).flat();
  const isListed = Object.values(asTable(after.workspaces)).flat();
  const narrowed =
    wasListed.some((glob) => !isListed.includes(glob)) ||
    isListed.some((glob) => String(glob).startsWith('!') && !wasListed.includes(glob));
  const paths = [
    ...[...new Set([...scripts, ...hooks])]
      .filter((name) => !freeScripts.includes(name))
      .map((name) => ['scripts', name]),
    ...PACKAGE_KEYS.map((key) => [key]),
    ...swapped,
    ...(narrowed ? [['workspaces']] : []),
  ];
  return restoreJson(beforeText, afterText, paths);
}

/** PHP loads the files under `autoload-dev` before any test. */
export function restoreComposerJson(before: string, after: string): Restoration | undefined {
  const scripts = keysAt(readJson(before), ['scripts']).map((name) => ['scripts', name]);
  return restoreJson(before, after, [...scripts, ['autoload-dev', 'files']]);
}

/** Nx's targets are what scripts are in package.json. */
export function restoreNxProject(before: string, after: string): Restoration | undefined {
  const targets = keysAt(readJson(before), ['targets']).map((name) => ['targets', name]);
  return restoreJson(before, after, targets);
}

function restoreJson(beforeText: string, afterText: string, paths: readonly KeyPath[]): Restoration | undefined {
  const before = readJson(beforeText);
  const indent = /^[ \t]+/m.exec(afterText)?.[0] ?? '  ';
  const inPlace = (changed: readonly KeyPath[]): string | undefined => editJson(afterText, changed, before, indent);
  const write = (table: Table): string => `${JSON.stringify(table, null, indent)}\n`;
  return restoreKeys(beforeText, afterText, paths, { read: readJson, inPlace, write });
}

/** `text` with the values at `paths` taken from `source`. Undefined if a path leads through a value that is no object. */
function editJson(text: string, paths: readonly KeyPath[], source: Table, indent: string): string | undefined {
  const formattingOptions = { insertSpaces: !indent.startsWith('\t'), tabSize: indent.length };
  let edited = text;
  try {
    for (const path of paths) {
      const value = valueAt(source, path);
      // Formatting rewrites the whole line, so it is used only where a key or an object needs a layout.
      const replacesString = typeof value === 'string' && valueAt(readJson(edited), path) !== undefined;
      edited = applyEdits(edited, modify(edited, [...path], value, replacesString ? {} : { formattingOptions }));
    }
    return edited;
  } catch {
    return undefined;
  }
}

export function restorePyproject(before: string, after: string): Restoration | undefined {
  return restoreToml(before, after, [...PYTHON_TOOLS.map((tool) => `tool.${tool}`), 'project.entry-points.pytest11']);
}

export function restoreCargo(before: string, after: string): Restoration | undefined {
  return restoreToml(before, after, CARGO_KEYS);
}

function restoreToml(before: string, after: string, keys: readonly string[]): Restoration | undefined {
  const read = (text: string): Table => parseToml(text.replace(/^\uFEFF/, ''));
  const inPlace = (changed: readonly KeyPath[]): string | undefined => {
    const holds = (header: string): boolean =>
      changed.some((path) => `${header}.`.startsWith(`${path.join('.')}.`) || header === path.slice(0, -1).join('.'));
    return restoreBlocks(splitToml(before, holds), splitToml(after, holds))?.text;
  };
  const paths = keys.map((key) => key.split('.'));
  return restoreKeys(before, after, paths, { read, inPlace, write: writeToml });
}

interface DataFormat {
  read(text: string): Table;
  /** Tries to restore the keys while keeping the file's comments and layout. The caller verifies the result. */
  inPlace(changed: readonly KeyPath[]): string | undefined;
  write(table: Table): string;
}

/**
 * The restored file may be delivered to the user, so its layout matters. It is serialized from scratch only if neither
 * the old text nor the edit in place has the right data.
 */
function restoreKeys(
  beforeText: string,
  afterText: string,
  paths: readonly KeyPath[],
  { read, inPlace, write }: DataFormat,
): Restoration | undefined {
  const before = read(beforeText);
  const after = read(afterText);
  const changed = paths.filter((path) => !isDeepStrictEqual(valueAt(before, path), valueAt(after, path)));
  if (changed.length === 0) return undefined;
  const written = write(changed.reduce((table, path) => withValue(table, path, valueAt(before, path)), after));
  const isRight = (text: string | undefined): boolean => {
    try {
      return Boolean(text) && isDeepStrictEqual(read(text ?? ''), read(written));
    } catch {
      return false;
    }
  };
  return { keys: changed.map((path) => path.join('.')), text: [beforeText, inPlace(changed)].find(isRight) ?? written };
}

function asTable(value: unknown): Table {
  return typeof value === 'object' && value !== null ? (value as Table) : {};
}

function valueAt(table: Table, path: KeyPath): unknown {
  return path.reduce<unknown>((value, key) => asTable(value)[key], table);
}

function keysAt(table: Table, path: KeyPath): string[] {
  return Object.keys(asTable(valueAt(table, path)));
}

function withValue(table: Table, [key = '', ...rest]: KeyPath, value: unknown): Table {
  const inner = rest.length > 0 ? withValue(asTable(table[key]), rest, value) : value;
  const emptied = inner === undefined || (rest.length > 0 && Object.keys(asTable(inner)).length === 0);
  return Object.fromEntries(Object.entries({ ...table, [key]: inner }).filter(([name]) => name !== key || !emptied));
}
