// Choices that follow from a seed.
import { createHash } from 'node:crypto';

/** Each `purpose` has numbers of its own, so that a change to one part of the week leaves the others as they were. */
export function seeded(seed, purpose) {
  let drawn = 0;
  const fraction = () => createHash('sha256').update(`${seed} ${purpose} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    between: (least, most) => least + Math.floor(fraction() * (most - least + 1)),
    shuffle: (list) =>
      list
        .map((value) => ({ value, place: fraction() }))
        .sort((a, b) => a.place - b.place)
        .map(({ value }) => value),
  };
}
