import { FitAddon } from '@xterm/addon-fit';
import { Terminal as Xterm } from '@xterm/xterm';
import { Bot, SquareTerminal } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import '@xterm/xterm/css/xterm.css';
import type { RunView } from '../../src/server/api/runs.ts';
import { token } from '../api/client.ts';
import { queries, useCommand } from '../api/queries.ts';
import { Fault } from '../parts/error.tsx';
import { Panel } from '../parts/panel.tsx';

const RETRY_MS = 1000;
const UNDRAWN_CHARACTERS = 500_000;
const FONT = '"JetBrains Mono", ui-monospace, monospace';

/** Joins the run's terminal, again after a break, until the returned function is called. */
function join(id: string, box: HTMLElement): () => void {
  const screen = new Xterm({
    fontFamily: FONT,
    fontSize: 13,
    cursorBlink: true,
    minimumContrastRatio: 4.5,
    theme: { background: '#101114', foreground: '#e8e9ed' },
  });
  const fit = new FitAddon();
  screen.loadAddon(fit);
  screen.open(box);
  let socket: WebSocket;
  let timer: ReturnType<typeof setTimeout>;
  // Replayed output may hold questions to the terminal, whose answers must not be typed again.
  let replaying = true;
  let undrawn = 0;
  const send = (message: object): void => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  };
  const resize = (): void => {
    fit.fit();
    send({ cols: screen.cols, rows: screen.rows });
  };
  const connect = (): void => {
    socket = new WebSocket(new URL(`api/runs/${id}/terminal`, location.href).href.replace(/^http/, 'ws'), [
      'pawl',
      `token.${token()}`,
    ]);
    socket.onopen = (): void => {
      replaying = true;
      screen.reset();
      resize();
    };
    socket.onmessage = ({ data }): void => {
      undrawn += data.length;
      // Joining again skips to the end of a flood.
      if (undrawn > UNDRAWN_CHARACTERS) socket.close();
      screen.write(data, () => {
        undrawn -= data.length;
        replaying = false;
        box.dataset.ready = '';
      });
    };
    socket.onclose = (): void => {
      void queries.invalidateQueries({ queryKey: ['run', id] });
      timer = setTimeout(connect, RETRY_MS);
    };
  };
  connect();
  screen.onData((input) => !replaying && send({ input }));
  screen.attachCustomKeyEventHandler(({ ctrlKey, shiftKey, code }) => {
    const leaves = ctrlKey && shiftKey && code === 'Period';
    if (leaves) document.querySelector<HTMLElement>('.tabs [aria-current]')?.focus();
    return !leaves;
  });
  screen.focus();
  const observer = new ResizeObserver(resize);
  observer.observe(box);
  return (): void => {
    clearTimeout(timer);
    observer.disconnect();
    socket.onclose = null;
    socket.close();
    screen.dispose();
  };
}

function Screen({ id }: { id: string }): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // A cell is measured once, so the font must be there first.
    const joined = document.fonts
      .load(`13px ${FONT}`)
      .catch(() => {})
      .then(() => box.current && join(id, box.current));
    return (): void => void joined.then((leave) => leave?.());
  }, [id]);
  return (
    <>
      <div className="screen">
        <div ref={box} />
      </div>
      <p className="small wide">
        <kbd>Ctrl</kbd>
        <kbd>Shift</kbd>
        <kbd>.</kbd> leaves the terminal.
      </p>
    </>
  );
}

export default function Terminal({ run: { id, terminal, state, contract, card } }: { run: RunView }): ReactNode {
  const command = useCommand();
  if (terminal) return <Screen id={id} />;
  const open = (shell: boolean): void => command.mutate({ path: `runs/${id}/takeover`, body: { shell } });
  const cli = /^(?!cmd:|acp:)\w+/.exec(contract.agent)?.[0];
  return (
    <Panel title={card.asks === 'takeover' ? 'The worktree is yours' : 'Take it over'}>
      <p className="muted">
        {state === 'running' && 'This stops the turn in hand and keeps its work. '}
        You get a terminal in the run’s worktree, outside any sandbox. When you hand it back, pawl checks what you did
        and goes on. Edits to files that git ignores are not kept.
      </p>
      <Fault error={command.error} />
      <div className="row">
        <button type="button" className="primary" disabled={command.isPending} onClick={(): void => open(true)}>
          <SquareTerminal /> Open a shell
        </button>
        {cli && (
          <button type="button" disabled={command.isPending} onClick={(): void => open(false)}>
            <Bot /> Open {cli}
          </button>
        )}
      </div>
    </Panel>
  );
}
