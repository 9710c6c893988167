import { type KeyboardEvent as ReactKeyboardEvent, useEffect, useEffectEvent } from 'react';

const FIELD = 'input, textarea, select';

/**
 * The field that the user last typed in, until the user leaves it on purpose. If the field is removed in the middle of
 * a sentence, the remaining keys must not act as shortcuts.
 */
let activeField: Element | undefined;
let usesPointer = false;

/** Whether the last input was a click or a touch, and not a key. */
export function isUsingPointer(): boolean {
  return usesPointer;
}
window.addEventListener(
  'pointerdown',
  () => {
    activeField = undefined;
    usesPointer = true;
  },
  true,
);
window.addEventListener(
  'keydown',
  ({ key, target, ctrlKey, metaKey }) => {
    const element = target as Element;
    usesPointer = false;
    if (key === 'Escape' || key === 'Tab' || (key === 'Enter' && (ctrlKey || metaKey))) activeField = undefined;
    else if (element.matches(FIELD)) activeField = element.closest('dialog') ? undefined : element;
  },
  true,
);

/**
 * Binds single-key shortcuts, which are off while the user types in a field. In a field, Escape only leaves the field.
 */
export function useKeys(keys: Record<string, (() => void) | undefined>): void {
  const press = useEffectEvent((event: KeyboardEvent): void => {
    const target = event.target as HTMLElement;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest('dialog, .xterm')) return;
    if (target.matches(FIELD)) {
      if (event.key === 'Escape') target.blur();
      return;
    }
    if (activeField && !activeField.isConnected) return;
    const act = Object.hasOwn(keys, event.key) ? keys[event.key] : undefined;
    if (!act) return;
    event.preventDefault();
    act();
  });
  useEffect(() => {
    window.addEventListener('keydown', press);
    return (): void => window.removeEventListener('keydown', press);
  }, []);
}

/** The entry after (1) or before (-1) `current`, wrapping around. If `current` is not listed: the first or the last. */
export function adjacentEntry<Entry>(entries: readonly Entry[], current: Entry, direction: 1 | -1): Entry | undefined {
  const index = entries.indexOf(current);
  if (index === -1) return direction === 1 ? entries[0] : entries.at(-1);
  return entries.at((index + direction) % entries.length);
}

export function submitOnCtrlEnter(event: ReactKeyboardEvent<HTMLFormElement>): void {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
}
