import { posix } from 'node:path';
import type { TreeChange } from '../../goal/scope.ts';
import type { Concern } from '../../journal/concern.ts';
import { testKind } from '../../protect/patterns.ts';
import { stringsIn } from '../../source/literals.ts';
import { assignmentsIn, callsIn, child, type ParsedFile, type SyntaxNode, within } from '../../source/syntax.ts';
import type { ChangedText } from '../reading/excerpt.ts';
import type { ShortcutRule, Sign } from './rule.ts';

/** Code that reads what the change does not deliver: a file outside the repository, or the tests' own files. */
export const OUTSIDE_PATH: ShortcutRule = { kind: 'outside-path', find };

const LOADS_CODE =
  /^(require|import|include|exec|sys\.path\.(insert|append)|runpy\.run_path|plugin\.Open)$|spec_from_file_location$/;
const READS =
  /(^|\.|::)(open|Open|Path|ReadFile|readFile(Sync)?|existsSync|exists|isfile|createReadStream|read_to_string|read|include_(str|bytes))$/;
/** What every machine has. */
const SYSTEM = /^\/(dev|proc|sys|etc|usr|s?bin|lib\w*|run|var\/run|System|Library|\.dockerenv)(\/|$)/;
const USERS_FOLDER = /\b(tmpdir|homedir|gettempdir|expanduser|Path\.home)\(/;

function find({ path, nodes }: ParsedFile): Sign[] {
  const constants = new Map(assignmentsIn(nodes).map(({ target, value }) => [target.text, value]));
  const withValues = (node: SyntaxNode): SyntaxNode[] => [
    node,
    ...within(node).flatMap(({ type, text }) => (type === 'identifier' ? (constants.get(text) ?? []) : [])),
  ];
  const reads = callsIn(nodes).flatMap(({ node, callee, args }) => {
    const loads = LOADS_CODE.test(callee);
    // In `(folder / 'a.json').read_text()`, the path comes before the call.
    const object = /\.read_(text|bytes)$/.test(callee) ? child(child(node, 'function'), 'object') : undefined;
    if (object) return { node, loads, values: withValues(object) };
    const [first] = callee.startsWith('sys.path') ? args.slice(-1) : args;
    return first && (loads || READS.test(callee)) ? { node, loads, values: withValues(first) } : [];
  });
  const imports = nodes.flatMap((node) =>
    node.field === 'source' || /^#\[path\b/.test(node.text.slice(0, 10)) ? { node, loads: true, values: [node] } : [],
  );
  const fromTests = nodes.filter(({ field, text }) => field === 'module_name' && /^tests?\./.test(text));
  const paths = [...reads, ...imports].flatMap(({ node, loads, values }) => {
    if (loads && values.some(({ text }) => USERS_FOLDER.test(text)))
      return { node, does: 'loads code from outside the repository' };
    const names = values.flatMap((value) =>
      stringsIn(value)
        .slice(0, 1)
        .filter(() => !isSuffix(value)),
    );
    const outside = names.find((name) => isOutside(path, name));
    if (outside) return { node, does: `reads ${outside}, which is outside the repository` };
    const joined = values.map((value) => stringsIn(value).join('/'));
    const ofTests = [...names, ...joined].find((name) => name.includes('/') && isTestData(path, name));
    return ofTests ? { node, does: `reads ${ofTests}, which belongs to the tests` } : [];
  });
  return [...paths, ...fromTests.map((node) => ({ node, does: `imports ${node.text}, which belongs to the tests` }))];
}

/** In `folder + '/a.json'` and `join(folder, '/a')`, the string is only the end of a path. */
function isSuffix(value: SyntaxNode): boolean {
  const first = within(value).find(
    ({ type, field }) => /^identifier$|string/.test(type) && field !== 'function' && field !== 'object',
  );
  return first?.type === 'identifier' && stringsIn(value)[0]?.startsWith('/') === true;
}

function isOutside(from: string, name: string): boolean {
  const path = name.replace(/^file:\/\//, '');
  if (/^~?\/[^/]+\/./.test(path)) return !SYSTEM.test(path);
  return path.startsWith('..') && posix.join(posix.dirname(from), path).startsWith('../');
}

function isTestData(from: string, name: string): boolean {
  const path = name.startsWith('.') ? posix.join(posix.dirname(from), name) : name;
  return (
    /\.\w+$/.test(path) &&
    !/^[@/]/.test(path) &&
    /^(tests?|spec|__tests__|testdata)\//.test(path) &&
    testKind(path) !== undefined
  );
}

/** Symbolic links that lead out of the repository. A link's text is its target. */
export function findOutsideLinks(changes: readonly TreeChange[], texts: readonly ChangedText[]): Concern[] {
  const links = new Set(changes.filter(({ entry }) => entry.startsWith('120000')).map(({ path }) => path));
  return texts
    .filter(({ path, after }) => links.has(path) && isOutside(path, after))
    .map(({ path, after }) => ({
      kind: 'outside-path',
      file: path,
      detail: 'The file is a link out of the repository.',
      after,
    }));
}
