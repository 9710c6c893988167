import fs from 'node:fs';
import type { CallRequest } from '../adapter.ts';
import { writePrivate } from '../shared/scratch.ts';

/** Claude Code expands `@path` and runs `/command` only in a message's last block, so the prompt is not the last. */
export function writeInput({ prompt, images = [], scratch }: CallRequest): string {
  const imageParts = images.map((file) => ({
    type: 'image',
    source: { type: 'base64', media_type: 'image/png', data: fs.readFileSync(file, 'base64') },
  }));
  const content = [{ type: 'text', text: prompt }, ...imageParts, { type: 'text', text: 'Begin.' }];
  return writePrivate(scratch, 'input.jsonl', { type: 'user', message: { role: 'user', content } });
}
