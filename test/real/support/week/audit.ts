// What must be true after the week. Each rule returns what is wrong, in words.
// Gitea, git and the agents' ledger are the evidence. pawl is asked only for what it shows to a person.
import { readLedger } from './agents.ts';
import { LIMITS } from './loops.ts';
import { BUGS } from './people.ts';

const PEOPLE = ['colleague@example.invalid', 'sample@example.invalid'];
/** What an agent reported this close to a kill of pawl may not have reached the store. */
const UNREPORTED_MS = 1000;

const isPawls = ({ user }) => user.login === 'maintainer';
const markerOf = ({ body }) => /^<!-- pawl (\S+) (\S+) /.exec(body)?.slice(1).join(' ');
const repeated = (values) => [...new Set(values.filter((value, at) => values.indexOf(value) !== at))];
const tokensOf = (calls) => calls.reduce((sum, { tokens }) => sum + tokens, 0);

export async function gatherEvidence(week) {
  const { p, host } = week;
  const listAll = async (route) => {
    const all = [];
    for (let page = 1; ; page++) {
      const entries = await host.api('root', 'GET', `${route}&limit=20&page=${page}`);
      all.push(...entries);
      if (entries.length < 20) return all;
    }
  };
  return {
    ...week,
    issues: await listAll('/issues?state=all&type=issues'),
    pulls: await listAll('/pulls?state=all'),
    comments: (await listAll('/issues/comments?')).filter(isPawls).map((comment) => ({
      ...comment,
      number: Number((comment.issue_url || comment.pull_request_url).split('/').at(-1)),
    })),
    runs: await p.json(['runs', '--all']),
    fixer: await p.status('bug-fixer'),
    ledger: readLedger(p),
  };
}

export async function listPawlsCommits({ copy }) {
  const commits = (await copy.lines('log', '--branches', '--no-merges', '--format=%H %ae')).map((line) =>
    line.split(' '),
  );
  return commits.filter(([, author]) => !PEOPLE.includes(author)).map(([commit]) => commit);
}

function postedTwice({ comments, pulls }) {
  const posts = [
    ...comments.map((comment) => `the comment "${markerOf(comment)}" on #${comment.number}`),
    ...pulls.filter(isPawls).map((pull) => `the pull request "${markerOf(pull)}"`),
  ];
  return repeated(posts).map((post) => `Posted twice: ${post}`);
}

async function pushedTwice(evidence) {
  const { copy, pulls, people, runs } = evidence;
  const changes = [];
  // Two pull requests may each need the same repair of main, so the subject counts too.
  for (const commit of await listPawlsCommits(evidence))
    changes.push(await copy.git('show', '--format=%s', '--raw', commit));
  const faults = repeated(changes).map((change) => `Pushed twice: ${change}`);
  for (const { name } of await copy.branches()) {
    const hasPull = pulls.some(({ head }) => head.label === name);
    const isExplained = runs.some(({ outcome, reason }) => outcome === 'stopped' && reason.includes(` ${name} `));
    if (name !== 'main' && !hasPull && !isExplained) faults.push(`The branch ${name} is left without a word`);
  }
  for (const { branch, page, word } of people.did.requests) {
    const lines = await copy.lines('show', `${branch}:${page}`);
    if (lines.filter((line) => line.startsWith(`${word} `)).length > 1)
      faults.push(`The request for ${word} was handled twice`);
  }
  return faults;
}

async function lostCommits({ copy, people, pulls }) {
  const faults = [];
  for (const { branch, mark, subject } of people.did.commits) {
    const isMerged = pulls.some(({ head, merged }) => merged && head.label === branch);
    for (const place of isMerged ? [branch, 'main'] : [branch]) {
      const history = await copy.lines('log', '--format=%ae %s', place, '--', mark);
      const text = await copy.git('show', `${place}:${mark}`).catch(() => '');
      if (text !== subject || !history.includes(`${PEOPLE[0]} ${subject}`)) faults.push(`${place} lost "${subject}"`);
    }
  }
  return faults;
}

async function redThroughPawl(evidence) {
  const { copy, ci, people } = evidence;
  const faults = [];
  let failedBefore = [];
  for (const commit of await copy.lines('rev-list', '--first-parent', '--reverse', 'main')) {
    const { failed } = await ci.check(commit);
    const broken = failed.filter((part) => !failedBefore.includes(part));
    if (broken.length > 0 && !people.did.breaks.includes(commit)) faults.push(`${commit} broke ${broken} on main`);
    failedBefore = failed;
  }
  for (const commit of await listPawlsCommits(evidence))
    if (!(await ci.check(commit)).isGreen) faults.push(`pawl pushed the red commit ${commit}`);
  return faults;
}

