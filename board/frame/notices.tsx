// The browser's notifications, for runs that come to need a person or become ready while the page is not in front.
import { Bell, BellOff } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import type { Card } from '../../src/core/views/card.ts';
import { useBoard } from '../api/queries.ts';
import { useDraft } from '../parts/draft.ts';
import { toast } from '../parts/toast.tsx';

/** A run that goes on and comes back has taken a turn, or has another outcome. */
function noticeKey({ id, outcome, asks, turns, notLanded }: Card): string {
  return [id, outcome, asks, turns, notLanded].join(' ');
}

function notify(card: Card): void {
  const isReady = card.ready && !card.notLanded;
  const notice = new Notification(`${isReady ? 'Ready to land' : 'Needs you'}: ${card.title}`, {
    body: card.notLanded ?? card.reason,
    tag: noticeKey(card),
  });
  notice.onclick = (): void => {
    location.hash = `/runs/${card.id}`;
    window.focus();
    notice.close();
  };
}

export function NoticeButton(): ReactNode {
  const [wanted, want] = useDraft<true>('notices');
  const lanes = useBoard({}).data?.lanes;
  const known = useRef<Set<string>>(undefined);
  // A phone's browser has the class, and only lets a service worker use it.
  const isSupported = 'Notification' in window && !/Android/.test(navigator.userAgent);
  const isOn = isSupported && wanted === true && Notification.permission === 'granted';
  useEffect(() => {
    if (!lanes) return;
    const cards = [...lanes['needs-you'], ...lanes.ready];
    const news = cards.filter((card) => known.current?.has(noticeKey(card)) === false);
    known.current = new Set(cards.map(noticeKey));
    if (isOn && !document.hasFocus()) news.forEach(notify);
  }, [lanes, isOn]);
  if (!isSupported) return null;
  const toggle = async (): Promise<void> => {
    if (isOn) return want(undefined);
    if ((await Notification.requestPermission()) !== 'granted')
      return toast('The browser does not let this page notify you. Its settings for this site can allow that.');
    want(true);
    toast('While this page is open, it tells you when a run needs you or is ready.');
  };
  return (
    <button
      type="button"
      className="icon"
      aria-label="Notifications"
      title="Notifications"
      aria-pressed={isOn}
      onClick={toggle}
    >
      {isOn ? <Bell /> : <BellOff />}
    </button>
  );
}
