import { LOG_FORMATS } from '../readers/index.ts';
import type { ResultCollector } from './collector.ts';
import { createToolContext, type LogReader } from './log-reader.ts';
import { type Package, Workspaces } from './workspaces.ts';

/** npm and pnpm announce a script as `> name@1.0.0 test`, and pnpm adds the folder. */
const SCRIPT = /^(?:>|npm notice run) (@?[^\s@]+)@\S* \S+(?: (\/.*))?$/;
const MAKE = /^g?make(?:\[\d+\])?: (Entering|Leaving) directory ['`](.*)'$/;
/** When packages run in parallel, each line has a prefix: `packages/a test: ` from pnpm, `a:test: ` from Turborepo. */
const LINE_PREFIX = /^(?:([\w.@/-]{1,200}) [\w:-]{1,60}|([\w.@/-]{1,200}):[\w:-]{1,60}):(?: |$)/;
/** pnpm prints a script's command before the script's prefixed lines. */
const PREFIXED_START = /^([\w.@/-]{1,200}) ([\w:-]{1,60})\$ /;
const MAX_PACKAGES = 2000;

/** Splits a log by the package or folder that printed each line, and gives each package its own readers. */
export function readLogByPackage(collector: ResultCollector, home: string): LogReader {
  const workspaces = new Workspaces(collector.paths, home);
  const packageReaders = new Map<string, LogReader[]>();
  const marked = new Map<string, LogReader[]>();
  const entered: (LogReader[] | undefined)[] = [];
  let current: LogReader[] | undefined;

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
    if (script) followScript(script);
    else if (make) followMake(make);
    else if (start) mark(`${start[1]} ${start[2]}:`, workspaces.printedAs(start[1] ?? ''));
  };
  return {
    line(text: string): void {
      const prefix = LINE_PREFIX.exec(text);
      const label = prefix?.[0].trimEnd() ?? '';
      if (prefix?.[2] && text.startsWith('cache ', prefix[0].length)) mark(label, workspaces.named(prefix[2]));
      const own = marked.get(label);
      if (!own) follow(text);
      current ??= unmarked({ folder: home, name: '' });
      const body = own ? text.slice(prefix?.[0].length) : text;
      for (const reader of own ?? current) reader.line(body);
    },
    end(): void {
      for (const readers of packageReaders.values()) for (const reader of readers) reader.end();
    },
  };
}
