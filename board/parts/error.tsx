import type { ReactNode } from 'react';
import { Message } from './command.tsx';
import { inPageWords } from './phrases.ts';

export function ErrorMessage({ error }: { error: Error | null }): ReactNode {
  return (
    error && (
      <p className="error" role="alert">
        <Message text={inPageWords(error.message)} />
      </p>
    )
  );
}

/** Shown in place of data that has not arrived: the error, or else "Loading". */
export function Pending({ error = null }: { error?: Error | null }): ReactNode {
  return error ? <ErrorMessage error={error} /> : <p className="loading">Loading…</p>;
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return <p className="empty">{children}</p>;
}
