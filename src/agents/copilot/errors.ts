import type { AgentError } from '../../core/journal/agent.ts';
import { oneLine } from '../../core/shared/text.ts';
import { requestErrorKind } from '../shared/request-errors.ts';
import type { CopilotFailure } from './protocol.ts';

export const LOGIN_HINT = 'run `copilot login`, or set COPILOT_GITHUB_TOKEN';

/** `quota` means that the plan's credits are used up, and `policy` that the organization forbids the call. */
const CANNOT_WORK = ['authentication', 'authorization', 'policy', 'quota'];
const NO_LOGIN = /^Error: (No authentication information found|Classic Personal Access Tokens)/;
/** GitHub has refused the token, or could not be reached. */
const LOGIN_UNCHECKED = /^\s*Failed to fetch [\w ]*user login/;

export function toAgentError({ errorType, message: said, statusCode }: CopilotFailure): AgentError {
  const message = oneLine(said, 500);
  if (CANNOT_WORK.includes(errorType)) return { kind: 'auth', message };
  return { kind: requestErrorKind(errorType === 'rate_limit' ? 429 : statusCode, said), message };
}

/** Reads a line of stderr. Copilot CLI reports there, and in no event, why it cannot begin a session. */
export function startError(line: string): AgentError | undefined {
  const why = oneLine(line.replace(/^Error: /, ''), 300).replace(/\.$/, '');
  const refused: AgentError = { kind: 'auth', message: `${why}. For Copilot CLI, ${LOGIN_HINT}.` };
  if (NO_LOGIN.test(line)) return refused;
  if (!LOGIN_UNCHECKED.test(line)) return undefined;
  const kind = requestErrorKind(Number(/ \((\d{3})\):/.exec(line)?.[1]), line);
  return kind === 'auth' ? refused : { kind, message: why };
}
