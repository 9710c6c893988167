// Which of the shell's variables a service needs. Anyone may read a unit, so it holds only settings that are known to be
// harmless. The others are named, for the user to put in a private file.
import { MANIFESTS } from '../../agents/manifests.ts';
import { userHome } from '../../agents/shared/login-status.ts';
import { holdsCredential } from '../../core/security/credentials.ts';
import { isForgeCredential, looksSecret } from '../../core/security/env.ts';
import { isInside } from '../../core/shared/paths.ts';
import type { Env } from '../../process/which.ts';

const anyOf = (...names: string[]): RegExp => new RegExp(`^(${names.join('|')})$`);

const SETTING = anyOf(
  // pawl, the forge and git
  'PAWL_(BROWSER|FAILOVER|HISTORY_STEPS|DATABASE_URL|TEMPORAL_(ADDRESS|NAMESPACE|TLS(_CA|_CERT|_SERVER_NAME)?))',
  'OTEL_(EXPORTER_OTLP_(TRACES_)?(ENDPOINT|PROTOCOL)|SERVICE_NAME|SDK_DISABLED|TRACES_\\w+)|SLACK_API_URL',
  'GITHUB_(API_URL|REPOSITORY)|GH_(HOST|CONFIG_DIR)|GITEA_URL|GIT_(CONFIG_GLOBAL|SSH|SSL_CAINFO)|GNUPGHOME',
  // The network and the user's folders
  '(HTTPS?|ALL|NO)_PROXY|(https?|all|no)_proxy|NODE_USE_ENV_PROXY',
  'SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|XDG_\\w+_HOME|LANG|LC_(ALL|CTYPE)|TZ',
  // Agents
  'CLAUDE_CONFIG_DIR|CLAUDE_CODE_USE_\\w+|ANTHROPIC_(\\w*(BASE_URL|MODEL)|VERTEX_PROJECT_ID|FOUNDRY_RESOURCE)',
  'AWS_(PROFILE|(DEFAULT_)?REGION|CONFIG_FILE)|CLOUD_ML_REGION|CODEX_HOME|OPENAI_(BASE_URL|ORGANIZATION|PROJECT)',
  'GEMINI_(CLI_HOME|MODEL)|GOOGLE_(CLOUD_(PROJECT|LOCATION)|GENAI_USE_\\w+|\\w+_BASE_URL)|OPENCODE_CONFIG(_DIR)?',
  'COPILOT_(HOME|MODEL|OFFLINE|GH_HOST|PROVIDER_(BASE_URL|TYPE|MODEL_ID|WIRE_(API|MODEL)))|PI_(CODING_AGENT_DIR|OFFLINE)',
  // Toolchains
  '(JAVA|CARGO|RUSTUP|VOLTA|PNPM|COREPACK|GEM|ANDROID|GRADLE_USER)_HOME|(PYENV|RBENV|DOTNET)_ROOT|(ASDF|MISE)_DATA_DIR',
  'GO(PATH|ROOT|PROXY|PRIVATE)|CONDA_PREFIX|VIRTUAL_ENV|DOCKER_HOST|npm_config_registry|NPM_CONFIG_REGISTRY|PIP_INDEX_URL',
);

/** Variables that pawl or an agent reads, and that are never written into a unit. */
const PRIVATE = anyOf(
  'PAWL_(NOTIFY_URL|UNCONFINED)|OTEL_\\w+_HEADERS|ANTHROPIC_CUSTOM_HEADERS|OPENCODE_CONFIG_CONTENT|GIT_SSH_COMMAND',
  'COPILOT_PROVIDER_(HEADERS|API_KEY_COMMAND)',
  ...MANIFESTS.flatMap(({ apiKeyVariables }) => apiKeyVariables),
);

export interface ServiceVariables {
  carried: Record<string, string>;
  /** The names of the variables that are set and needed, and that the unit must not hold. */
  named: string[];
}

export async function sortVariables(env: Env): Promise<ServiceVariables> {
  const ofAgents = await Promise.all(MANIFESTS.map(async ({ loadNeeds }) => (await loadNeeds())(env).variables));
  const isLogin = (name: string): boolean =>
    looksSecret(name) && (isForgeCredential(name) || ofAgents.some((own) => own.test(name)));
  const sorted: ServiceVariables = { carried: {}, named: [] };
  for (const [name, value] of Object.entries(env).sort()) {
    if (!value) continue;
    if (name === 'SSH_AUTH_SOCK' ? outlastsLogin(value, env) : isHarmless(name, value)) sorted.carried[name] = value;
    else if (SETTING.test(name) || PRIVATE.test(name) || isLogin(name)) sorted.named.push(name);
  }
  return sorted;
}

/** An address may have a login before its host, even with no scheme, or a key in its query or its path. */
function isHarmless(name: string, value: string): boolean {
  const mayHoldKey = !value.startsWith('/') && /[@?]|\/(?=[a-z_-]*\d)[\w-]{20,}/i.test(value);
  return SETTING.test(name) && !mayHoldKey && !holdsCredential(value) && !looksSecret('', value);
}

/** An ssh-agent's socket in the temporary folder gets a new name at each login. */
function outlastsLogin(socket: string, env: Env): boolean {
  const folders = [userHome(env), env.XDG_RUNTIME_DIR ?? '/run/user'];
  return folders.some((folder) => isInside(socket, folder)) && !socket.includes('/.ssh/agent/');
}
