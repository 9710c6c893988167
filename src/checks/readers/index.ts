import type { LogReader, Site } from '../site.ts';
import { readNodeSpec } from './node-spec.ts';
import { readTap } from './tap.ts';

/** Every reader sees every line, and keeps to the ones that its tool printed. */
export const LOG_FORMATS: readonly ((site: Site) => LogReader)[] = [readTap, readNodeSpec];
