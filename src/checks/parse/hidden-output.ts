// A script that sets NODE_OPTIONS itself keeps pawl from changing a task runner's flags. The output of passing tasks may
// then stay hidden, and their tests must not be taken for vanished.
import type { ProjectFiles } from './project-files.ts';

const NX_HID_OUTPUT = /^Output of \d+ successful tasks? (?:was|were) not shown/;
const TURBO_PASSED_TASKS = /^ Tasks: +[1-9]\d* successful, \d+ total$/;
const TURBO_HIDES_OUTPUT = /output-?(?:logs|mode)\W{1,9}(?:errors-only|hash-only|none)/i;

export interface HiddenOutputWatch {
  line(text: string): void;
  /** `turboShowsAll` says that the preload has overridden Turborepo's settings. */
  wasHidden(turboShowsAll: boolean): boolean;
}

export function watchForHiddenOutput(command: string, project: ProjectFiles): HiddenOutputWatch {
  let nxHid = false;
  let turboRan = false;
  return {
    line(text: string): void {
      nxHid ||= NX_HID_OUTPUT.test(text);
      turboRan ||= TURBO_PASSED_TASKS.test(text);
    },
    wasHidden(turboShowsAll: boolean): boolean {
      if (nxHid || !turboRan || turboShowsAll) return nxHid;
      const settings = [command, ...project.texts(/^(?:turbo\.jsonc?|package\.json)$/)];
      return settings.some((text) => TURBO_HIDES_OUTPUT.test(text));
    },
  };
}
