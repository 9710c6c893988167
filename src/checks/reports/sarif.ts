import * as z from 'zod/mini';
import type { Site } from '../parse/log-reader.ts';
import { fromUri } from '../parse/source-paths.ts';
import { readReportText } from './files.ts';

const maybe = z.nullish;
const words = maybe(z.string());
const message = maybe(z.object({ text: words }));
const artifact = z.object({ uri: words, uriBaseId: words, index: maybe(z.number()) });
const rule = z.object({ id: words, defaultConfiguration: maybe(z.object({ level: words })) });
const location = z.object({
  physicalLocation: maybe(
    z.object({ artifactLocation: maybe(artifact), region: maybe(z.object({ startLine: maybe(z.number()) })) }),
  ),
});
const result = z.object({
  ruleId: words,
  ruleIndex: maybe(z.number()),
  level: words,
  kind: words,
  baselineState: words,
  message,
  locations: maybe(z.array(location)),
  suppressions: maybe(z.array(z.object({ status: words }))),
});
const invocation = z.object({
  executionSuccessful: maybe(z.boolean()),
  toolExecutionNotifications: maybe(z.array(z.object({ message }))),
});
const run = z.object({
  tool: maybe(z.object({ driver: maybe(z.object({ name: words, rules: maybe(z.array(rule)) })) })),
  artifacts: maybe(z.array(z.object({ location: maybe(artifact) }))),
  invocations: maybe(z.array(invocation)),
  results: maybe(z.array(result)),
});
const log = z.object({ runs: z.array(run) });

type Run = z.output<typeof run>;
type Result = z.output<typeof result>;

/** Errors fail a check. Warnings are shown only if the check failed and has no other finding. */
export async function readSarif(file: string, site: Site): Promise<void> {
  const parsed = log.safeParse(JSON.parse(await readReportText(file)));
  if (!parsed.success) throw new Error(`it is not SARIF 2.1 at ${parsed.error.issues[0]?.path.join('.')}`);
  const errors = site.open();
  const warnings = site.open();
  warnings.warnings = true;
  for (const each of parsed.data.runs) {
    for (const found of (each.results ?? []).filter(stands)) {
      const level = levelOf(found, each);
      if (level !== 'error' && level !== 'warning') continue;
      const said = [found.message?.text, found.ruleId && `(${found.ruleId})`].filter(Boolean).join(' ');
      const results = level === 'error' ? errors : warnings;
      results.note('diagnostic', { ...placeOf(found, each, site), message: said });
    }
    // Tools also report an unsuccessful execution when they only found problems.
    const broken = each.invocations?.find(({ executionSuccessful }) => executionSuccessful === false);
    if (broken && errors.findings.length === 0) {
      const cause = broken.toolExecutionNotifications?.[0]?.message?.text ?? '';
      errors.note('load', { message: `${each.tool?.driver?.name ?? 'The tool'} did not finish. ${cause}` });
    }
  }
}

function stands({ kind, baselineState, suppressions }: Result): boolean {
  const suppressed = suppressions?.some(({ status }) => (status ?? 'accepted') === 'accepted');
  return (kind ?? 'fail') === 'fail' && baselineState !== 'absent' && !suppressed;
}

function levelOf({ level, ruleId, ruleIndex }: Result, { tool }: Run): string {
  const rules = tool?.driver?.rules ?? [];
  const own = rules[ruleIndex ?? -1] ?? rules.find(({ id }) => id === ruleId);
  return level ?? own?.defaultConfiguration?.level ?? 'warning';
}

function placeOf({ locations }: Result, { artifacts }: Run, site: Site): { file?: string; line?: number } {
  const { artifactLocation, region } = locations?.[0]?.physicalLocation ?? {};
  const uri = artifactLocation?.uri ?? artifacts?.[artifactLocation?.index ?? -1]?.location?.uri;
  if (!uri) return {};
  const printed = uri.startsWith('file:') ? uri.replace(/^file:\/*/, 'file:///') : fromUri(uri);
  return { file: site.locate(printed), line: region?.startLine ?? undefined };
}
