// Validates requests and replies against GitHub's OpenAPI description. Each check returns a list of what is wrong.
import { Ajv } from 'ajv';
import { description, resolve } from './description.ts';

const formats = {
  'date-time': /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/,
  uri: (text) => URL.canParse(text),
};
const ajv = new Ajv({ formats, strict: false, logger: false, inlineRefs: false, validateSchema: false });
const added = new Set();
const compiled = new Map();

/** Rewrites OpenAPI 3.0 as JSON Schema. Ajv refuses `nullable` without `type`, and ignores it beside `enum`. */
function convert(node) {
  if (Array.isArray(node)) return node.map(convert);
  if (node === null || typeof node !== 'object') return node;
  if (typeof node.$ref === 'string') return { $ref: register(node) };
  const { nullable, example, examples, discriminator, properties, ...rest } = node;
  const each = (object) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, convert(value)]));
  const schema = { ...each(rest), ...(properties && { properties: each(properties) }) };
  if (!nullable) return schema;
  return schema.type && !schema.enum && !schema.oneOf && !schema.anyOf && !schema.allOf
    ? { ...schema, nullable }
    : { if: { type: 'null' }, else: schema };
}

function register(reference) {
  const name = reference.$ref.split('/').at(-1);
  if (!added.has(name)) {
    added.add(name);
    ajv.addSchema(convert(resolve(reference)), name);
  }
  return name;
}

function check(what, schema, value) {
  if (!compiled.has(schema)) compiled.set(schema, ajv.compile(convert(schema)));
  const validate = compiled.get(schema);
  return validate(value) ? [] : validate.errors.map((error) => `${what}${error.instancePath} ${error.message}`);
}

/** A URL carries only text, so a parameter is first read as the type that it should have. */
function typed(schema, text) {
  const { type } = resolve(schema);
  if (type === 'integer' && /^-?\d+$/.test(text)) return Number(text);
  if (type === 'boolean' && /^(true|false)$/.test(text)) return text === 'true';
  return text;
}

function checkParameters(operation, place, given) {
  const described = operation.parameters.map(resolve).filter((parameter) => parameter.in === place);
  const missing = described.filter(({ name, required }) => required && !(name in given));
  return [
    ...missing.map(({ name }) => `${place} parameter ${name} is missing`),
    ...Object.entries(given).flatMap(([name, text]) => {
      const schema = described.find((parameter) => parameter.name === name)?.schema;
      const what = `${place} parameter ${name}`;
      if (!schema) return `${what} is not described`;
      // The schema of `created` says date-time, but its own text asks for a range of dates, which the route checks.
      return name === 'created' ? [] : check(what, schema, typed(schema, text));
    }),
  ];
}

function checkBody(operation, body) {
  const described = resolve(operation.requestBody);
  if (body === undefined) return described?.required ? ['body is missing'] : [];
  if (!described) return ['body is not described'];
  const { schema } = described.content['application/json'];
  // GitHub ignores a misspelt key, and the description allows it, but it is a mistake all the same.
  const known = (schema.oneOf ?? [schema]).flatMap((choice) => Object.keys(resolve(choice).properties ?? {}));
  const unknown = body?.constructor === Object ? Object.keys(body).filter((key) => !known.includes(key)) : [];
  return [...check('body', schema, body), ...unknown.map((key) => `body/${key} is not described`)];
}

export function contract(method, template) {
  const operation = description().paths[template][method.toLowerCase()];
  const replySchema = (status) => resolve(operation.responses[status])?.content?.['application/json']?.schema;
  return {
    replySchema,
    request: ({ params, query, body }) => [
      ...checkParameters(operation, 'path', params),
      ...checkParameters(operation, 'query', query),
      ...checkBody(operation, body),
    ],
    reply({ status, body }) {
      if (!operation.responses[status]) return [`status ${status} is not described`];
      return replySchema(status) ? check('reply', replySchema(status), body) : [];
    },
  };
}
