/** PHPUnit prints a frame as a bare `FILE:LINE`. This gives it the form that `parseThrownError` reads. */
export function withPhpFrame(line: string): string {
  return /^\/.*\.php:\d+$/.test(line) ? `at ${line}` : line;
}
