// The units that keep `pawl serve` running under systemd and launchd.

export interface ServiceUnit {
  name: string;
  checkout: string;
  command: string[];
  variables: Record<string, string>;
  /** Holds the secrets, and may be missing. */
  envFile: string;
  /** The names of the variables that belong in `envFile`. */
  missing: string[];
  log: string;
}

function describeMissing(names: readonly string[]): string {
  return `Secrets go in the .env file below${names.length > 0 ? `: ${names.join(' ')}` : '.'}`;
}

export function systemdUnit({ checkout, command, variables, envFile, missing }: ServiceUnit): string {
  const bare = (text: string): string => text.replaceAll('%', '%%').replaceAll('\n', ' ');
  const quoted = (text: string): string => `"${bare(text).replace(/["\\]/g, '\\$&')}"`;
  // systemd expands `$` in the arguments, but not in the program's path.
  const words = command.map((word, at) => quoted(at === 0 ? word : word.replaceAll('$', '$$$$')));
  const environment = Object.entries(variables).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`);
  return `[Unit]
Description=pawl loops of ${bare(checkout)}

[Service]
WorkingDirectory=${bare(checkout)}
ExecStart=${words.join(' ')}
${environment.join('\n')}
# ${describeMissing(missing)}
EnvironmentFile=-${bare(envFile)}
Restart=on-failure
RestartSec=10
# pawl stops its own agents, and saves their work first.
KillMode=mixed

[Install]
WantedBy=default.target
`;
}

export function launchdAgent({ name, checkout, command, variables, envFile, missing, log }: ServiceUnit): string {
  const text = (value: string): string =>
    `<string>${value.replace(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</string>`;
  // launchd cannot read variables from a file, so a shell loads the file and then starts pawl.
  const start = ['/bin/sh', '-c', 'set -a; [ ! -f "$0" ] || . "$0"; exec "$@"', envFile, ...command];
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${text(name)}
  <key>WorkingDirectory</key>${text(checkout)}
  <!-- ${describeMissing(missing)} -->
  <key>ProgramArguments</key>
  <array>
${start.map((word) => `    ${text(word)}`).join('\n')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(variables)
  .map(([key, value]) => `    <key>${key}</key>${text(value)}`)
  .join('\n')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ExitTimeOut</key><integer>60</integer>
  <key>StandardOutPath</key>${text(log)}
  <key>StandardErrorPath</key>${text(log)}
</dict>
</plist>
`;
}
