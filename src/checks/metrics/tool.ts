/** One number in the output of a benchmark or coverage tool. */
export interface Measurement {
  /** The benchmark, for a tool that runs several. */
  subject?: string;
  /** What the number is, such as "mean" or "allocs/op". */
  measure: string;
  /** The measure that the subject's name alone stands for. It is always a time, and "time" names it too. */
  isMain?: boolean;
  value: number;
  unit?: string;
}

/** Makes a reader for one run of a check. The reader gets each line in turn, without colours. */
export type ToolReader = () => (line: string) => Measurement[];

export function parseNumber(text: string | undefined): number {
  return Number(text?.replaceAll(',', ''));
}
