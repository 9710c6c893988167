// A check's report in SARIF 2.1.0, for code scanning and editors.

import type { RunState } from '../../journal/state.ts';
import { stripControlCharacters } from '../../shared/text.ts';
import { buildRunResult } from '../result.ts';
import { listCheckNotes } from './notes.ts';

/** GitHub drops a result that has no place, so a note about the whole change is put on its first file. */
export function checkAsSarif(state: RunState, version: string): object {
  const { id, outcome, reason, base, commit, files } = buildRunResult(state);
  const notes = listCheckNotes(state);
  const rules = [...new Set(notes.map(({ rule }) => rule))];
  const results = notes.map(({ rule, level, title, text, file, line }) => ({
    ruleId: rule,
    level,
    message: { text: asSarifText(`${title}: ${text}`) },
    locations: file ? locationsOf(file, line) : locationsOf(files[0]),
  }));
  const run = {
    tool: { driver: { name: 'pawl', version, rules: rules.map((rule) => ({ id: rule })) } },
    invocations: [{ executionSuccessful: outcome !== 'check-broken' && outcome !== 'stopped' }],
    results,
    properties: { id, outcome, reason, base, commit },
  };
  return { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
}

function locationsOf(file: string | undefined, line?: number): object[] {
  if (file === undefined) return [];
  // A name that is not UTF-8 has characters that `encodeURIComponent` refuses. The buffer replaces them.
  const uri = Buffer.from(file).toString().split('/').map(encodeURIComponent).join('/');
  return [
    { physicalLocation: { artifactLocation: { uri, uriBaseId: '%SRCROOT%' }, region: { startLine: line || 1 } } },
  ];
}

/** In a message, braces are placeholders and brackets make links. */
function asSarifText(text: string): string {
  return stripControlCharacters(text).replace(/[{}]/g, '$&$&').replace(/[[\]]/g, '\\$&');
}
