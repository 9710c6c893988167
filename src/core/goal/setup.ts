/** These commands install packages and build nothing from the sources. */
const ONLY_INSTALLS =
  /^((npm|pnpm|yarn|bun|bundle|poetry|composer) (ci|i|install)|uv sync|go mod download|cargo fetch|(python3? -m )?pip3? install -[re] \S+)( +-[\w=-]+)*$/;

/** Whether what a set-up command has made may be out of date once the sources change. */
export function mayBuildSources(setup: string | undefined): setup is string {
  return setup !== undefined && !ONLY_INSTALLS.test(setup.trim());
}
