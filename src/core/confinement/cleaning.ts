// Files of settings without their credentials. Each stays valid in its format.
import { holdsCredential, LOGIN_IN_ADDRESS } from './credentials.ts';
import { looksSecret } from './variables.ts';

const XML_SECRET = /(?<=<(password|passphrase|token|value)>)[^<]*|(?<=key="(ClearText)?Password"\s+value=")[^"]*/gi;

/** With no login in its addresses, and without the lines, or in XML the values, that set a credential. */
export function withoutCredentials(text: string): string {
  const plain = text.replace(LOGIN_IN_ADDRESS, '');
  if (/^\s*</.test(text)) return plain.replace(XML_SECRET, '');
  return plain.replace(/^.*$/gm, (line) => (holdsCredential(line) && !line.trimStart().startsWith('[') ? '' : line));
}

/** Docker's settings say which daemon to use, and also hold the logins of registries. */
export function withoutDockerLogins(text: string): string {
  try {
    return JSON.stringify({ ...JSON.parse(text), auths: undefined, credsStore: undefined, credHelpers: undefined });
  } catch {
    return '{}';
  }
}

/** `NAME=value` and fish's `set -x NAME value`, where the value is one whole word. */
const ASSIGNMENT =
  /(?<=^|[\s;])(?:([A-Za-z_]\w*)=|set +-\w+ +([A-Za-z_]\w*) +)("[^"\\\n]*"|'[^'\n]*'|[^\s"'`;()\\&|<>]+)(?=$|[\s;])/gm;

/** A shell's start-up file in which each secret variable only keeps the value that it was started with. */
export function withoutExportedSecrets(text: string): string {
  return text.replace(ASSIGNMENT, (whole, plain: string | undefined, fish: string | undefined, value: string) => {
    const name = plain ?? fish ?? '';
    const isLiteral = value.startsWith("'") || !value.includes('$');
    return isLiteral && looksSecret(name, value) ? `${whole.slice(0, -value.length)}$${name}` : whole;
  });
}
