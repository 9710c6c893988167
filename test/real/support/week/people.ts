// The people of the week. They open 30 issues and 10 pull requests in a seeded order, push, comment, close and merge.
import fs from 'node:fs';
import path from 'node:path';
import { seeded } from './random.ts';
import { testedPart } from './repository.ts';

const ISSUES = { bug: 10, sloppy: 3, question: 3, reopened: 1, duplicate: 4, vague: 3, wish: 3, withdrawn: 2 };
const PULLS = { red: 2, raced: 1, conflict: 1, contested: 1, reviewed: 2, green: 1, hopeless: 1, abandoned: 1 };
const RED_PULLS = ['red', 'raced', 'hopeless', 'abandoned'];
export const BUGS = ['bug', 'sloppy', 'hard'];

/** The hard bug is first, so that it gets its run before the day's budget is gone. */
export function planItems(seed) {
  const spread = (counts, type) =>
    Object.entries(counts).flatMap(([kind, count]) => Array.from({ length: count }, () => ({ kind, type })));
  const rest = seeded(seed, 'items').shuffle([...spread(ISSUES, 'issue'), ...spread(PULLS, 'pull')]);
  return [{ kind: 'hard', type: 'issue' }, ...rest].map((item, at) => ({ ...item, name: `${item.kind}_${at + 10}` }));
}

export function scriptedPeople({ p, host, ci, copy, seed, items }) {
  const { between } = seeded(seed, 'people');
  /** What people did, for the audit. */
  const did = { commits: [], breaks: [], requests: [], rejected: [], interruptions: [] };
  /** Things to do later. Each returns true once it is done. */
  let intentions = [];
  const arrivals = [...items];
  const breakAt = { early: between(4, 10), late: between(30, 38) };
  const rejectNth = between(2, 4);
  const fixesSeen = new Set();

  /** Each commit has a file of its own, by which the audit finds it again after a rebase. */
  async function push(branch, files = {}) {
    const mark = `people/${did.commits.length}.txt`;
    const subject = `Add ${mark}`;
    const attempt = () => host.commit(branch, { ...files, [mark]: `${subject}\n` }, subject);
    // pawl may have pushed since the clone.
    const commit = await attempt().catch(attempt);
    did.commits.push({ branch, mark, subject });
    return commit;
  }

  /** Acts while an agent is at work on the item. */
  function interrupt({ name }, act) {
    intentions.push(async () => {
      if (!fs.existsSync(path.join(p.notes, `at-${name}`))) return false;
      await act();
      did.interruptions.push(name);
      fs.writeFileSync(path.join(p.notes, `go-${name}`), '');
      return true;
    });
  }

  function whenIssue({ number }, isReady, act) {
    intentions.push(async () => {
      if (!isReady(await host.api('colleague', 'GET', `/issues/${number}`))) return false;
      await act();
      return true;
    });
  }

  async function openIssue(item) {
    const { number } = await host.issue({ title: `Report ${item.name}`, body: 'It does not do what I expect.' });
    item.number = number;
    const say = (body) => host.comment(number, { user: 'colleague', body });
    if (item.kind === 'withdrawn') interrupt(item, () => host.close(number));
    if (item.kind === 'duplicate') await host.comment(number, { body: 'Me too.' });
    if (item.kind === 'vague')
      whenIssue(
        item,
        ({ comments }) => comments > 0,
        () => say('I see it in version 2.'),
      );
    if (item.kind === 'reopened')
      whenIssue(
        item,
        ({ state }) => state === 'closed',
        () => host.reopen(number).then(() => say('This one may stay.')),
      );
  }

  async function openPull(item) {
    const { kind, name } = item;
    const page = `docs/${name}.txt`;
    await push(name, { ...testedPart(name, RED_PULLS.includes(kind) ? 'wrong' : 'right'), [page]: 'ours\n' });
    const { number } = await host.api('colleague', 'POST', '/pulls', {
      title: `Change ${name}`,
      base: 'main',
      head: name,
    });
    item.number = number;
    if (kind === 'conflict' || kind === 'contested') await push('main', { [page]: 'theirs\n' });
    if (kind === 'raced' || kind === 'contested') interrupt(item, () => push(name));
    if (kind === 'abandoned') interrupt(item, () => host.close(number));
    if (kind === 'reviewed') {
      const word = `word${number}`;
      await host.comment(number, { user: 'colleague', body: `Please mention ${word}` });
      did.requests.push({ branch: name, page, word });
    }
    await host.api('colleague', 'POST', `/issues/${number}/labels`, { labels: ['agent-watch'] });
  }

  async function isReadyToMerge({ head }) {
    const request = did.requests.find(({ branch }) => branch === head.ref);
    if (request && !(await copy.git('show', `${head.sha}:${request.page}`)).includes(request.word)) return false;
    return ci.posted.has(head.sha) && (await ci.check(head.sha)).isGreen;
  }

  /** People trust pawl's own pull requests and do not look at their CI, so only pawl keeps those from breaking main. */
  async function review() {
    const branches = await copy.branches();
    for (const pull of await host.api('colleague', 'GET', '/pulls?state=open')) {
      // If Gitea is killed just after a push, its list keeps the pull request's old commit.
      pull.head.sha = branches.find(({ name }) => name === pull.head.label)?.tip ?? pull.head.sha;
      const isPawls = pull.user.login === 'maintainer';
      const isBugFix = isPawls && pull.title.includes('Report');
      if (isBugFix) fixesSeen.add(pull.number);
      if (isBugFix && [...fixesSeen][rejectNth - 1] === pull.number) {
        await host.close(pull.number);
        did.rejected.push(pull.number);
      } else if (pull.mergeable && (isPawls || (await isReadyToMerge(pull)))) {
        const merge = { Do: 'merge', head_commit_id: pull.head.sha };
        // Gitea refuses while it looks at a new commit of main. The next round tries again.
        await host.api('colleague', 'POST', `/pulls/${pull.number}/merge`, merge).catch(() => {});
        return;
      }
    }
  }

  async function arrive() {
    const item = arrivals.shift();
    await (item.type === 'issue' ? openIssue(item) : openPull(item));
    const part = Object.keys(breakAt).find((each) => breakAt[each] === items.length - arrivals.length);
    if (part) did.breaks.push(await push('main', { [`src/${part}.txt`]: 'wrong\n' }));
  }

  return {
    did,
    isDone: () => arrivals.length === 0 && intentions.length === 0,

    async round() {
      if (arrivals.length > 0) await arrive();
      const waiting = intentions;
      intentions = [];
      for (const intention of waiting) if (!(await intention())) intentions.push(intention);
      await review();
    },
  };
}
