import { type ReactNode, useEffect, useState } from 'react';
import { Redirect, Route, Switch, useLocation } from 'wouter';
import { ApiError, currentToken, rememberToken } from '../api/client.ts';
import { useLive } from '../api/live.ts';
import { type Filter, useBoard, useMayAct, useSession } from '../api/queries.ts';
import { Insights } from '../insights/insights.tsx';
import { Lanes } from '../lanes/lanes.tsx';
import { NewGoal } from '../lanes/new-goal.tsx';
import { Loops } from '../loops/loops.tsx';
import { Boundary } from '../parts/boundary.tsx';
import { ErrorMessage } from '../parts/error.tsx';
import { useKeys } from '../parts/keys.ts';
import { baseName } from '../parts/phrases.ts';
import { Toasts } from '../parts/toast.tsx';
import { Run } from '../run/run.tsx';
import { Bar } from './bar.tsx';
import { Help } from './help.tsx';
import { SignIn } from './sign-in.tsx';

const FILTER_KEY = 'pawl-filter';

export function App(): ReactNode {
  return currentToken() ? <RequireSession /> : <SignIn />;
}

function RequireSession(): ReactNode {
  const { error, data } = useSession();
  useEffect(() => {
    if (data) void rememberToken(data.access === 'operator');
  }, [data]);
  if (error instanceof ApiError && error.status === 401) return <SignIn refused />;
  return error && !data ? <ErrorMessage error={error} /> : <Frame />;
}

function Frame(): ReactNode {
  const [location, navigate] = useLocation();
  const [filter, setFilter] = useState<Filter>(() => JSON.parse(sessionStorage.getItem(FILTER_KEY) ?? '{}'));
  useEffect(() => sessionStorage.setItem(FILTER_KEY, JSON.stringify(filter)), [filter]);
  const [dialog, setDialog] = useState<'goal' | 'help'>();
  const connection = useLive();
  const board = useBoard(filter);
  const mayAct = useMayAct();
  const all = useBoard({}).data;
  const waiting = all?.lanes['needs-you'].length ?? 0;
  const { 'needs-you': asking = [], ready = [] } = board.data?.lanes ?? {};
  const queue = [...asking, ...ready].map(({ id }) => id);
  const page = location.split('/').slice(0, 3).join('/');
  useEffect(() => {
    document.title = waiting > 0 ? `(${waiting}) pawl` : 'pawl';
  }, [waiting]);
  const newGoal = mayAct ? (): void => setDialog('goal') : undefined;
  const help = (): void => setDialog('help');
  const close = (): void => setDialog(undefined);
  useKeys({
    n: newGoal,
    '?': help,
    b: (): void => navigate('/'),
    l: (): void => navigate('/loops'),
    i: (): void => navigate('/insights'),
  });
  return (
    <>
      <Bar connection={connection} waiting={waiting} paused={all?.paused} onNewGoal={newGoal} onHelp={help} />
      {all?.configErrors.map(({ repository, error }) => (
        <p key={repository} className="error banner" role="alert">
          {`${baseName(repository)}: ${error}\nIts last good version stays in force.`}
        </p>
      ))}
      <Boundary key={page}>
        <Switch>
          <Route path="/">
            <Lanes board={board} filter={filter} onFilter={setFilter} onNewGoal={newGoal} />
          </Route>
          <Route path="/runs/:id/:tab?">
            {({ id, tab }): ReactNode => <Run key={id} id={id} tab={tab} queue={queue} />}
          </Route>
          <Route path="/loops">
            <Loops paused={all?.paused ?? false} />
          </Route>
          <Route path="/insights">
            <Insights loops={all?.loops ?? []} repositories={all?.repositories ?? []} />
          </Route>
          <Redirect to="/" />
        </Switch>
      </Boundary>
      {dialog === 'goal' && <NewGoal repositories={all?.repositories ?? []} onClose={close} />}
      {dialog === 'help' && <Help onClose={close} />}
      <Toasts />
    </>
  );
}
