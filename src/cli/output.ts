import colors from 'picocolors';

export type Style = Omit<ReturnType<typeof colors.createColors>, 'isColorSupported'>;

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return Boolean(stream.isTTY) && process.env.TERM !== 'dumb';
}

export function styleFor(stream: NodeJS.WriteStream): Style {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  return colors.createColors(!NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : isTerminal(stream)));
}

export function printJson(value: unknown): void {
  // JSON.stringify does not escape C1 control characters, and a terminal would act on them.
  const text = JSON.stringify(value, null, process.stdout.isTTY ? 2 : undefined);
  process.stdout.write(
    `${text.replace(/[\u007f-\u009f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`)}\n`,
  );
}

/** Prints a command's result: as JSON with `--json`, or else as the lines that `view` returns. */
export function printOutput(options: { json?: unknown }, value: unknown, view: (style: Style) => string[]): void {
  if (options.json) printJson(value);
  else process.stdout.write(`${view(styleFor(process.stdout)).join('\n')}\n`);
}
