import { LOG_FORMATS } from '../readers/index.ts';
import type { ResultCollector } from './collector.ts';
import { createToolContext, type LogReader } from './log-reader.ts';
import type { ProjectFiles } from './project-files.ts';
import { type Package, Workspaces } from './workspaces.ts';

/** npm and pnpm announce a script as `> name@1.0.0 test`, and pnpm adds the folder. */
const SCRIPT = /^(?:>|npm notice run) (@?[^\s@]+)@\S* \S+(?: (\/.*))?$/;
const MAKE = /^g?make(?:\[\d+\])?: (Entering|Leaving) directory ['`](.*)'$/;
/**
 * How a task runner names the package above its output: `> nx run a:test` from Nx, `> a:test` or a sentence from Lerna,
 * and `::group::a:test` from Turborepo in GitHub Actions.
 */
const TASK_HEADINGS: readonly RegExp[] = [
  /^(?:::group::(?:\S{1,3} )?(?:> )?|> )(?:nx run )?"?([\w.@/-]{1,200})"?:["\w:.-]{1,100}(?: |$)/,
  /^lerna (?:info run Ran npm script|ERR!) .{1,200} in '([^']{1,200})'/,
];
/**
 * When packages run in parallel, each line has a prefix: `packages/a test: ` from pnpm, `a test: ` from Bun, `a:test: `
 * from Turborepo, `a: ` from Nx and Lerna, and `[a]: ` from Yarn.
 */
const LINE_PREFIX = /^\[?([\w.@/-]{1,200})(?:\]|[ :][\w:-]{1,60})?:(?: |$)/;
/** pnpm prints a script's command before the script's prefixed lines. */
const PREFIXED_START = /^([\w.@/-]{1,200}) ([\w:-]{1,60})\$ /;
const MAX_PACKAGES = 2000;

/** Splits a log by the package or folder that printed each line, and gives each package its own readers. */
export function readLogByPackage(collector: ResultCollector, home: string, project: ProjectFiles): LogReader {
  const workspaces = new Workspaces(collector.paths, home, project);
  const packageReaders = new Map<string, LogReader[]>();
  const marked = new Map<string, LogReader[]>();
  const entered: (LogReader[] | undefined)[] = [];
  let current: LogReader[] | undefined;
  let previous = '';

  const readersFor = (key: string, { folder, name }: Package): LogReader[] => {
    const tool = createToolContext(collector, folder, folder === home ? undefined : name);
    const readers =
      packageReaders.get(key) ?? (packageReaders.size < MAX_PACKAGES ? LOG_FORMATS.map((read) => read(tool)) : []);
    if (readers.length > 0) packageReaders.set(key, readers);
    return readers;
  };
  const unmarked = (found: Package): LogReader[] => readersFor(`/${found.folder}`, found);
  const mark = (label: string, found: Package | undefined): void => {
    if (found && marked.size < MAX_PACKAGES) marked.set(label, readersFor(label, found));
  };
  const followScript = ([, name = '', absolute]: RegExpExecArray): void => {
    const folder = absolute && collector.paths.inside(absolute);
    const found = folder === undefined ? !absolute && workspaces.named(name) : workspaces.at(folder);
    if (found) current = unmarked(found);
  };
  const followMake = ([, verb, absolute = '']: RegExpExecArray): void => {
    const folder = collector.paths.inside(absolute);
    if (folder === undefined) return;
    if (verb === 'Leaving') current = entered.pop();
    else if (entered.length < MAX_PACKAGES) {
      entered.push(current);
      current = unmarked(workspaces.at(folder));
    }
  };
  const follow = (text: string): void => {
    const script = SCRIPT.exec(text);
    const make = MAKE.exec(text);
    const start = PREFIXED_START.exec(text);
    // Turborepo opens no group for a task that failed. Its bare name is above the line about the cache.
    const heading = /^cache (?:miss|hit|bypass),/.test(text) ? `> ${previous}` : text;
    const name = TASK_HEADINGS.map((pattern) => pattern.exec(heading)?.[1]).find(Boolean);
    previous = text;
    const member = name && workspaces.member(name);
    if (member) current = unmarked(member);
    else if (script) followScript(script);
    else if (make) followMake(make);
    else if (start) mark(`${start[1]} ${start[2]}:`, workspaces.printedAs(start[1] ?? ''));
  };
  return {
    line(text: string): void {
      const prefix = LINE_PREFIX.exec(text);
      const label = prefix?.[0].trimEnd() ?? '';
      if (prefix?.[1] && !marked.has(label)) mark(label, workspaces.member(prefix[1]));
      const own = marked.get(label);
      if (!own) follow(text);
      current ??= unmarked({ folder: home, name: '' });
      const body = own ? text.slice(prefix?.[0].length) : text;
      const readers = own ?? current;
      const quoting = readers.find((reader) => reader.isQuoting?.());
      for (const reader of quoting ? [quoting] : readers) reader.line(body);
    },
    end(): void {
      for (const readers of packageReaders.values()) for (const reader of readers) reader.end();
    },
  };
}
