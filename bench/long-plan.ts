import fs from 'node:fs';
import path from 'node:path';
import { atLeast, type Figure, milliseconds } from './figure.ts';
import { pawlGoal, withProject } from './project.ts';
import { median } from './rounds.ts';

const FEATURES = 200;

/** Each feature is one file, and its check is `test -f`. The agent notes when each of its calls begins. */
export function longPlan(): Promise<Figure[]> {
  return withProject({ 'README.md': '' }, async (project) => {
    const answer = path.join(project.folder, 'plan');
    const times = path.join(project.folder, 'times');
    const features = Array.from({ length: FEATURES }, (_, at) => ({ title: `Make f${at}`, check: `test -f f${at}` }));
    fs.writeFileSync(answer, `${JSON.stringify({ type: 'result', value: { features } })}\n`);
    const agent = `cmd:echo $EPOCHREALTIME >> ${times}; echo x > "$(sed -n 's/^Build feature .*: Make //p')"`;
    const flags = ['--plan', '--planner', `cmd:cat ${answer}`, '--agent', agent];
    const result = await pawlGoal(project, [...flags, '--check', `test -f f${FEATURES - 1}`]);
    const starts = fs.readFileSync(times, 'utf8').trim().split('\n').map(Number);
    const gaps = starts.slice(1).map((start, at) => (start - (starts[at] as number)) * 1000);
    return [
      atLeast('Features that passed', result.outcome === 'met' ? (result.features?.passed ?? 0) : 0, FEATURES, '', 0),
      milliseconds('One of the first 20', median(gaps.slice(0, 20))),
      milliseconds('One of the last 20', median(gaps.slice(-20))),
      milliseconds('The whole run', result.workedMs),
    ];
  });
}
