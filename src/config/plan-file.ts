// A plan as a person writes it. Shell commands are full of YAML's own signs, so whatever YAML would not take
// literally is refused: a check that is silently changed judges the wrong thing.
import { isMap, isScalar, isSeq, LineCounter, type Node, parseDocument, type Scalar } from 'yaml';
import { InputError } from '../core/shared/errors.ts';
import { listOf, oneLine } from '../core/shared/text.ts';

const QUOTE = 'Put it in single quotes, or on the lines below a |.';

type Refuse = (node: unknown, why: string) => never;

/** The file's keys and texts, for `readPlan`. */
export function parsePlanFile(text: string): unknown {
  const lineCounter = new LineCounter();
  // Every value is text, so that a check such as `true` stays a command.
  const document = parseDocument(text, { schema: 'failsafe', lineCounter, logLevel: 'silent' });
  const [error] = document.errors;
  if (error) throw new InputError(`The plan is not valid YAML: ${oneLine(error.message, 300)}`);
  const refuse: Refuse = (node, why) => {
    const { line } = lineCounter.linePos((node as Node).range?.[0] ?? 0);
    throw new InputError(`The plan is left as it was. Line ${line}: ${why}`);
  };
  const literal = (key: Scalar, value: unknown): void => {
    const why = misreading(value, text);
    if (why) refuse(key, `YAML would ${why} in "${key.value}". ${QUOTE}`);
  };
  for (const [key, value] of entriesOf(document.contents, ['features', 'setup'], refuse)) {
    if (key.value === 'setup') literal(key, value);
    else
      for (const feature of isSeq(value) ? value.items : [])
        for (const entry of entriesOf(feature, ['title', 'description', 'check'], refuse)) literal(...entry);
  }
  return document.toJS();
}

function entriesOf(node: unknown, keys: string[], refuse: Refuse): [Scalar, unknown][] {
  return (isMap(node) ? node.items : []).map(({ key, value }) =>
    isScalar(key) && keys.includes(String(key.value))
      ? [key, value]
      : refuse(key ?? node, `there is no key "${oneLine(String(key), 40)}" here. The keys are ${listOf(keys)}.`),
  );
}

function misreading(value: unknown, text: string): string | undefined {
  if (!isScalar(value)) return 'read a list, a table or an alias, and not text,';
  if (value.tag !== undefined || value.anchor !== undefined) return 'drop the leading ! or &';
  if (value.type !== 'PLAIN') return undefined;
  const [from = 0, to = 0] = value.range ?? [];
  if (/^[ \t]*#/.test(text.slice(to))) return 'drop all from the # on';
  return text.slice(from, to).includes('\n') ? 'join the lines' : undefined;
}
