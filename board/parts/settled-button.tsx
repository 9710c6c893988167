import { type ComponentProps, type ReactNode, useEffect, useState } from 'react';
import { SETTLE_MS } from '../api/queries.ts';
import { isUsingPointer } from './keys.ts';

/** A button that a click may have put under the pointer. For a moment it ignores clicks, so it gets no double click's second one. */
export function SettledButton({ onClick, ...props }: ComponentProps<'button'>): ReactNode {
  const [isNew, setNew] = useState(isUsingPointer);
  useEffect(() => {
    const timer = setTimeout(() => setNew(false), SETTLE_MS);
    return (): void => clearTimeout(timer);
  }, []);
  return (
    <button
      type="button"
      {...props}
      aria-disabled={isNew || undefined}
      onClick={(event): void => (isNew && isUsingPointer() ? event.preventDefault() : onClick?.(event))}
    />
  );
}
