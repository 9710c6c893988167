import { Keyboard, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Connection } from '../api/live.ts';
import { useSession } from '../api/queries.ts';
import logo from '../logo.svg';
import { NoticeButton } from './notices.tsx';
import { ThemeButton } from './theme.tsx';

interface Props {
  connection: Connection;
  waiting: number;
  paused?: boolean;
  onNewGoal?(): void;
  onHelp(): void;
}

const CONNECTIONS: Record<Connection, string> = { connecting: 'Connecting', live: 'Live', lost: 'Offline' };

export function Bar({ connection, waiting, paused, onNewGoal, onHelp }: Props): ReactNode {
  const page = /^\/(loops|insights)$/.exec(useLocation()[0])?.[1] ?? 'board';
  const current = (name: string): 'page' | undefined => (name === page ? 'page' : undefined);
  const { access, name } = useSession().data ?? {};
  const viewer = access === 'viewer';
  return (
    <header>
      <div className="bar">
        <span className="brand">
          <img src={logo} alt="" width={24} height={24} />
          <span className="wide">pawl</span>
        </span>
        <nav aria-label="Pages">
          <Link href="/" aria-current={current('board')}>
            Board {waiting > 0 && <span className="count urgent">{waiting}</span>}
          </Link>
          <Link href="/loops" aria-current={current('loops')}>
            Loops {paused && <span className="pill warn">paused</span>}
          </Link>
          <Link href="/insights" aria-current={current('insights')}>
            Insights
          </Link>
        </nav>
        <span className={`connection ${connection}`}>
          <span className="wide">{CONNECTIONS[connection]}</span>
        </span>
        <button
          type="button"
          className="icon wide"
          aria-label="Keyboard shortcuts"
          title="Keyboard shortcuts"
          onClick={onHelp}
        >
          <Keyboard />
        </button>
        <NoticeButton />
        <ThemeButton />
        {name !== access && <span className="pill wide">{name}</span>}
        {viewer && <span className="pill">read-only</span>}
        {onNewGoal && (
          <button type="button" className="primary" aria-label="New goal" onClick={onNewGoal}>
            <Plus /> <span className="wide">New goal</span>
          </button>
        )}
      </div>
      <p className="offline" role="status">
        {connection === 'lost' &&
          'pawl serve does not answer, so this may be out of date. The page goes on by itself when it is back.'}
      </p>
    </header>
  );
}
