// The tokens of `pawl serve`. Each is stored only as a hash, in the name of a file. So an open page still works after a
// restart, and reading the folder reveals no token.

import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

export type TokenAccess = 'operator' | 'viewer';

export interface TokenHolder {
  access: TokenAccess;
  /** What its decisions are recorded under. */
  name: string;
}

const UNUSED_MS = 30 * 86_400_000;
const TOUCH_MS = 3_600_000;

export class Tokens {
  readonly #folder: string;
  /** The files of the tokens that this process issued. Those do not expire while it runs. */
  readonly #issued = new Set<string>();

  constructor(home: string) {
    this.#folder = path.join(home, 'tokens');
    fs.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
  }

  /** Without a name, a token is called by its access. */
  issue(access: TokenAccess, name = ''): string {
    const token = randomBytes(24).toString('base64url');
    const file = this.#fileOf(token, access);
    fs.writeFileSync(file, name, { mode: 0o600 });
    this.#issued.add(file);
    return token;
  }

  holderOf(token: string): TokenHolder | undefined {
    const found = (['operator', 'viewer'] as const).find((access) => {
      const file = this.#fileOf(token, access);
      const idle = idleMs(file);
      if (idle === undefined || (idle > UNUSED_MS && !this.#issued.has(file))) return false;
      if (idle > TOUCH_MS) fs.utimesSync(file, new Date(), new Date());
      return true;
    });
    return found && { access: found, name: fs.readFileSync(this.#fileOf(token, found), 'utf8') || found };
  }

  /** Removes the expired tokens, or all tokens. */
  revoke(all: boolean): void {
    for (const file of fs.readdirSync(this.#folder).map((name) => path.join(this.#folder, name)))
      if (all || (idleMs(file) ?? 0) > UNUSED_MS) fs.rmSync(file, { force: true });
  }

  #fileOf(token: string, access: TokenAccess): string {
    return path.join(this.#folder, `${createHash('sha256').update(token).digest('hex')}.${access}`);
  }
}

function idleMs(file: string): number | undefined {
  const stat = fs.statSync(file, { throwIfNoEntry: false });
  return stat && Date.now() - stat.mtimeMs;
}
