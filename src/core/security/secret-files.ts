// Finding the secret values in a file that is not meant for git.
import { parseEnv } from 'node:util';
import { SECRET_FILES } from '../goal/scope.ts';
import { testKind } from '../protect/patterns.ts';
import { denyMatcher } from '../shared/globs.ts';
import { isMaskable, isSecretName, isSecretSetting, passwordsIn, secretValues, tokensIn } from './redact.ts';

/** In addition to `SECRET_FILES`. Some projects commit these files, so an agent may edit one that git tracks. */
const OFTEN_SECRET = [
  '.envrc',
  '.envrc.{local,private}',
  '*.env',
  '!{example,sample,template}.env',
  '.dev.vars',
  '.secrets',
  '.npmrc',
  '.pgpass',
  '*.{tfvars,tfstate,tfstate.backup}',
  '{credentials,client_secret,service-account,serviceAccount}*.json',
  '{credentials,kubeconfig}',
  '!**/credentials/**/*.*',
  'credentials.{yaml,yml,toml,ini}',
  'local.settings.json',
];

const byName = [denyMatcher(SECRET_FILES), denyMatcher(OFTEN_SECRET)];

export function isSecretFile(path: string): boolean {
  return byName.some((matches) => matches(path));
}

/** `name = value` and `name: value` as most formats write them, with the value in double quotes, single quotes or none. */
const PAIR =
  /\b([a-z_][\w.-]{0,80})["'\]]{0,2}[ \t]*(?:=>|[=:])[ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'<{[]\S*))/gi;
const TAGGED = /<([\w.-]{1,80})>([^<\s]+)<|\b(password)[ \t]+(\S+)/g;
const SOURCE_FILE = /\.([cm]?[jt]sx?|py|rb|php|go|rs|java|kt|cs|swift|exs?|erl|c|h|cpp|lua|dart|md|html|css|map)$/;

/** Converts a name such as "dbPassword" or "client-secret" to the form of an environment variable, with underscores. */
function asVariable(name: string): string {
  return name.replace(/([a-z\d])([A-Z])/g, '$1_$2').replace(/[./-]/g, '_');
}

/** Whether the value seems generated: it has a long run of mixed letters and digits. */
function looksRandom(value: string): boolean {
  const stretches = value.length >= 16 && /^[\w+/=.~-]+$/.test(value) ? (value.match(/[a-z\d]{12,}/gi) ?? []) : [];
  return stretches.some((stretch) => /\d[a-z]/i.test(stretch) && /[a-z]\d/i.test(stretch));
}

/** Whether digits, upper case and lower case alternate often, as in a generated password. */
function isScrambled(value: string): boolean {
  const runs = value.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  const { length } = runs.join('');
  return length >= 10 && length / runs.length <= 2.5 && !/\s/.test(value);
}

function pairsIn(text: string, isSource: boolean): { name: string; value: string }[] {
  const pairs = [...text.matchAll(PAIR)].map(([, name = '', double, single, bare = '']) => {
    // In source code, a value with no quotes is an expression.
    const unquoted = isSource ? '' : bare.replace(/[,;]$/, '');
    return { name: asVariable(name), value: double ?? single ?? unquoted };
  });
  if (isSource) return pairs;
  const tagged = [...text.matchAll(TAGGED)].map(([, tag, inside, word, after]) => ({
    name: asVariable(tag ?? word ?? ''),
    value: inside ?? after ?? '',
  }));
  return [...pairs, ...tagged];
}

/** The generated-looking values that are assigned to a secret's name in any file, such as an untracked script. */
export function generatedSecretsIn(path: string, text: string): string[] {
  // Tests are full of made-up passwords.
  const isGenerated = (value: string): boolean => looksRandom(value) || (isScrambled(value) && !testKind(path));
  return pairsIn(text, SOURCE_FILE.test(path))
    .filter(({ name, value }) => isSecretSetting(name, value) && isGenerated(value))
    .map(({ value }) => value);
}

/** `secretFile` says that the file exists to hold secrets. A random-looking value then counts under any name. */
export function secretsInFile(path: string, text: string, secretFile = isSecretFile(path)): string[] {
  const isSecret = ({ name, value }: { name: string; value: string }): boolean => {
    if (secretFile) return isSecretSetting(name, value) || (looksRandom(value) && !/public/i.test(name));
    // Other files often have labels and identifiers under names like "key" and "token".
    const isLabel = /\s/.test(value) || !(/[^\p{L}_.-]|(-[a-z]+){3}/u.test(value) || isScrambled(value));
    return isSecretSetting(name, value) && !isLabel;
  };
  const word = /^[^\s=]+=*$/.test(text.trim()) ? text.trim() : '';
  const values = [
    ...pairsIn(text, SOURCE_FILE.test(path) && !secretFile)
      .filter(isSecret)
      .map(({ value }) => value),
    ...(/(^|[/.])env/.test(path) ? secretValues(parseEnv(text.replace(/^\ufeff/, '')) as Record<string, string>) : []),
    ...tokensIn(text),
    ...passwordsIn(text),
    ...(secretFile || looksRandom(word) || isSecretName(asVariable(path)) ? [word] : []),
  ];
  const lines = values.flatMap((value) => value.split(/\r?\n|\\n/));
  return [...new Set(lines)].filter((line) => isMaskable(line) && !/^(-----|\$[{(A-Z_])/.test(line));
}
