// The errors that pawl expects. Code tells them apart by class or `code`, and never by the wording of the message.

/** Why a command on a run was refused. */
export type CommandErrorCode =
  | 'no-such-run'
  | 'run-busy'
  | 'run-ended'
  | 'run-finished'
  | 'run-changed'
  | 'program-open'
  | 'part-of-run'
  | 'person-only'
  | 'handed-over'
  | 'actions-begun'
  | 'nothing-to-approve'
  | 'not-waiting'
  | 'not-revisable'
  | 'not-met'
  | 'no-plan'
  | 'no-builder';

export type ErrorCode = 'invalid-input' | 'outside-failure' | 'disk-full' | CommandErrorCode;

export interface PawlErrorOptions extends ErrorOptions {
  code?: ErrorCode;
}

/** An error whose message is meant for the user. Any other error is a bug, or comes from a system call. */
export abstract class PawlError extends Error {
  readonly code: ErrorCode;

  constructor(message: string | undefined, code: ErrorCode, options: PawlErrorOptions) {
    super(message, options);
    this.code = options.code ?? code;
  }
}

/** The request cannot be carried out as given. Nothing was started, and the command exits 2. */
export class InputError extends PawlError {
  override name = 'InputError';

  constructor(message?: string, options: PawlErrorOptions = {}) {
    super(message, 'invalid-input', options);
  }
}

/** Something outside pawl failed, such as the disk, git or the store. The message says what, and what to do. */
export class OutsideError extends PawlError {
  override name = 'OutsideError';

  constructor(message?: string, options: PawlErrorOptions = {}) {
    super(message, 'outside-failure', options);
  }
}

/** Whether an error has a cause that the user can deal with, and so is no bug in pawl. */
export function isExpected(error: unknown): boolean {
  return error instanceof PawlError || (error instanceof Error && 'syscall' in error);
}

/** The code of one of pawl's errors, of a system call's (`ENOENT`) or of a library's. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
