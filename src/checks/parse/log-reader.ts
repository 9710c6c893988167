import type { ResultCollector, RunnerResults } from './collector.ts';
import type { SourcePaths } from './source-paths.ts';

/** The folder in which a tool ran, with functions to resolve the tool's paths and to record its results. */
export interface ToolContext {
  paths: SourcePaths;
  /** Relative to the repository's root. */
  folder: string;
  /** The name of the workspace package, if the check ran a script of a package other than the one it started in. */
  package?: string;
  /** The project's file that the tool means by a path that it printed. The file need not exist. */
  locate(printed: string): string | undefined;
  /** Like `locate`, but returns undefined if the file does not exist. */
  find(printed: string): string | undefined;
  open(runner?: string): RunnerResults;
}

/** Reads one tool's output among whatever else a check prints. Lines come without colours or line ends. */
export interface LogReader {
  line(text: string): void;
  /**
   * Whether the tool is showing a failed test's own output. No other reader gets those lines: the tests that it would
   * find in them would vanish with the failure.
   */
  isQuoting?(): boolean;
  end(): void;
}

export function createToolContext(collector: ResultCollector, folder: string, name?: string): ToolContext {
  return {
    paths: collector.paths,
    folder,
    package: name,
    locate: (printed: string): string | undefined => collector.paths.locate(printed, folder),
    find(printed: string): string | undefined {
      const file = collector.paths.locate(printed, folder);
      return file && collector.paths.exists(file) ? file : undefined;
    },
    open: (runner?: string): RunnerResults => collector.open(folder, runner),
  };
}
