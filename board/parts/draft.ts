// What a person is writing. It is stored until it is sent, so that it outlives a closed form, a reload and the tab.
import { useMemo, useSyncExternalStore } from 'react';

const changes = new EventTarget();

function subscribe(onChange: () => void): () => void {
  changes.addEventListener('change', onChange);
  window.addEventListener('storage', onChange);
  return (): void => {
    changes.removeEventListener('change', onChange);
    window.removeEventListener('storage', onChange);
  };
}

/** Every user of one name sees the same draft. Setting it to undefined deletes it. */
export function useDraft<Value>(name: string): [Value | undefined, (value: Value | undefined) => void] {
  const key = `pawl-draft ${location.pathname} ${name}`;
  const stored = useSyncExternalStore(subscribe, () => localStorage.getItem(key));
  const set = (value: Value | undefined): void => {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    changes.dispatchEvent(new Event('change'));
  };
  return [useMemo(() => (stored === null ? undefined : JSON.parse(stored)), [stored]), set];
}
