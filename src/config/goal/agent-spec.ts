// How an agent is named in a goal. `pawl --help` loads this file, so it must not import zod.
import { CLI_NAMES } from '../../agents/manifests.ts';

/** The agent CLIs, for help and messages: "a, b or c". */
export const CLI_CHOICES = `${CLI_NAMES.slice(0, -1).join(', ')} or ${CLI_NAMES.at(-1)}`;

/** Matches a comma only where another agent follows, so that a comma inside a command is kept. */
const RUNG_SEPARATOR = new RegExp(String.raw`\s*,\s*(?=(?:${CLI_NAMES.join('|')})(?:$|[:,])|cmd:|acp:)`);

/** Splits a ladder that is written as one text, with commas between its agents. */
export function splitLadder(written: string): string[] {
  return written.split(RUNG_SEPARATOR);
}
