import type { ReactNode } from 'react';
import { setToken } from '../api/client.ts';
import logo from '../logo.svg';

export function SignIn({ refused }: { refused?: boolean }): ReactNode {
  const signIn = (form: FormData): void => {
    setToken(/[\w-]*$/.exec(String(form.get('token')).trim())?.[0] ?? '');
    location.reload();
  };
  return (
    <main className="sign-in">
      <form className="panel stack" action={signIn}>
        <img src={logo} alt="" width={40} height={40} />
        <h1>{refused ? 'That token is no longer good' : 'The board needs its token'}</h1>
        <p className="muted">
          Open the link that <code>pawl serve</code> printed, or paste it here.
        </p>
        <label>
          Link or token
          <input name="token" type="password" required autoComplete="off" />
        </label>
        <button type="submit" className="primary">
          Open the board
        </button>
      </form>
    </main>
  );
}
