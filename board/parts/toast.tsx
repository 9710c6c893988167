import { type ReactNode, useEffect, useState } from 'react';

const SHOWN_MS = 4000;
const toasts = new EventTarget();

export function toast(text: string): void {
  toasts.dispatchEvent(new CustomEvent('toast', { detail: text }));
}

export function Toasts(): ReactNode {
  const [text, setText] = useState('');
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    const show = (event: Event): void => {
      setText((event as CustomEvent<string>).detail);
      clearTimeout(timer);
      timer = setTimeout(() => setText(''), SHOWN_MS);
    };
    toasts.addEventListener('toast', show);
    return (): void => toasts.removeEventListener('toast', show);
  }, []);
  return (
    <p className="toast" role="status">
      {text}
    </p>
  );
}
