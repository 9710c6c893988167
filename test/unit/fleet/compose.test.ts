import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { MANIFESTS } from '../../../src/agents/manifests.ts';
import { ROOT } from '../../support/project.ts';

test.each(MANIFESTS)(
  'compose.yaml passes on the key that $name reads',
  ({ planTokenVariable, apiKeyVariables: [key] }) => {
    const { worker } = parse(fs.readFileSync(path.join(ROOT, 'compose.yaml'), 'utf8')).services;
    expect(worker.environment).toHaveProperty(planTokenVariable ?? key, null);
  },
);
