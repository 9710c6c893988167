import type { ReactNode } from 'react';

export function Fault({ error }: { error: Error | null }): ReactNode {
  return (
    error && (
      <p className="fault" role="alert">
        {error.message}
      </p>
    )
  );
}

/** What stands in for data that has not come. */
export function Pending({ error = null }: { error?: Error | null }): ReactNode {
  return error ? <Fault error={error} /> : <p className="loading">Loading…</p>;
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return <p className="empty">{children}</p>;
}
