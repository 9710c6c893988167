import { type ReactElement, type ReactNode, useMemo, useState } from 'react';
import {
  Decoration,
  Diff,
  type FileData,
  Hunk,
  type HunkTokens,
  markEdits,
  parseDiff,
  tokenize,
} from 'react-diff-view';
import { refractor } from 'refractor';
import jsx from 'refractor/jsx';
import toml from 'refractor/toml';
import tsx from 'refractor/tsx';
import 'react-diff-view/style/index.css';
import '../../styles/patch.css';
import { keyed } from '../../parts/panel.tsx';
import { type Annotations, annotate } from '../review/annotations.tsx';

for (const language of [jsx, tsx, toml]) refractor.register(language);

/** Rendering more lines at once would block the page. */
const LINES_DRAWN = 800;
/** Syntax highlighting is too slow beyond these limits. */
const HIGHLIGHT_LIMITS = { characters: 60_000, line: 1000, lastLine: 20_000 };
const ALIASES: Record<string, string> = {
  mjs: 'js',
  cjs: 'js',
  mts: 'ts',
  cts: 'ts',
  rs: 'rust',
  h: 'c',
  cc: 'cpp',
  hpp: 'cpp',
  vue: 'html',
};

function highlightHunks({ hunks }: FileData, path: string, patch: string): HunkTokens | undefined {
  const large =
    patch.length > HIGHLIGHT_LIMITS.characters ||
    patch.split('\n').some(({ length }) => length > HIGHLIGHT_LIMITS.line);
  if (large || (hunks.at(-1)?.oldStart ?? 0) > HIGHLIGHT_LIMITS.lastLine) return undefined;
  const extension = path.slice(path.lastIndexOf('.') + 1).toLowerCase();
  const language = Object.hasOwn(ALIASES, extension) ? (ALIASES[extension] as string) : extension;
  const enhancers = [markEdits(hunks)];
  if (!refractor.registered(language)) return tokenize(hunks, { enhancers });
  const highlight = (text: string): unknown => refractor.highlight(text, language).children;
  return tokenize(hunks, { highlight: true, refractor: { highlight } as never, language, enhancers });
}

/** The first `limit` lines, without a last hunk header that would have no lines below it. */
function truncatePatch(lines: string[], limit: number): string {
  const text = lines.slice(0, limit).join('\n');
  return `${text.replace(/\n@@[^\n]*$/, '')}\n`;
}

export default function Patch({
  path,
  patch: whole,
  split,
  annotations,
}: {
  path: string;
  patch: string;
  split: boolean;
  annotations?: Annotations;
}): ReactNode {
  const [limit, setLimit] = useState(LINES_DRAWN);
  const lines = whole.split('\n');
  const patch = lines.length > limit ? truncatePatch(lines, limit) : whole;
  const parts = useMemo(
    () => parseDiff(patch).map((file) => ({ file, tokens: highlightHunks(file, path, patch) })),
    [path, patch],
  );
  // git's lines about binary files, links and mode changes are in no hunk, so they are shown separately.
  const remarks = lines.filter((line) => /^(Binary files |(old|new) mode |new file mode (?!100644))/.test(line));
  return (
    <>
      {remarks.length > 0 && <pre className="remark">{remarks.join('\n')}</pre>}
      {keyed(parts).map(([key, { file, tokens }]) => (
        <Diff
          key={key}
          viewType={split ? 'split' : 'unified'}
          diffType={file.type}
          hunks={file.hunks}
          tokens={tokens}
          {...(annotations && annotate(path, file.hunks, annotations))}
        >
          {(hunks): ReactElement[] =>
            hunks.flatMap((hunk) => [
              <Decoration key={`@${hunk.content}`}>{hunk.content}</Decoration>,
              <Hunk key={hunk.content} hunk={hunk} />,
            ])
          }
        </Diff>
      ))}
      {lines.length > limit && (
        <p className="empty">
          <button type="button" onClick={(): void => setLimit(limit + LINES_DRAWN)}>
            Show more: {lines.length - limit} lines are left
          </button>
        </p>
      )}
    </>
  );
}
