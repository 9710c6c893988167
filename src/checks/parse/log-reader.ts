import type { ResultCollector, RunnerResults } from './collector.ts';
import type { Places } from './source-paths.ts';

/** Where a tool ran. */
export interface Site {
  places: Places;
  /** Relative to the repository's root. */
  folder: string;
  /** The workspace package, where the check ran a script of one that is not its own. */
  package?: string;
  locate(printed: string): string | undefined;
  /** The same, for a file that must exist. */
  find(printed: string): string | undefined;
  open(runner?: string): RunnerResults;
}

/** Reads one tool's output among whatever else a check prints. Lines come without colours or line ends. */
export interface LogReader {
  line(text: string): void;
  end(): void;
}

export function siteAt(ledger: ResultCollector, folder: string, name?: string): Site {
  return {
    places: ledger.places,
    folder,
    package: name,
    locate: (printed: string): string | undefined => ledger.places.locate(printed, folder),
    find(printed: string): string | undefined {
      const file = ledger.places.locate(printed, folder);
      return file && ledger.places.exists(file) ? file : undefined;
    },
    open: (runner?: string): RunnerResults => ledger.open(folder, runner),
  };
}
