// Writes the JSON Schemas for editors. A test fails when one of the files is out of date.
import fs from 'node:fs';
import { jsonSchemas } from '../src/config/json-schemas.ts';

fs.mkdirSync('schema', { recursive: true });
for (const [name, schema] of Object.entries(jsonSchemas()))
  fs.writeFileSync(`schema/${name}`, `${JSON.stringify(schema, null, 2)}\n`);
