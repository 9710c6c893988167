const MASK = '[secret]';

/** Tokens that can be recognized by their issuer's format. */
const TOKEN_FORMATS = new RegExp(
  [
    String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]{0,8000}?(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|(?=\n?$))`,
    String.raw`\b(?:gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{40,}|glpat-[\w-]{20,}|npm_[A-Za-z\d]{36,}|pypi-AgE[\w-]{40,})`,
    String.raw`\b(?:sk-(?:ant|proj|svcacct|admin)-[\w-]{20,}|sk-[A-Za-z\d]{40,}|[sr]k_(?:live|test)_[A-Za-z\d]{20,}|gsk_\w{40,}|hf_[A-Za-z]{30,})`,
    String.raw`\b(?:(?:AKIA|ASIA)[A-Z\d]{16}\b|AIza[\w-]{35}|SG\.[\w-]{20,}\.[\w-]{30,}|shp(?:at|ca|pa|ss)_[A-Za-z\d]{32,}|lin_api_\w{32,})`,
    String.raw`\b(?:(?:xox[abposr]|xapp)-[A-Za-z\d-]{10,}|ops_ey[\w+/=-]{80,}|eyJ[\w-]{10,2000}\.eyJ[\w-]{10,4000}\.[\w-]{20,})`,
    String.raw`hooks\.slack\.com/services/[A-Za-z\d/]{20,}`,
  ].join('|'),
  'g',
);

/** Secrets that are recognized by the text before them. */
const LABELLED =
  /(:\/\/[^\s:/@]{0,100}:)[^\s/@]{3,200}(?=@)|(_authToken=|aws_secret_access_key["']? ?[=:] ?["']?)[\w+/=.-]{16,}/gi;

const SECRET_NAME =
  /(^|_)(SECRET|TOKEN|PASSWORD|PASSWD|PASS|API_?KEY|KEY|CREDENTIALS?|PAT)(_|$)|_AUTH$|PASSWORD|_PWD$|[a-z](TOKEN|SECRET)$|(^|_)(PASSPHRASE|SECRETS|JWT|DSN|COOKIE|WEBHOOK(_URL)?|NOTIFY_URL|CONNECTION_?STRING)$/i;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !name.startsWith('GIT_CONFIG_');
}

/**
 * Whether a setting holds a secret. False for AUTH_TOKEN_HEADER, which only describes a secret, and for
 * SORT_KEY=created_at, where "key" has another meaning.
 */
export function isSecretSetting(name: string, value: string): boolean {
  if (!isSecretName(name) || /(?<!WEBHOOK)_(HEADER|NAME|TYPE|URL|URI|FIELD|PREFIX|ALGORITHM)$/i.test(name))
    return false;
  const onlyKey = !isSecretName(name.replace(/(?<!(API|PRIVATE|ACCESS|MASTER|SIGNING|ENCRYPTION)_?)KEY/gi, ''));
  return !(onlyKey && /^[A-Za-z][a-z]*([_.-]?[A-Za-z][a-z]+)*$/.test(value.slice(0, 24)));
}

/** Whether a secret value is distinct from ordinary text. Masking plain words, numbers or paths would hide too much. */
export function isMaskable(value: string): boolean {
  return value.length >= 8 && !/^([A-Z]?[a-z]{1,11}|\d{1,11}|[/~][\w./-]*)$/.test(value);
}

/** The passwords in the URLs of a text. */
export function passwordsIn(text: string): string[] {
  return [...text.matchAll(/:\/\/[^\s:/@]{0,100}:([^\s/@]{1,200})@/g)].map(([, password = '']) => password);
}

/** The values of the variables that are named like secrets, and the passwords in any variable's URLs. */
export function secretValues(variables: Record<string, string | undefined>): string[] {
  return Object.entries(variables)
    .flatMap(([name, value = '']) => [
      ...(isSecretSetting(name, value) ? value.split('\n') : []),
      ...passwordsIn(value),
    ])
    .filter(isMaskable);
}

/** The tokens in a text that have an issuer's format, except for the examples from the issuers' documentation. */
export function tokensIn(text: string): string[] {
  return (text.match(TOKEN_FORMATS) ?? []).filter((token) => !/EXAMPLE|^eyJ|(.)\1{11}/.test(token));
}

export type Mask = (text: string) => string;

export function createMask(values: readonly string[]): Mask {
  const longestFirst = [...new Set(values)].sort((a, b) => b.length - a.length);
  return (text: string): string =>
    longestFirst
      .reduce((result, value) => result.replaceAll(value, MASK), text)
      .replace(TOKEN_FORMATS, MASK)
      .replace(LABELLED, `$1$2${MASK}`);
}
