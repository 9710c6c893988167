import { ownActionKey } from '../../../core/forge/events.ts';
import type { ActionResult } from '../../../core/journal/action.ts';
import { formatList } from '../../../core/shared/text.ts';
import { recordOwnAction } from '../own-actions.ts';
import { type ActionContext, type Performer, requireTarget } from '../performer.ts';

/** A forge may create any label that it is given, so only the labels that the repository already has are sent. */
export const label: Performer<'label'> = {
  async perform(context: ActionContext<'label'>): Promise<ActionResult> {
    const { values = [] } = context.action;
    const target = requireTarget(context);
    const forge = await context.openForge();
    const known = await forge.listLabels();
    const findLabel = (value: string): string | undefined =>
      known.find((name) => name.toLowerCase() === value.toLowerCase());
    const labels = values.flatMap((value) => findLabel(value) ?? []);
    const unknown = values.filter((value) => !findLabel(value));
    const note = unknown.length > 0 ? `The repository has no label ${formatList(unknown)}.` : undefined;
    if (labels.length === 0) return { status: 'refused', note };
    for (const name of labels) await recordOwnAction(context, ownActionKey('labeled', target.number, name));
    await forge.addLabels(target, labels);
    return { status: 'done', note };
  },
  happened: async (): Promise<boolean> => false,
};
