import { createRequire } from 'node:module';
import { errorCode, errorMessage, InputError } from '../core/shared/errors.ts';

/** Only a fleet needs these packages, so they are optional peer dependencies. */
const PEERS = 'pg @temporalio/client @temporalio/worker @temporalio/workflow @temporalio/activity';

export function loadOptionalDependency<Module>(name: string): Module {
  try {
    return createRequire(import.meta.url)(name);
  } catch (error) {
    if (errorCode(error) !== 'MODULE_NOT_FOUND' || !errorMessage(error).includes(`'${name}'`)) throw error;
    throw new InputError(
      `The fleet needs the package ${name}, which is not installed. Install it beside pawl, and without --global if pawl is in a project:\n  npm install --global ${PEERS}`,
    );
  }
}
