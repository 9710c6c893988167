// Names and attributes, under OpenTelemetry's conventions for generative AI. Nothing here takes free text from a goal
// or an agent.

import { findManifest } from '../../agents/manifests.ts';
import { type CheckResult, passes } from '../../core/checks/result.ts';
import type { ActionResult } from '../../core/journal/action.ts';
import type { CallEnd, Spend } from '../../core/journal/agent.ts';
import type { Assignment } from '../../core/journal/assignment.ts';
import type { Ending } from '../../core/journal/ending.ts';
import type { CreatedEvent, RunEvent } from '../../core/journal/events.ts';
import type { Attributes, SpanDescription } from './span.ts';

export type CallStart = Extract<RunEvent, { type: 'call-started' }>;

const NO_FAILURE = new Set(['met', 'already-met', 'reported', 'needs-human', 'stopped']);

function workflowName({ loop, experiment, trial }: Partial<Assignment> = {}): string {
  if (loop) return loop.name;
  if (experiment) return experiment.tuning ? 'tune' : 'eval';
  return trial ? 'trial' : 'goal';
}

export function describeRun(
  { order, parent }: CreatedEvent,
  stretch: number,
  ending: Ending,
  spend: Spend,
): SpanDescription {
  const workflow = parent?.kind ?? workflowName(order);
  return {
    name: `invoke_workflow ${workflow}`,
    attributes: {
      'gen_ai.operation.name': 'invoke_workflow',
      'gen_ai.workflow.name': workflow,
      'pawl.run.stretch': stretch,
      'pawl.run.outcome': ending.outcome,
      'pawl.run.cause': ending.cause,
      'pawl.run.budget': ending.budget,
      'pawl.run.parent': parent?.run,
      'pawl.run.number': parent?.number,
      'pawl.loop.name': order?.loop?.name,
      ...spent(spend),
      'error.type': NO_FAILURE.has(ending.outcome) ? undefined : ending.outcome,
    },
  };
}

export function describeTurn({ turn, role }: CallStart, rank: string | undefined, spend: Spend): SpanDescription {
  return {
    name: `turn ${role}`,
    attributes: { 'pawl.turn': turn, 'pawl.role': role, 'pawl.turn.rank': rank, ...spent(spend) },
  };
}

/** Only a call's span has `gen_ai.usage`, so a sum over a trace counts no token twice. */
export function describeCall(start: CallStart, end: CallEnd, spend: Spend, answeredBy?: string): SpanDescription {
  const [, agent = '', argument] = /^([^:]*)(?::(.*))?$/s.exec(start.agent) ?? [];
  const manifest = findManifest(agent);
  // Without a manifest the argument is a command, which may contain a secret.
  const model = (manifest && argument?.trim()) || undefined;
  // An agent with no fixed provider writes its model as PROVIDER/MODEL.
  const provider = manifest?.provider ?? /^([^/]+)\//.exec(model ?? answeredBy ?? '')?.[1];
  return {
    name: `invoke_agent ${agent}`,
    attributes: {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': agent,
      'gen_ai.provider.name': provider,
      'gen_ai.request.model': model,
      'gen_ai.response.model': answeredBy,
      'gen_ai.usage.input_tokens': spend.inputTokens,
      'gen_ai.usage.cache_read.input_tokens': spend.cachedTokens,
      'gen_ai.usage.output_tokens': spend.outputTokens,
      'pawl.turn': start.turn,
      'pawl.role': start.role,
      ...spent(spend),
      'error.type': callErrorType(end),
    },
  };
}

export function describeCheck(name: string, purpose: string, result: CheckResult): SpanDescription {
  const tests = (status: string): number | undefined =>
    result.tests.length > 0 ? result.tests.filter((test) => test.status === status).length : undefined;
  return tool(name, {
    'pawl.check.purpose': purpose,
    'pawl.check.passed': passes(result),
    'pawl.check.runs': result.runs,
    'pawl.check.tests.passed': tests('passed'),
    'pawl.check.tests.failed': tests('failed'),
    'process.exit.code': result.exit ?? undefined,
    'error.type': passes(result) ? undefined : checkErrorType(result),
  });
}

export function describeHoldouts(failed: number): SpanDescription {
  return tool('holdouts', {
    'pawl.check.purpose': 'holdouts',
    'pawl.check.passed': failed === 0,
    'pawl.holdouts.failed': failed,
    'error.type': failed === 0 ? undefined : 'failed',
  });
}

export function describeAction(kind: string, { status }: ActionResult): SpanDescription {
  const failed = status === 'failed' || status === 'unknown';
  return tool(kind, { 'pawl.action.status': status, 'error.type': failed ? status : undefined });
}

function callErrorType(end: CallEnd): string | undefined {
  if (end.kind === 'done') return undefined;
  if (end.kind === 'other') return '_OTHER';
  return end.kind === 'cut' ? end.cause : end.kind;
}

function checkErrorType({ broken, missingProgram, exit }: CheckResult): string {
  if (broken || missingProgram) return 'broken';
  return exit === null ? 'killed' : 'failed';
}

function tool(name: string, attributes: Attributes): SpanDescription {
  return {
    name: `execute_tool ${name}`,
    attributes: { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name, ...attributes },
  };
}

function spent({ tokens, costUsd }: Spend): Attributes {
  return { 'pawl.usage.tokens': tokens, 'pawl.usage.cost_usd': costUsd && Number(costUsd.toFixed(9)) };
}
