const KEY = `pawl-token ${location.pathname}`;

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function token(): string {
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? '';
}

/** For this tab. */
export function setToken(value: string): void {
  sessionStorage.setItem(KEY, value);
}

/** For tabs to come. Trying the read-only link must not take an operator's token from them. */
export function keepToken(operator: boolean): void {
  if (operator || !localStorage.getItem(KEY)) localStorage.setItem(KEY, token());
}

/** Takes it out of the address, where it would be seen, copied and bookmarked. */
export function takeTokenFromLink(): boolean {
  const given = /^#\/?token=([\w-]+)/.exec(location.hash)?.[1];
  if (!given) return false;
  setToken(given);
  history.replaceState(null, '', `${location.pathname}#/`);
  return true;
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(`api/${path}`, { ...init, headers: { authorization: `Bearer ${token()}` } }).catch(
    () => {
      throw new ApiError(0, 'pawl serve does not answer.');
    },
  );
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
