import { LOG_FORMATS } from '../readers/index.ts';
import type { ResultCollector } from './collector.ts';
import { type LogReader, siteAt } from './log-reader.ts';
import { type Package, Workspaces } from './workspaces.ts';

/** npm and pnpm announce a script as `> name@1.0.0 test`, and pnpm adds the folder. */
const SCRIPT = /^(?:>|npm notice run) (@?[^\s@]+)@\S* \S+(?: (\/.*))?$/;
const MAKE = /^g?make(?:\[\d+\])?: (Entering|Leaving) directory ['`](.*)'$/;
/** When packages run in parallel, each line has a prefix: `packages/a test: ` from pnpm, `a:test: ` from Turborepo. */
const MARK = /^(?:([\w.@/-]{1,200}) [\w:-]{1,60}|([\w.@/-]{1,200}):[\w:-]{1,60}):(?: |$)/;
/** pnpm prints a script's command before the script's prefixed lines. */
const MARKED_START = /^([\w.@/-]{1,200}) ([\w:-]{1,60})\$ /;
const MOST_LANES = 2000;

/** Splits a log by the package or folder that printed each line, and gives each package its own readers. */
export function readLanes(ledger: ResultCollector, home: string): LogReader {
  const workspaces = new Workspaces(ledger.places, home);
  const lanes = new Map<string, LogReader[]>();
  const marked = new Map<string, LogReader[]>();
  const entered: (LogReader[] | undefined)[] = [];
  let current: LogReader[] | undefined;

  const lane = (key: string, { folder, name }: Package): LogReader[] => {
    const site = siteAt(ledger, folder, folder === home ? undefined : name);
    const readers = lanes.get(key) ?? (lanes.size < MOST_LANES ? LOG_FORMATS.map((read) => read(site)) : []);
    if (readers.length > 0) lanes.set(key, readers);
    return readers;
  };
  const unmarked = (found: Package): LogReader[] => lane(`/${found.folder}`, found);
  const mark = (label: string, found: Package | undefined): void => {
    if (found && marked.size < MOST_LANES) marked.set(label, lane(label, found));
  };
  const followScript = ([, name = '', absolute]: RegExpExecArray): void => {
    const folder = absolute && ledger.places.inside(absolute);
    const found = folder === undefined ? !absolute && workspaces.named(name) : workspaces.at(folder);
    if (found) current = unmarked(found);
  };
  const followMake = ([, verb, absolute = '']: RegExpExecArray): void => {
    const folder = ledger.places.inside(absolute);
    if (folder === undefined) return;
    if (verb === 'Leaving') current = entered.pop();
    else if (entered.length < MOST_LANES) {
      entered.push(current);
      current = unmarked(workspaces.at(folder));
    }
  };
  const follow = (text: string): void => {
    const script = SCRIPT.exec(text);
    const make = MAKE.exec(text);
    const start = MARKED_START.exec(text);
    if (script) followScript(script);
    else if (make) followMake(make);
    else if (start) mark(`${start[1]} ${start[2]}:`, workspaces.printedAs(start[1] ?? ''));
  };
  return {
    line(text: string): void {
      const prefix = MARK.exec(text);
      const label = prefix?.[0].trimEnd() ?? '';
      if (prefix?.[2] && text.startsWith('cache ', prefix[0].length)) mark(label, workspaces.named(prefix[2]));
      const own = marked.get(label);
      if (!own) follow(text);
      current ??= unmarked({ folder: home, name: '' });
      const body = own ? text.slice(prefix?.[0].length) : text;
      for (const reader of own ?? current) reader.line(body);
    },
    end(): void {
      for (const readers of lanes.values()) for (const reader of readers) reader.end();
    },
  };
}
