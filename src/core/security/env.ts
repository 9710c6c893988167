// Which of the user's variables reach agents, checks and set-up. Goals and loops follow the same rule.

import { holdsCredential, LOGIN_IN_ADDRESS } from './credentials.ts';
import { isSecretName, tokensIn } from './redact.ts';

type Variables = Record<string, string | undefined>;

const FORGE_TOKEN = /^((GITHUB|GH|GITLAB|GL|GITEA|FORGEJO|BITBUCKET)_(\w+_)?(TOKEN|PAT)|CI_JOB_TOKEN|SSH_AUTH_SOCK)$/;
/** With these variables a process could write any run's journal, so they are never passed on. */
const FLEET_SECRET = /^PAWL_(DATABASE_URL$|TEMPORAL_)/;
/**
 * These variables give access to a program that acts with the user's rights. No project needs them, so pawl withholds
 * them without telling the user.
 */
const DESKTOP_SERVICE =
  /^(SSH_AGENT_PID|GPG_AGENT_INFO|DBUS_SESSION_BUS_ADDRESS|TMUX|(GIT|SSH)_ASKPASS|VSCODE_GIT_\w+)$/;
const LOCAL_SERVICES = /^(DOCKER_HOST|DISPLAY)$/;

/** The API keys of model vendors that no agent's manifest names. */
const OTHER_VENDOR_KEY = /^(OPENROUTER|MISTRAL|GROQ|DEEPSEEK|XAI)_API_KEY$/;

/** Whether the variable pays a model's vendor by the token. `agentKeys` come from the agents' manifests. */
function isVendorKey(name: string, agentKeys: readonly string[]): boolean {
  return agentKeys.includes(name) || OTHER_VENDOR_KEY.test(name);
}

/** The variables that package managers sign in with. */
const REGISTRY_LOGIN =
  /^(NPM_(AUTH_)?TOKEN|NODE_AUTH_TOKEN|COMPOSER_AUTH|GOPROXY|(NPM_CONFIG|YARN_NPM|COREPACK_NPM|PIP|UV_(\w+_)?INDEX|POETRY_HTTP_BASIC|CARGO_REGISTRIES|BUNDLE|ORG_GRADLE_PROJECT)(_.+)?)$/i;

/** The only variables that code from a fork gets. An allow list is needed because a secret may have any name. */
const SAFE_FOR_FORKS = new RegExp(
  `^(${[
    'HOME|PATH|TMPDIR|USER|LOGNAME|SHELL|TERM|TZ|NO_COLOR|LANG|LANGUAGE|LC_\\w+|CI',
    '\\w+_(HOME|ROOT)|GO(PATH|ROOT|PROXY|PRIVATE)|(ASDF|MISE)_DATA_DIR|NVM_DIR|CONDA_PREFIX',
    '(HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE',
    'PAWL_MARKS',
  ].join('|')})$`,
);

/** With these an agent could act on the forge or the fleet by itself. No loop may list them. */
export function isForgeCredential(name: string): boolean {
  return FORGE_TOKEN.test(name) || FLEET_SECRET.test(name) || /^(SSH_AGENT_PID|(GIT|SSH)_ASKPASS)$/.test(name);
}

/**
 * Names that are withheld, in addition to those whose values are masked. This list can be wider, because withholding a
 * harmless variable costs less than masking a harmless value.
 */
const MAY_BE_SECRET =
  /(SECRET|PRIVATE|ACCESS|AUTH|MASTER|SIGNING)KEY|(^|_)(KEYS|(GH|API|ACCESS)_TOKENS|TOKEN\d+|PW|AUTHORIZATION|MNEMONIC)$|(DB|SSH|SQL|USER|ADMIN)PASS$|_AUTH_CONFIG$|^(BW|OP)_SESSION/i;
const SECRET_IN_VALUE = /(password|passwd|pwd|secret|token|extraheader)'?=[^\s;&]|\bBearer \S|\beyJ[\w-]{10,}\.eyJ/i;
/** Passwords that everybody knows: Java's for its trust store, and such as postgres://postgres:postgres@localhost. */
const PUBLIC_DEFAULT = /Password=changeit\b|:\/\/\w*:[a-z]{1,11}@(localhost|127\.0\.0\.1|\[::1\])(?![\w.-])/g;

/** A proxy's URL is passed on even with a password, because nothing could be reached without the proxy. */
export function looksSecret(name: string, value = ''): boolean {
  if (/^(\w+_)?(https?|all)_proxy$/i.test(name) || /^GIT_CONFIG_(KEY|VALUE)_/.test(name)) return false;
  if (FORGE_TOKEN.test(name) || isSecretName(name) || MAY_BE_SECRET.test(name)) return true;
  const rest = value.replace(PUBLIC_DEFAULT, '');
  return SECRET_IN_VALUE.test(rest) || rest.search(LOGIN_IN_ADDRESS) !== -1 || tokensIn(rest).length > 0;
}

