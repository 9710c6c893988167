// The record of the services that are up. It is on disk, so that the run's next owner can clean up after a crash.
import path from 'node:path';
import type { FileListing, ServiceFiles } from '../../core/services/claims.ts';
import { readJsonFile, writeJsonFile } from '../../workspace/files.ts';

export interface ServicesRecord {
  slot: string;
  /** The marks of all processes that belong to the services, in the order in which to end them. */
  marks: string[];
  variables: Record<string, string>;
  /** How many of the services have been started. */
  started: number;
  files: ServiceFiles;
  /** The files before the start, until pawl has seen what the start has changed. */
  before?: FileListing;
  /** The files once the start was over. */
  whenReady?: FileListing;
}

/** Holds the record, and the copies of the services' files. `folder` is the run's. */
export function servicesFolder(folder: string): string {
  return path.join(folder, 'services');
}

export function readRecord(folder: string): ServicesRecord | undefined {
  return readJsonFile(path.join(servicesFolder(folder), 'record.json'));
}

export function writeRecord(folder: string, record: ServicesRecord): void {
  writeJsonFile(path.join(servicesFolder(folder), 'record.json'), record);
}
