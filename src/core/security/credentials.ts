// Where users keep credentials. Paths are relative to the home folder.

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Shell histories also contain the holdout commands. `.config/pawl` holds the secrets of pawl's service units. */
const TOOL_CREDENTIAL_PATHS: readonly string[] = words(`
  .ssh .gnupg .netrc .git-credentials .config/git/credentials .cache/git/credential .git-credential-cache
  .config/gh .config/glab-cli .config/hub .config/tea .config/github-copilot .config/op .1password .password-store
  .local/share/keyrings .aws .azure .config/gcloud .config/doctl .config/rclone .kube .vault-token .pgpass .my.cnf
  .terraform.d/credentials.tfrc.json .pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials
  .config/pypoetry/auth.toml .composer/auth.json .config/composer/auth.json .cache/huggingface/token
  .config/containers/auth.json .config/pawl
  .bash_history .zsh_history .local/share/fish/fish_history .local/share/atuin
  .mozilla .config/google-chrome .config/chromium Library/Keychains Library/Cookies`);

/** Every path that confinement hides as a credential. `agentPaths` come from the agents' manifests. */
export function credentialPaths(agentPaths: readonly string[]): string[] {
  return [...TOOL_CREDENTIAL_PATHS, ...agentPaths];
}

/** Variables that name a credential's file or folder, or the socket of a program that hands credentials out. */
export const CREDENTIAL_PATH_VARIABLES: readonly string[] = words(`
  SSH_AUTH_SOCK GNUPGHOME GH_CONFIG_DIR NETRC KUBECONFIG AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE
  GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG AZURE_CONFIG_DIR PGPASSFILE`);

/**
 * The sockets of key agents and keyrings, relative to XDG_RUNTIME_DIR. The D-Bus session bus also reaches the keyring.
 */
export const RUNTIME_PATHS: readonly string[] = words(
  'gnupg keyring gcr ssh-agent.socket openssh_agent containers/auth.json',
);

/** The files that ssh needs in addition to an ssh-agent. */
export const SSH_SETTINGS: readonly string[] = ['.ssh/config', '.ssh/known_hosts'];

/** Maven and Gradle download while they build, so in their projects every command may read these. */
export const JVM_SETTINGS: readonly string[] = ['.m2/settings.xml', '.gradle/gradle.properties'];

/** The settings files of package managers, in the home folder or in a project. */
export const REGISTRY_SETTINGS: readonly string[] = [
  ...words(
    '.npmrc .yarnrc .yarnrc.yml .bunfig.toml bunfig.toml .config/pnpm/rc .bundle/config .cargo/config.toml .cargo/config',
  ),
  ...words('.config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .nuget/NuGet/NuGet.Config'),
  ...JVM_SETTINGS,
];

/** The credential files that a package install needs in order to sign in. */
export const REGISTRY_LOGINS: readonly string[] = words(`
  .netrc .cargo/credentials .cargo/credentials.toml .config/pypoetry/auth.toml .composer/auth.json
  .config/composer/auth.json`);

/**
 * Shell start-up files. They run with the user's full rights when the user next opens a shell, and many export tokens.
 */
export const SHELL_FILES: readonly string[] = words(`
  .profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .bashrc.local .secrets
  .zshrc .zshenv .zprofile .zlogin .zlogout .zshrc.local .config/fish/config.fish`);

/** Every file in these folders is treated like those in `SHELL_FILES`. */
export const SHELL_FOLDERS: readonly string[] = words('.bashrc.d .zshrc.d .oh-my-zsh/custom .config/fish/conf.d');

export const STARTUP_FOLDERS: readonly string[] = words(
  '.config/fish .config/git .config/systemd .config/autostart Library/LaunchAgents',
);

/** Where a CLI writes a login that it has renewed. */
export const LOGIN_CACHES: readonly string[] = words(
  'Library/Keychains .aws/sso/cache .aws/cli/cache .aws/login/cache .azure',
);

export const LOGIN_IN_ADDRESS = /(?<=:\/\/)[^\s/@]*:[^\s/@]+@|(?<=https?:\/\/)[^\s/@]{20,}@/gi;
const CREDENTIAL_SETTING =
  /(auth(?!or)|authorization|token|password|secret|extraheader)\w*["']?\s*[=:>]|^BUNDLE_\w*__\w*__\w*: "\S+:/im;

export function holdsCredential(text: string): boolean {
  return CREDENTIAL_SETTING.test(text) || text.search(LOGIN_IN_ADDRESS) !== -1;
}

/** The variables that a package manager's settings refer to, as `${NAME}`, `${NAME:-default}` or `$NAME`. */
export function variablesNamedIn(text: string): string[] {
  return [...text.matchAll(/\$\{?(?:env\.)?([A-Za-z_]\w*)/g)].map(([, name = '']) => name);
}
