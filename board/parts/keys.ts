import { type KeyboardEvent as ReactKeyboardEvent, useEffect, useEffectEvent } from 'react';

const FIELD = 'input, textarea, select';

/** The field that was last typed in, until it is left on purpose. If it goes away, the rest of a sentence is no command. */
let typing: Element | undefined;
window.addEventListener(
  'pointerdown',
  () => {
    typing = undefined;
  },
  true,
);
window.addEventListener(
  'keydown',
  ({ key, target, ctrlKey, metaKey }) => {
    const element = target as Element;
    if (key === 'Escape' || key === 'Tab' || (key === 'Enter' && (ctrlKey || metaKey))) typing = undefined;
    else if (element.matches(FIELD)) typing = element.closest('dialog') ? undefined : element;
  },
  true,
);

/** Single keys, wherever nothing is being typed. Escape first leaves a field. */
export function useKeys(keys: Record<string, (() => void) | undefined>): void {
  const press = useEffectEvent((event: KeyboardEvent): void => {
    const target = event.target as HTMLElement;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest('dialog, .xterm')) return;
    if (target.matches(FIELD)) return void (event.key === 'Escape' && target.blur());
    const act = Object.hasOwn(keys, event.key) && typing?.isConnected !== false ? keys[event.key] : undefined;
    if (!act) return;
    event.preventDefault();
    act();
  });
  useEffect(() => {
    window.addEventListener('keydown', press);
    return (): void => window.removeEventListener('keydown', press);
  }, []);
}

export function submitOnCtrlEnter(event: ReactKeyboardEvent<HTMLFormElement>): void {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
}
