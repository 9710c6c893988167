// The program that runs a browser check. Its process scope ends the app and any other process that is left.
import fs from 'node:fs';
import path from 'node:path';
import { startApp } from './app.ts';
import { type BrowserJob, VISIT_FILE } from './job.ts';
import { visitPage } from './visit.ts';

// Playwright removes the browser's profile on exit, which a signal would skip.
process.on('SIGTERM', () => process.exit(143));

const job: BrowserJob = JSON.parse(fs.readFileSync(process.argv[2] as string, 'utf8'));
const app = job.start === undefined ? undefined : startApp(job.start);
const visit = await visitPage(job, app);
fs.writeFileSync(path.join(job.folder, VISIT_FILE), JSON.stringify(visit));

const { broken, unopened, failedStep, appEnded, errors, vitals } = visit;
const failures = [broken, unopened, failedStep?.message, appEnded, ...errors.map(({ message }) => message)].filter(
  Boolean,
);
const measured = Object.entries(vitals).map(([name, value]) => `${name}=${value}`);
// The app's exit code is passed on, because it shows whether a program is not installed or has failed.
const code = failures.length === 0 ? 0 : app?.exitCode() || 1;
const lines = [...failures, measured.join(' ')].filter(Boolean);
process.stdout.write(lines.map((line) => `${line}\n`).join(''), () => process.exit(code));