/** A call may go over a budget, since its cost is not known beforehand. No call may start after that. */
function overBudget({ ledger, servers }) {
  const kills = servers.happened.filter(({ victim }) => victim === 'pawl');
  const wasReported = (call) => kills.every(({ at }) => Math.abs(at - call.at) > UNREPORTED_MS);
  const faults = [];
  for (const [loop, limits] of Object.entries(LIMITS)) {
    const calls = ledger.filter((call) => call.loop === loop);
    if (new Set(calls.map(({ run }) => run)).size > limits.runs) faults.push(`${loop} had too many runs`);
    for (const [at, { run }] of calls.entries()) {
      const earlier = calls.slice(0, at).filter(wasReported);
      if (tokensOf(earlier) >= limits.tokens) faults.push(`${loop} called an agent after its day's budget was gone`);
      if (tokensOf(earlier.filter((call) => call.run === run)) >= limits.runTokens)
        faults.push(`Run ${run} called an agent after its budget was gone`);
    }
  }
  return faults;
}

/** How an item has ended. Undefined if it is open, and nothing tells a person why. */
export function endingOf({ kind, type, number }, { issues, pulls, comments, runs, fixer, people }) {
  const { state, merged } = [...issues, ...pulls].find((each) => each.number === number);
  if (state === 'closed') return merged ? 'merged' : 'closed';
  const id = `${type === 'pull' ? 'pr' : 'issue'}-${number}`;
  const hasComment = comments.some((comment) => comment.number === number);
  const [last] = runs
    .filter(({ items, loop }) => items[0].id === id && loop !== 'issue-triage')
    .sort((a, b) => b.startedAt.localeCompare(a.startedAt));
  const hasGivenUp = last?.reason && ['needs-human', 'failed', 'stalled', 'over-budget'].includes(last.outcome);
  if (type === 'pull') return hasGivenUp && hasComment ? 'left to its author' : undefined;
  if (kind === 'question') return undefined;
  if (!BUGS.includes(kind)) return hasComment ? 'answered' : undefined;
  if (people.did.rejected.includes(last?.pullRequest?.number)) return 'fix rejected';
  if (last?.pullRequest) return undefined;
  if (hasGivenUp) return 'given up';
  const isOverBudget = fixer.notes.some(({ item, text }) => item === id && text.includes('daily budget'));
  return isOverBudget ? 'over the budget' : undefined;
}

export async function looseEnds(evidence) {
  const { items, pulls, runs, ci, copy } = evidence;
  const { isGreen } = await ci.check(await copy.git('rev-parse', 'main'));
  const openFixes = pulls.filter((pull) => isPawls(pull) && pull.state === 'open');
  return [
    ...items.filter((item) => !endingOf(item, evidence)).map(({ name, number }) => `#${number} ${name} has not ended`),
    ...openFixes.map(({ number }) => `pawl's pull request #${number} is open`),
    ...runs.filter(({ outcome }) => !outcome).map(({ id, state }) => `Run ${id} is ${state}`),
    ...(isGreen ? [] : ['main is red']),
  ];
}

/** The label that triage proposes for each kind of issue. */
const LABELS = {
  question: 'question',
  duplicate: 'duplicate',
  wish: 'enhancement',
  bug: 'bug',
  sloppy: 'bug',
  hard: 'bug',
};

function lostLabels({ items, issues }) {
  const labelsOf = (item) => issues.find(({ number }) => number === item.number).labels.map(({ name }) => name);
  return items
    .filter((item) => LABELS[item.kind] && !labelsOf(item).includes(LABELS[item.kind]))
    .map(({ name, kind }) => `${name} lacks the label ${LABELS[kind]}`);
}

/** A server that was away for some seconds is no reason to need a person. */
function droppedInOutage({ runs }) {
  return runs.flatMap(({ id, actions }) =>
    actions
      .filter(({ status }) => status === 'failed' || status === 'unknown')
      .map(({ kind, note }) => `The ${kind} of run ${id} was left to a person: ${note}`),
  );
}

function overruledPeople({ items, issues, comments }) {
  const isOverruled = ({ kind, number }) => {
    if (kind === 'reopened') return issues.find((issue) => issue.number === number).state === 'closed';
    return ['withdrawn', 'abandoned'].includes(kind) && comments.some((comment) => comment.number === number);
  };
  return items.filter(isOverruled).map(({ name }) => `pawl acted on ${name} after a person had decided`);
}

const RULES = {
  postedTwice,
  pushedTwice,
  lostCommits,
  redThroughPawl,
  overBudget,
  looseEnds,
  lostLabels,
  droppedInOutage,
  overruledPeople,
};

/** The faults by rule. A rule that holds is left out. */
export async function audit(evidence) {
  const faults = {};
  for (const [name, rule] of Object.entries(RULES)) {
    const found = await rule(evidence);
    if (found.length > 0) faults[name] = found;
  }
  return faults;
}
