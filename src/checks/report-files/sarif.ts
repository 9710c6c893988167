import * as z from 'zod/mini';
import type { ToolContext } from '../parse/log-reader.ts';
import { fromUri } from '../parse/source-paths.ts';
import { readReportText } from './files.ts';

const maybe = z.nullish;
const optionalText = maybe(z.string());
const message = maybe(z.object({ text: optionalText }));
const artifact = z.object({ uri: optionalText, uriBaseId: optionalText, index: maybe(z.number()) });
const rule = z.object({ id: optionalText, defaultConfiguration: maybe(z.object({ level: optionalText })) });
const location = z.object({
  physicalLocation: maybe(
    z.object({ artifactLocation: maybe(artifact), region: maybe(z.object({ startLine: maybe(z.number()) })) }),
  ),
});
const result = z.object({
  ruleId: optionalText,
  ruleIndex: maybe(z.number()),
  level: optionalText,
  kind: optionalText,
  baselineState: optionalText,
  message,
  locations: maybe(z.array(location)),
  suppressions: maybe(z.array(z.object({ status: optionalText }))),
});
const invocation = z.object({
  executionSuccessful: maybe(z.boolean()),
  toolExecutionNotifications: maybe(z.array(z.object({ message }))),
});
const run = z.object({
  tool: maybe(z.object({ driver: maybe(z.object({ name: optionalText, rules: maybe(z.array(rule)) })) })),
  artifacts: maybe(z.array(z.object({ location: maybe(artifact) }))),
  invocations: maybe(z.array(invocation)),
  results: maybe(z.array(result)),
});
const log = z.object({ runs: z.array(run) });

type Run = z.output<typeof run>;
type Result = z.output<typeof result>;

/** Errors fail a check. Warnings are shown only if the check failed and has no other finding. */
export async function readSarif(file: string, tool: ToolContext): Promise<void> {
  const parsed = log.safeParse(JSON.parse(await readReportText(file)));
  if (!parsed.success) throw new Error(`it is not SARIF 2.1 at ${parsed.error.issues[0]?.path.join('.')}`);
  const errors = tool.open();
  const warnings = tool.open();
  warnings.onlyWarnings = true;
  for (const each of parsed.data.runs) {
    for (const found of (each.results ?? []).filter(isActive)) {
      const level = resultLevel(found, each);
      if (level !== 'error' && level !== 'warning') continue;
      const message = [found.message?.text, found.ruleId && `(${found.ruleId})`].filter(Boolean).join(' ');
      const results = level === 'error' ? errors : warnings;
      results.addFinding('diagnostic', { ...locateResult(found, each, tool), message });
    }
    // Tools also report an unsuccessful execution when they only found problems.
    const broken = each.invocations?.find(({ executionSuccessful }) => executionSuccessful === false);
    if (broken && errors.findings.length === 0) {
      const cause = broken.toolExecutionNotifications?.[0]?.message?.text ?? '';
      errors.addFinding('load', { message: `${each.tool?.driver?.name ?? 'The tool'} did not finish. ${cause}` });
    }
  }
}

function isActive({ kind, baselineState, suppressions }: Result): boolean {
  const suppressed = suppressions?.some(({ status }) => (status ?? 'accepted') === 'accepted');
  return (kind ?? 'fail') === 'fail' && baselineState !== 'absent' && !suppressed;
}

function resultLevel({ level, ruleId, ruleIndex }: Result, { tool }: Run): string {
  const rules = tool?.driver?.rules ?? [];
  const own = rules[ruleIndex ?? -1] ?? rules.find(({ id }) => id === ruleId);
  return level ?? own?.defaultConfiguration?.level ?? 'warning';
}

function locateResult({ locations }: Result, { artifacts }: Run, tool: ToolContext): { file?: string; line?: number } {
  const { artifactLocation, region } = locations?.[0]?.physicalLocation ?? {};
  const uri = artifactLocation?.uri ?? artifacts?.[artifactLocation?.index ?? -1]?.location?.uri;
  if (!uri) return {};
  const printed = uri.startsWith('file:') ? uri.replace(/^file:\/*/, 'file:///') : fromUri(uri);
  return { file: tool.locate(printed), line: region?.startLine ?? undefined };
}
