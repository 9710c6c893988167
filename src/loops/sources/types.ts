import type { Skip } from '../../core/loops/jobs.ts';
import type { Level, Loop } from '../../core/loops/loop.ts';
import type { Project } from '../project.ts';

/** The loop that a source lists for. */
export interface Asker {
  project: Project;
  loop: Loop;
  level: Level;
  /** A source adds what it had to leave out. */
  gaps: Skip[];
}
