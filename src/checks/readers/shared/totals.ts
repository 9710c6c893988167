/** The sum of the numbers before these words in a line such as "2 failed | 3 passed". */
export function sumCounts(line: string, words: string): number {
  const numbers = [...line.matchAll(new RegExp(String.raw`\b(\d{1,9}) (?:${words})\b`, 'g'))];
  return numbers.reduce((sum, [, number]) => sum + Number(number), 0);
}
