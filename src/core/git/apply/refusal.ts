import { formatList } from '../../shared/text.ts';

export type ApplyRefusalReason =
  'conflict' | 'in-the-way' | 'lossy' | 'unwatched' | 'submodule' | 'reserved' | 'edited';

/** Why a change was refused. No part of a refused change is applied. */
export interface ApplyRefusal {
  reason: ApplyRefusalReason;
  paths: string[];
}

/** The message for the user. `pick` is the git command with which they can apply the change by hand. `landable` is the id of a met run. */
export function explainRefusal({ reason, paths }: ApplyRefusal, pick: string, landable?: string): string {
  const names = formatList(paths, 10);
  const byHand = `To merge by hand, commit your work and run: ${pick}`;
  const byAgent = landable ? `To have its agent resolve that, commit your work and run: pawl land ${landable}\n` : '';
  switch (reason) {
    case 'conflict':
      return `The change conflicts with your own in ${names}, so nothing was applied.\n${byAgent}${byHand}`;
    case 'in-the-way':
      return `The change needs the place of ${names}, where you have something that git does not hold, so nothing was applied.\nMove that away and apply again.`;
    case 'lossy':
      return `A filter or line-ending conversion keeps part of ${names} out of git. The change would lose that part, so nothing was applied.\nSave a copy, remove the file, restore it with git checkout, and apply again.`;
    case 'unwatched':
      return `Git does not watch ${names} in your checkout (sparse, skip-worktree or assume-unchanged), so nothing was applied.\nUndo that and apply again, or run: ${pick}`;
    case 'submodule':
      return `The change adds, moves or removes the submodule ${names}. pawl does not write submodules, so nothing was applied.\nCommit your work and run: ${pick} && git submodule update --init`;
    case 'reserved':
      return `The change writes to ${names}, which is not a place for a checkout's files, so nothing was applied.`;
    case 'edited':
      return `Something else changed ${names} while pawl was applying, so nothing was applied.\nApply again.`;
  }
}
