import { parse } from 'smol-toml';
import { readIfExists } from '../files.ts';

export type Table = Record<string, unknown>;

/** Empty for a file that is missing or invalid. The program that owns the file reports that. */
export function readToml(file: string): Table {
  try {
    return parse(readIfExists(file) ?? '');
  } catch {
    return {};
  }
}

export function valueAt(table: Table, ...keys: string[]): unknown {
  return keys.reduce<unknown>((value, key) => (value as Table | undefined)?.[key], table);
}

export function textAt(table: Table, ...keys: string[]): string | undefined {
  const value = valueAt(table, ...keys);
  return typeof value === 'string' ? value : undefined;
}
