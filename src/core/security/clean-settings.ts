// Files of settings without their credentials. Each stays valid in its format.

import { holdsCredential, LOGIN_IN_ADDRESS } from './credentials.ts';
import { looksSecret } from './env.ts';
import { isTelling } from './redact.ts';

const SECRET_TAG = String.raw`<([\w.-]*(password|passphrase|token|secret|api[._-]?key)[\w.-]*|value)>`;
const XML_SECRET = new RegExp(
  String.raw`(?<=${SECRET_TAG})(<!\[CDATA\[[\s\S]*?\]\]>|[^<])*|(?<=key="(ClearText)?Password"\s+value=")[^"]*`,
  'gi',
);
/** With the lines that a backslash joins to it. */
const WHOLE_LINE = /^(.*\\\r?\n)*.*$/gm;

/** With no login in its addresses, and without the lines, or in XML the values, that set a credential. */
export function withoutCredentials(text: string): string {
  const plain = text.replace(LOGIN_IN_ADDRESS, '');
  if (/^\s*</.test(text)) return plain.replace(XML_SECRET, '');
  return plain.replace(WHOLE_LINE, (line) => (holdsCredential(line) && !line.trimStart().startsWith('[') ? '' : line));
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
    // A function's own variables have names in lower case, such as `key`, and mostly plain words for values.
    const isSetting = name === name.toUpperCase() || isTelling(value.replace(/^["']|["']$/g, ''));
    return isLiteral && isSetting && looksSecret(name, value) ? `${whole.slice(0, -value.length)}$${name}` : whole;
  });
}

/** For a `.env` file, whose readers may take `$NAME` for the value. */
export function withoutSecretLines(text: string): string {
  return text.replace(/^.*$/gm, (line) => (withoutExportedSecrets(line) === line ? line : ''));
}
