const TOKEN_KEY = `pawl-token ${location.pathname}`;

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function currentToken(): string {
  return sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY) ?? '';
}

/** Stores the token for this tab only. */
export function setToken(value: string): void {
  sessionStorage.setItem(TOKEN_KEY, value);
}

/**
 * Stores this tab's token for future tabs. A viewer's token replaces a stored one, which may be an operator's, only if
 * the server refuses that.
 */
export async function rememberToken(operator: boolean): Promise<void> {
  const stored = localStorage.getItem(TOKEN_KEY);
  if (stored === currentToken()) return;
  if (!operator && stored) {
    const asked = await fetch('api/session', { headers: { authorization: `Bearer ${stored}` } }).catch(() => undefined);
    if (asked?.status !== 401) return;
  }
  localStorage.setItem(TOKEN_KEY, currentToken());
}

/**
 * Moves the token out of the URL, where it could be seen, copied or bookmarked. Returns whether the URL had a token.
 */
export function takeTokenFromLink(): boolean {
  const given = /^#\/?token=([\w-]+)/.exec(location.hash)?.[1];
  if (!given) return false;
  setToken(given);
  history.replaceState(null, '', `${location.pathname}#/`);
  return true;
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(`api/${path}`, {
    ...init,
    headers: { authorization: `Bearer ${currentToken()}` },
  }).catch(() => {
    throw new ApiError(0, 'pawl serve does not answer.');
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => undefined);
  throw new ApiError(response.status, body?.error?.message ?? `The server answered ${response.status}.`);
}

export async function get<T>(path: string, query: object = {}): Promise<T> {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  return (await request(given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path)).json();
}

export async function post<T>(path: string, body: object = {}): Promise<T> {
  return (await request(path, { method: 'POST', body: JSON.stringify(body) })).json();
}
