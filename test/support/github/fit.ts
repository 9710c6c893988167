// Webhook payloads are close to REST replies, but each has fields that the other lacks.
import { resolve } from './description.ts';

const FORMATS = { uri: 'https://example.invalid/', 'date-time': '2020-01-01T00:00:00Z' };
const BLANKS = { integer: 0, number: 0, boolean: false, array: [] };

function flatten(node) {
  const schema = resolve(node);
  if (!schema.allOf) return schema;
  const parts = schema.allOf.map(flatten);
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  return { ...schema, properties, required: parts.flatMap((part) => part.required ?? []) };
}

function blank(node) {
  const schema = flatten(node);
  const choices = schema.oneOf ?? schema.anyOf;
  if (schema.nullable) return null;
  if (schema.enum) return schema.enum[0];
  if (choices) return blank(choices[0]);
  if (schema.type === 'string') return FORMATS[schema.format] ?? '';
  return BLANKS[schema.type] ?? fit(schema, {});
}

/** Adds the required fields that `value` lacks and drops the undescribed ones. A wrong value is left wrong. */
export function fit(node, value) {
  if (!node || value === null || typeof value !== 'object') return value;
  const { items, properties, required = [] } = flatten(node);
  if (Array.isArray(value)) return value.map((each) => fit(items, each));
  if (!properties) return value;
  // The description requires a few fields that it does not describe.
  const all = { ...Object.fromEntries(required.map((key) => [key, { nullable: true }])), ...properties };
  return Object.fromEntries(
    Object.entries(all).flatMap(([key, schema]) => {
      if (value[key] !== undefined) return [[key, fit(schema, value[key])]];
      return required.includes(key) ? [[key, blank(schema)]] : [];
    }),
  );
}