/** Describes the command that gets the variables. */
export interface Recipient {
  /** The names that the goal or the loop passes on. */
  listed: readonly string[];
  /** Variables that hold a secret of pawl's own, whatever their names. */
  withheld?: readonly string[];
  /** Matches an agent's own variables, including those that it signs in with. */
  own?: RegExp;
  /** The vendors' API keys are withheld, even if `own` matches them. */
  keyless?: boolean;
  /** The command is an install or the user's set-up, and so gets the logins of package registries. */
  installs?: boolean;
  /** The variables that the user's package managers refer to in their settings. */
  registryNames?: readonly string[];
  /**
   * The variables that Maven's and Gradle's settings refer to. Set only in their projects, where every build may
   * download.
   */
  jvmNames?: readonly string[];
  /** The command belongs to a loop's run, and never gets a forge token. */
  inLoop?: boolean;
  /** The command runs in the strict sandbox. */
  strict?: boolean;
  /**
   * Set when the code comes from a fork: the user's original environment. A variable that differs from it was set by
   * pawl, and is passed on.
   */
  foreignTo?: Variables;
}

function passes(name: string, value: string | undefined, recipient: Recipient, agentKeys: readonly string[]): boolean {
  const { listed, own, keyless, strict, foreignTo, inLoop } = recipient;
  if (FLEET_SECRET.test(name) || (inLoop && isForgeCredential(name))) return false;
  if (listed.includes(name)) return true;
  if (recipient.withheld?.includes(name)) return false;
  if (own?.test(name)) return !(keyless && isVendorKey(name, agentKeys));
  if (foreignTo && !SAFE_FOR_FORKS.test(name) && value === foreignTo[name]) return false;
  if (!strict && signsInToRegistry(name, recipient)) return true;
  return !(DESKTOP_SERVICE.test(name) || looksSecret(name, value) || (strict && LOCAL_SERVICES.test(name)));
}

function signsInToRegistry(name: string, { installs, registryNames = [], jvmNames }: Recipient): boolean {
  if (jvmNames && (jvmNames.includes(name) || name.startsWith('ORG_GRADLE_PROJECT_'))) return true;
  return Boolean(installs) && (REGISTRY_LOGIN.test(name) || registryNames.includes(name));
}

/** The variables that `recipient` gets. `agentKeys` are the API key variables of the agents' manifests. */
export function filterVariables(env: Variables, recipient: Recipient, agentKeys: readonly string[]): Variables {
  const entries = Object.entries(env).flatMap(([name, value]) => {
    // Git fails if one of these numbered variables is missing, so a secret setting is replaced instead of removed.
    const isListed = recipient.listed.includes(name);
    if (/^GIT_CONFIG_KEY_\d+$/.test(name) && gitSettingIsSecret(env, name) && !isListed) {
      return [[name, 'pawl.withheld']];
    }
    if (/^GIT_CONFIG_VALUE_\d+$/.test(name) && gitSettingIsSecret(env, name.replace('VALUE', 'KEY'))) {
      return [[name, isListed ? value : '']];
    }
    if (passes(name, value, recipient, agentKeys)) return [[name, value]];
    if (REGISTRY_LOGIN.test(name) && !recipient.foreignTo) {
      // Keep a registry's URL without its login. Otherwise a tool would look for a private package in the public registry.
      const address = value?.replace(LOGIN_IN_ADDRESS, '');
      if (address !== value && !looksSecret(name, address)) return [[name, address]];
    }
    // Yarn refuses to start if its settings refer to a variable that is not set.
    return recipient.registryNames?.includes(name) ? [[name, '']] : [];
  });
  return Object.fromEntries(entries);
}

function gitSettingIsSecret(env: Variables, key: string): boolean {
  return holdsCredential(`${env[key]}=${env[key.replace('KEY', 'VALUE')]}`);
}

/** The names to show to the user: variables that the checks do not get, but might need. */
export function withheldNames(env: Variables, listed: readonly string[]): string[] {
  return Object.keys(env)
    .filter((name) => env[name] && looksSecret(name, env[name]) && !listed.includes(name))
    .filter((name) => !DESKTOP_SERVICE.test(name) && !FLEET_SECRET.test(name))
    .sort();
}

export function withoutFleet(env: Variables): Variables {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !FLEET_SECRET.test(name)));
}

/** `env` without the vendors' API keys, except for the keys in `listed`. */
export function withoutVendorKeys(env: Variables, listed: readonly string[], agentKeys: readonly string[]): Variables {
  const kept = Object.entries(env).filter(([name]) => !isVendorKey(name, agentKeys) || listed.includes(name));
  return Object.fromEntries(kept);
}

/** `env` with additional settings for every git process that inherits it. */
export function withGitSettings(
  env: Variables,
  settings: readonly (readonly [key: string, value: string])[],
): Variables {
  const from = Number(env.GIT_CONFIG_COUNT) || 0;
  const pairs = settings.flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${from + at}`, key],
    [`GIT_CONFIG_VALUE_${from + at}`, value],
  ]);
  return { ...env, GIT_CONFIG_COUNT: String(from + settings.length), ...Object.fromEntries(pairs) };
}
