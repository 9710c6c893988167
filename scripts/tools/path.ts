import { which } from '../../src/process/which.ts';

export function programPath(name: string): string {
  const found = which(name, process.env);
  if (!found) throw new Error(`${name} is needed, and is not on PATH.`);
  return found;
}
