// The agent of `pawl demo --board`. It is a script and not a model: it looks up the task that its prompt names, makes
// the edits listed for that task, and reports a made-up spend.
import fs from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkCommandFor, SHOP_TASKS, type ShopTask } from './shop.ts';

const CHAT_MS = 4000;
const REPORT = `### One issue is urgent

- **Checkout fails for carts above $1,000.** Two reports since the last release. It looks like \`src/cart.js\`.
- A wish for dark mode, which repeats an earlier one.
- A question about refunds, which the README answers.`;

const { PAWL_ROLE: role, PAWL_TURN: turn, PAWL_CANDIDATE: candidate } = process.env;
const prompt = await text(process.stdin);
const print = (line: object): void => console.log(JSON.stringify(line));
const answer = (value: object): void => print({ type: 'result', value });
const spend = (tokens: number): void =>
  print({ type: 'usage', inputTokens: tokens, outputTokens: 0, costUsd: tokens / 100_000 });

async function build(title: string, { file, turns, question, pauseMs = 200 }: ShopTask): Promise<void> {
  if (question && turn === '1') return answer({ blocked: question });
  const chat = [`Reading ${file}`, `$ ${checkCommandFor(title)}`, 'Comparing what the test expects with what it got'];
  for (const [says, from, to] of turns[Number(candidate ?? turn) - 1] ?? []) {
    for (let waited = 0; waited < pauseMs; waited += CHAT_MS) {
      console.log(chat[(waited / CHAT_MS) % chat.length]);
      spend(1800);
      await sleep(Math.min(CHAT_MS, pauseMs));
    }
    fs.writeFileSync(
      file,
      fs.readFileSync(file, 'utf8').replace(from, () => to),
    );
    console.log(says);
  }
}

spend(9000 + prompt.length * 3);
if (role === 'verify')
  answer({ verdict: 'approve', reasons: ['The change is general, and touches nothing beside the goal.'] });
else if (role === 'judge')
  answer({ winner: 2, reasons: ['Candidate 1 is right, but takes quadratic time on a long list.'] });
else if (role === 'report') answer({ report: REPORT });
else if (role === 'plan') {
  const titles = Object.keys(SHOP_TASKS).filter((title) => SHOP_TASKS[title]?.file.startsWith('src/export/'));
  answer({ features: titles.map((title) => ({ title, check: checkCommandFor(title) })) });
} else {
  const named = Object.keys(SHOP_TASKS).filter((title) => prompt.includes(title));
  const [title] = named.sort((a, b) => prompt.indexOf(a) - prompt.indexOf(b));
  if (title) await build(title, SHOP_TASKS[title] as ShopTask);
  else answer({ blocked: 'This demo’s agent is a script, and knows only the goals that the demo came with.' });
}
