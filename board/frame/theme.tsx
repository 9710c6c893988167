import { Moon, Sun } from 'lucide-react';
import { type ReactNode, useSyncExternalStore } from 'react';

const THEME_KEY = 'pawl-theme';
const system = matchMedia('(prefers-color-scheme: dark)');
const changes = new EventTarget();
system.addEventListener('change', applyTheme);

function isDark(): boolean {
  return (localStorage.getItem(THEME_KEY) ?? (system.matches ? 'dark' : 'light')) === 'dark';
}

export function applyTheme(): void {
  document.documentElement.dataset.theme = isDark() ? 'dark' : 'light';
  changes.dispatchEvent(new Event('change'));
}

function subscribe(onChange: () => void): () => void {
  changes.addEventListener('change', onChange);
  return (): void => changes.removeEventListener('change', onChange);
}

/** Choosing the system's own theme clears the stored choice, so the board follows the system again. */
export function ThemeButton(): ReactNode {
  const dark = useSyncExternalStore(subscribe, isDark);
  const toggle = (): void => {
    if (dark === system.matches) localStorage.setItem(THEME_KEY, dark ? 'light' : 'dark');
    else localStorage.removeItem(THEME_KEY);
    applyTheme();
  };
  const label = dark ? 'Use the light theme' : 'Use the dark theme';
  return (
    <button type="button" className="icon" aria-label={label} title={label} onClick={toggle}>
      {dark ? <Sun /> : <Moon />}
    </button>
  );
}
