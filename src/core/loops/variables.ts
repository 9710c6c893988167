// Which variables reach the agents and the checks of a loop.

type Variables = Record<string, string | undefined>;

const NEEDED = new RegExp(
  `^(${[
    'HOME|PATH|TMPDIR|USER|LOGNAME|SHELL|TERM|TZ|NO_COLOR|LANG|LANGUAGE|LC_\\w+|XDG_(CONFIG|DATA|CACHE|STATE)_HOME',
    '(HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE',
    'PAWL_MARKS',
  ].join('|')})$`,
);

/** With these an agent could act on the forge or the fleet by itself. No loop may list them. */
export function isForgeCredential(name: string): boolean {
  return /^((GITHUB|GH|GITLAB|GL|GITEA|FORGEJO|BITBUCKET)_(\w+_)?(TOKEN|PAT)|CI_JOB_TOKEN|SSH_AUTH_SOCK|SSH_AGENT_PID|(GIT|SSH)_ASKPASS|PAWL_(DATABASE_URL|TEMPORAL_\w+))$/.test(
    name,
  );
}

/**
 * Of `env`, what everything needs, what `wanted` asks for, and what pawl itself has set, which is whatever differs
 * from `inherited`.
 */
export function passedOn(env: Variables, inherited: Variables, wanted: (name: string) => boolean): Variables {
  const passes = (name: string): boolean => NEEDED.test(name) || wanted(name) || env[name] !== inherited[name];
  return Object.fromEntries(Object.entries(env).filter(([name]) => passes(name) && !isForgeCredential(name)));
}

/** Whoever has these could write any run's journal, so no agent and no check gets them. */
export function withoutFleet(env: Variables): Variables {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^PAWL_(DATABASE_URL$|TEMPORAL_)/.test(name)));
}

/** `env` with more settings for every git that runs under it. */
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
