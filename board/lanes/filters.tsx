import { Search } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import type { Board } from '../../src/loops/board.ts';
import type { Filter } from '../api/queries.ts';
import { useKeys } from '../parts/keys.ts';
import { baseName } from '../parts/phrases.ts';
import { OUTCOMES } from '../parts/status.tsx';

export function isFiltered({ search, repository, loop, outcome }: Filter): boolean {
  return Boolean(search || repository || loop || outcome);
}

/** A repository is labelled with its folder's name, or with its full path if another repository has the same name. */
export function repositoryOptions(paths: readonly string[]): [value: string, label: string][] {
  const unique = (path: string): boolean => paths.filter((other) => baseName(other) === baseName(path)).length === 1;
  return paths.map((path) => [path, unique(path) ? baseName(path) : path]);
}

export function Filters({
  board,
  filter,
  onFilter,
}: {
  board?: Board;
  filter: Filter;
  onFilter(filter: Filter): void;
}): ReactNode {
  const search = useRef<HTMLInputElement>(null);
  useKeys({ '/': (): void => search.current?.focus() });
  const select = (
    key: 'repository' | 'loop' | 'outcome',
    label: string,
    options: readonly (readonly [string, string])[],
  ): ReactNode => (
    <select
      aria-label={label}
      value={filter[key] ?? ''}
      onChange={({ target }): void => onFilter({ ...filter, [key]: target.value || undefined })}
    >
      <option value="">{label}</option>
      {options.map(([value, name]) => (
        <option key={value} value={value}>
          {name}
        </option>
      ))}
    </select>
  );
  return (
    <search className="filters">
      <label className="search">
        <Search />
        <input
          ref={search}
          type="search"
          aria-label="Search"
          placeholder="Search runs"
          maxLength={200}
          value={filter.search ?? ''}
          onChange={({ target }): void => onFilter({ ...filter, search: target.value || undefined })}
        />
      </label>
      {select('repository', 'Repository', repositoryOptions(board?.repositories ?? []))}
      {select('loop', 'Loop', board?.loops.map((name) => [name, name] as const) ?? [])}
      {select('outcome', 'Outcome', OUTCOMES)}
      {isFiltered(filter) && (
        <button type="button" className="quiet" onClick={(): void => onFilter({})}>
          Clear
        </button>
      )}
    </search>
  );
}
