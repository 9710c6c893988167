import type { ReactNode } from 'react';
import type { Failure } from '../../../src/core/checks/result.ts';
import { keyed } from '../../parts/panel.tsx';

export function Failures({ failures }: { failures: readonly Failure[] }): ReactNode {
  return (
    <ul className="failures">
      {keyed(failures).map(([key, { test, check, file, line, expected, actual, message }]) => (
        <li key={key}>
          <span className="row spread">
            <strong>{test ?? check}</strong>
            {file && <code className="muted">{line ? `${file}:${line}` : file}</code>}
          </span>
          <pre>{expected !== undefined && actual !== undefined ? `expected ${expected}, got ${actual}` : message}</pre>
        </li>
      ))}
    </ul>
  );
}
