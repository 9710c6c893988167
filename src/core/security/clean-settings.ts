// Removes the credentials from settings files. Each file stays valid in its format.

import { holdsCredential, LOGIN_IN_ADDRESS } from './credentials.ts';
import { looksSecret } from './env.ts';
import { isMaskable } from './redact.ts';

const SECRET_TAG = String.raw`<([\w.-]*(password|passphrase|token|secret|api[._-]?key)[\w.-]*|value)>`;
const XML_SECRET = new RegExp(
  String.raw`(?<=${SECRET_TAG})(<!\[CDATA\[[\s\S]*?\]\]>|[^<])*|(?<=key="(ClearText)?Password"\s+value=")[^"]*`,
  'gi',
);
/** A line, together with the lines that a trailing backslash joins to it. */
const WHOLE_LINE = /^(.*\\\r?\n)*.*$/gm;

/** Removes the logins from URLs, and the lines that set a credential. In XML, removes only the values. */
export function withoutCredentials(text: string): string {
  const plain = text.replace(LOGIN_IN_ADDRESS, '');
  if (/^\s*</.test(text)) return plain.replace(XML_SECRET, '');
  return plain.replace(WHOLE_LINE, (line) => (holdsCredential(line) && !line.trimStart().startsWith('[') ? '' : line));
}

/** Keeps Docker's other settings, such as which daemon to use, and removes the logins of registries. */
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

/**
 * Rewrites `NAME=secret` as `NAME=$NAME` in a shell's start-up file, so the variable keeps the value that it inherited.
 */
export function withoutExportedSecrets(text: string): string {
  return text.replace(ASSIGNMENT, (whole, plain: string | undefined, fish: string | undefined, value: string) => {
    const name = plain ?? fish ?? '';
    const isLiteral = value.startsWith("'") || !value.includes('$');
    // Skip the local variables of shell functions. They have lower-case names, such as `key`, and mostly plain words as
    // values.
    const isSetting = name === name.toUpperCase() || isMaskable(value.replace(/^["']|["']$/g, ''));
    return isLiteral && isSetting && looksSecret(name, value) ? `${whole.slice(0, -value.length)}$${name}` : whole;
  });
}

/**
 * Removes the lines that set a secret from a `.env` file. `NAME=$NAME` would not work there: some readers take `$NAME`
 * literally.
 */
export function withoutSecretLines(text: string): string {
  return text.replace(/^.*$/gm, (line) => (withoutExportedSecrets(line) === line ? line : ''));
}
