import { clip, stripControlCharacters } from '../../core/shared/text.ts';

const MAX_CHARACTERS = 2000;
const LINE_CHARACTERS = 240;
const TAIL_LINES = 8;
const LINES_AFTER = 3;
const MAX_CANDIDATES = 1000;
const MAX_WORDS = 20_000;
/** After this many lines, only lines that look like errors are scored. That keeps a huge log cheap to read. */
const FULLY_SCORED_LINES = 200_000;

const ERROR_WORDS =
  /err|fail|fatal|panic|exception|assert|traceback|cannot|can't|could not|unable|not found|no such|missing|denied|refused|invalid|undefined|expected|abort|fault|timed out|killed|not ok|✖|✗/i;
const ERROR_LABEL = /(?:error|exception|fatal|panic|failed)(?:\[\w{1,20}\])?[:!]|segmentation fault/i;
const UPPERCASE_ERROR = /\b(?:ERROR|FATAL|FAIL|FAILED)\b/;

function errorWeight(text: string): number {
  return ERROR_LABEL.test(text) || UPPERCASE_ERROR.test(text) ? 12 : 5;
}

interface Line {
  at: number;
  text: string;
}

/** A line that may go into the excerpt. It represents all later lines that differ only in numbers and paths. */
interface Candidate extends Line {
  words: string[];
  weight: number;
  repeats: number;
  after: Line[];
}

/**
 * Cuts a log down to the important lines, in constant memory. A line is important if it looks like an error and its
 * words are rare in this log. So noise that says "error" on every line does not push out the real error.
 */
export class Excerpt {
  /** How many lines were not blank. */
  lines = 0;
  #count = 0;
  #previous = '';
  #size = 0;
  #whole: Line[] | undefined = [];
  #following: Candidate[] = [];
  #candidates = new Map<string, Candidate>();
  #uses = new Map<string, number>();
  readonly #tail: Line[] = [];

  add(text: string): void {
    if (!text.trim()) return;
    this.lines++;
    if (text === this.#previous) return;
    this.#previous = text;
    const errorAt = text.search(ERROR_WORDS);
    const from = errorAt > LINE_CHARACTERS - 80 && text.length > LINE_CHARACTERS ? errorAt - 80 : 0;
    const line = { at: this.#count++, text: (from ? '…' : '') + clip(text.slice(from), LINE_CHARACTERS) };
    this.#tail[line.at % TAIL_LINES] = line;
    this.#size += line.text.length + 1;
    if (this.#size > MAX_CHARACTERS) this.#whole = undefined;
    this.#whole?.push(line);
    if (this.#following.length > 0) {
      for (const candidate of this.#following) candidate.after.push(line);
      this.#following = this.#following.filter(({ after }) => after.length < LINES_AFTER);
    }
    if (errorAt !== -1 || line.at < FULLY_SCORED_LINES) this.#weigh(line, errorAt !== -1);
  }

  text(): string {
    const lines = (this.#whole ?? this.#choose()).sort((a, b) => a.at - b.at);
    const shown = lines.map(({ at, text }, i) => (at === (lines[i - 1]?.at ?? -1) + 1 ? text : `…\n${text}`));
    return stripControlCharacters(shown.join('\n'));
  }

  #weigh(line: Line, looksLikeError: boolean): void {
    const shape = line.text.replace(/\S+/g, (word) => (/[\d/]/.test(word) && word.length < 80 ? '#' : word));
    const weight = looksLikeError ? errorWeight(line.text) : 1;
    const known = this.#candidates.get(weight + shape);
    if (known) {
      known.repeats++;
      return;
    }
    const words = shape.toLowerCase().match(/\p{L}{2,}/gu) ?? [];
    if (this.#uses.size > MAX_WORDS) {
      this.#uses = new Map([...this.#uses].sort((a, b) => b[1] - a[1]).slice(0, MAX_WORDS / 4));
    }
    for (const word of words) this.#uses.set(word, (this.#uses.get(word) ?? 0) + 1);
    const candidate = { ...line, words, weight, repeats: 1, after: [] };
    this.#candidates.set(weight + shape, candidate);
    if (looksLikeError) this.#following.push(candidate);
    if (this.#candidates.size > MAX_CANDIDATES) this.#candidates = new Map(this.#ranked().slice(0, 200));
  }

  #ranked(): [string, Candidate][] {
    const score = ({ words, weight, repeats }: Candidate): number => {
      const rarity = words.reduce((sum, word) => sum + (this.#uses.get(word) ?? 1) ** -0.5, 0) / (words.length || 1);
      return (weight * rarity) / (1 + Math.log10(repeats));
    };
    return [...this.#candidates]
      .map((entry) => ({ entry, score: score(entry[1]) }))
      .sort((a, b) => b.score - a.score)
      .map(({ entry }) => entry);
  }

  #choose(): Line[] {
    const ranked = this.#ranked().map(([, candidate]) => candidate);
    const best = ranked.slice(0, 3);
    const rest = ranked.slice(3, 40);
    const tail = this.#tail.toSorted((a, b) => b.at - a.at);
    const wanted = [
      ...best,
      ...tail.slice(0, 2),
      ...best.flatMap((candidate) => candidate.after),
      ...rest.filter((candidate) => candidate.weight > 1).slice(0, 8),
      ...tail,
      ...rest,
    ];
    const chosen = new Map<number, Line>();
    let room = MAX_CHARACTERS;
    for (const line of wanted) {
      if (chosen.has(line.at) || line.text.length + 3 > room) continue;
      chosen.set(line.at, line);
      room -= line.text.length + 3;
    }
    return [...chosen.values()];
  }
}
