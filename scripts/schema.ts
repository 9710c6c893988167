// Writes the JSON Schema for editors. A test fails when the file is behind the code.
import fs from 'node:fs';
import { goalJsonSchema } from '../src/config/schema.ts';

fs.mkdirSync('schema', { recursive: true });
fs.writeFileSync('schema/goal.schema.json', `${JSON.stringify(goalJsonSchema(), null, 2)}\n`);
