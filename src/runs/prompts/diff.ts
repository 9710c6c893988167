import { splitPatchByFile } from '../../core/git/patch.ts';
import { codeBlock } from '../../core/shared/markdown.ts';
import { clip, formatList } from '../../core/shared/text.ts';

const DIFF_CHARACTERS = 100_000;
const FILE_CHARACTERS = 30_000;

/** Shows whole files for as long as they fit, so that one generated file does not push out the rest. */
export function diffOf(patch: string, range: string, most = DIFF_CHARACTERS): string[] {
  const shown: string[] = [];
  const left: string[] = [];
  let size = 0;
  for (const file of splitPatchByFile(patch)) {
    const fits = file.length <= FILE_CHARACTERS && size + file.length <= most;
    if (fits) {
      size += file.length;
      shown.push(file);
    } else {
      const header = file.slice(0, file.indexOf('\n'));
      left.push(clip(header.replace(/^.* "?b\//, ''), 200));
    }
  }
  const rest =
    left.length > 0 ? [`Too long to show: ${formatList(left, 50)}. Read them with \`git diff ${range} -- PATH\`.`] : [];
  return [codeBlock(shown.join('').replaceAll('\0', '␀'), 'diff'), ...rest];
}
