import { collapseMoves, nameInPatch } from '../../core/git/moves.ts';
import { splitPatchByFile } from '../../core/git/patch.ts';
import { codeBlock } from '../../core/shared/markdown.ts';
import { clip, formatList } from '../../core/shared/text.ts';

const DIFF_CHARACTERS = 100_000;
/** Less than this of a file shows nothing useful. It is also all that a generated file gets. */
const LEAST_CHARACTERS = 1500;
const GENERATED = /(^|\/)([\w.-]+[.-]lock(\.json|\.yaml|b)?|go\.sum|npm-shrinkwrap\.json)$|\.(min\.\w+|map|svg)$/;

/** Small files are shown whole, and large ones share the room that is left, so that none pushes out the rest. */
export function diffOf(patch: string, range: string, most = DIFF_CHARACTERS): string[] {
  const files = collapseMoves(splitPatchByFile(patch)).map((text) => ({ text, name: nameInPatch(text), shown: '' }));
  const wanted = ({ text, name }: (typeof files)[number]): number =>
    GENERATED.test(name) ? Math.min(text.length, LEAST_CHARACTERS) : text.length;
  let room = most;
  for (const [at, file] of files.toSorted((a, b) => wanted(a) - wanted(b)).entries()) {
    const share = Math.min(wanted(file), room, Math.max(LEAST_CHARACTERS, room / (files.length - at)));
    const isWorthShowing = share >= Math.min(file.text.length, LEAST_CHARACTERS);
    file.shown = isWorthShowing ? file.text.slice(0, file.text.lastIndexOf('\n', share - 1) + 1) : '';
    room -= file.shown.length;
  }
  const cut = files.filter(({ text, shown }) => shown !== text).map(({ name }) => clip(name, 200));
  const texts = files.map(({ text, shown }) => (shown && shown !== text ? `${shown}~ the rest is left out\n` : shown));
  const rest = `Not shown in full: ${formatList(cut, 50)}. Read them with \`git diff ${range} -- PATH\`.`;
  return [codeBlock(texts.join('').replaceAll('\0', '␀'), 'diff'), ...(cut.length > 0 ? [rest] : [])];
}
