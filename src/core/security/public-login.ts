// Addresses such as postgres://postgres:postgres@localhost, which stand in many projects' settings and give nothing away.

import { looksSecret } from './env.ts';

const USUAL_PASSWORDS = new Set(['postgres', 'mysql', 'root', 'admin', 'password', 'example', 'secret', 'test', 'dev']);
const LOCAL_LOGIN = /:\/\/([a-z\d_]*):([a-z\d_]+)@(?:localhost|127\.0\.0\.1|\[::1\])(?![\w.-])(?=([^\s"'`]{0,500}))/g;
/** After the first host, an address can list more, or name another in its query. */
const OTHER_HOST = /^[^/]*,.|[?&]host(addr)?=/i;

/** Puts spaces in place of each such login, so that every position in the text stays as it is. */
export function blankPublicLogins(text: string): string {
  return text.replace(LOCAL_LOGIN, (login: string, user: string, password: string, rest: string) => {
    const isUsual = password === user || USUAL_PASSWORDS.has(password);
    const isPublic = isUsual && !OTHER_HOST.test(rest) && !looksSecret('', rest);
    return isPublic ? ' '.repeat(login.length) : login;
  });
}
