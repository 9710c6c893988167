import { FitAddon } from '@xterm/addon-fit';
import { Terminal as Xterm } from '@xterm/xterm';
import { Bot, SquareTerminal } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import '@xterm/xterm/css/xterm.css';
import type { RunView } from '../../src/server/api/runs.ts';
import { currentToken } from '../api/client.ts';
import { queries, useCommand } from '../api/queries.ts';
import { ErrorMessage } from '../parts/error.tsx';
import { Panel } from '../parts/panel.tsx';

const RETRY_MS = 1000;
const MAX_UNDRAWN_CHARACTERS = 500_000;
const FONT = '"JetBrains Mono", ui-monospace, monospace';

/** Connects to the run's terminal, and reconnects when the connection drops, until the returned function is called. */
function attachTerminal(id: string, box: HTMLElement): () => void {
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
  // Replayed output may contain queries to the terminal. The terminal's replies must not be sent as input again.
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
      `token.${currentToken()}`,
    ]);
    socket.onopen = (): void => {
      replaying = true;
      screen.reset();
      resize();
    };
    socket.onmessage = ({ data }): void => {
      undrawn += data.length;
      // When output comes faster than it is drawn, reconnecting skips to the end.
      if (undrawn > MAX_UNDRAWN_CHARACTERS) socket.close();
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
  screen.onData((input) => {
    if (!replaying) send({ input });
  });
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
    // xterm measures its cell size only once, so the font must be loaded first.
    const attached = document.fonts
      .load(`13px ${FONT}`)
      .catch(() => {})
      .then(() => box.current && attachTerminal(id, box.current));
    return (): void => {
      void attached.then((detach) => detach?.());
    };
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
        {state === 'running' && 'This stops the current turn and keeps its work. '}
        You get a terminal in the run’s worktree, outside any sandbox. When you hand it back, pawl checks what you did
        and goes on. Edits to files that git ignores are not kept.
      </p>
      <ErrorMessage error={command.error} />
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
