// Finding the secret values in a file that is not meant for git.
import { parseEnv } from 'node:util';
import { restricting } from './globs.ts';
import { isSecretName, isTelling, passwordsIn, secretValues, tokensIn } from './mask.ts';
import { SECRET_FILES } from './scope.ts';

/** Beside `SECRET_FILES`. Projects also commit these, so an agent may edit one that is in git. */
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

const byName = [restricting(SECRET_FILES), restricting(OFTEN_SECRET)];

export function isSecretFile(path: string): boolean {
  return byName.some((matches) => matches(path));
}

/** `name = value` and `name: value` as most formats write them, with the value in double quotes, single quotes or none. */
const PAIR =
  /\b([a-z_][\w.-]{0,80})["'\]]{0,2}[ \t]*(?:=>|[=:])[ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'<{[]\S*))/gi;
const TAGGED = /<([\w.-]{1,80})>([^<\s]+)<|\b(password)[ \t]+(\S+)/g;
const SOURCE_FILE = /\.([cm]?[jt]sx?|py|rb|php|go|rs|java|kt|cs|swift|exs?|erl|c|h|cpp|lua|dart|md|html|css|map)$/;

/** Such as "dbPassword" or "client-secret". */
function soundsSecret(name: string): boolean {
  return isSecretName(name.replace(/([a-z\d])([A-Z])/g, '$1_$2').replace(/[.-]/g, '_'));
}

/** A machine made it: it has a long stretch of letters and digits mixed. */
function looksRandom(value: string): boolean {
  const stretches = value.length >= 16 && /^[\w+/=.~-]+$/.test(value) ? (value.match(/[a-z\d]{12,}/gi) ?? []) : [];
  return stretches.some((stretch) => /\d[a-z]/i.test(stretch) && /[a-z]\d/i.test(stretch));
}

/** `secretFile` says that the whole file is one of secrets, so that a value counts by its looks alone. */
export function secretsInFile(path: string, text: string, secretFile = isSecretFile(path)): string[] {
  const isSource = SOURCE_FILE.test(path) && !secretFile;
  const pairs = [
    ...[...text.matchAll(PAIR)].map(([, name = '', double, single, bare]) => ({
      name,
      // In source code, a value with no quotes is an expression.
      value: double ?? single ?? (isSource ? '' : (bare ?? '').replace(/[,;]$/, '')),
    })),
    ...(isSource ? [] : [...text.matchAll(TAGGED)]).map(([, tag, inside, word, after]) => ({
      name: tag ?? word ?? '',
      value: inside ?? after ?? '',
    })),
  ];
  const isSecret = ({ name, value }: { name: string; value: string }): boolean => {
    if (secretFile) return soundsSecret(name) || (looksRandom(value) && !/public/i.test(name));
    if (/^key$/i.test(name)) return looksRandom(value);
    return soundsSecret(name) && !/\s/.test(value) && (!isSource || /\d/.test(value));
  };
  const word = /^[^\s=]+=*$/.test(text.trim()) ? text.trim() : '';
  const values = [
    ...pairs.filter(isSecret).map(({ value }) => value),
    ...(/(^|[/.])env/.test(path) ? secretValues(parseEnv(text.replace(/^\ufeff/, '')) as Record<string, string>) : []),
    ...tokensIn(text),
    ...passwordsIn(text),
    ...(secretFile || looksRandom(word) || soundsSecret(path.replaceAll('/', '_')) ? [word] : []),
  ];
  const lines = values.flatMap((value) => value.split(/\r?\n|\\n/));
  return [...new Set(lines)].filter((line) => isTelling(line) && !/^(-----|\$[{(A-Z_])/.test(line));
}
