/** The request cannot be carried out as given. Nothing was started; the command exits 2. */
export class InputError extends Error {
  override name = 'InputError';
}

/** Something outside pawl failed (the disk, git, the store). The message says what, and what to do. */
export class OutsideError extends Error {
  override name = 'OutsideError';
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
