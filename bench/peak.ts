import fs from 'node:fs';
import path from 'node:path';
import type { Project } from './project.ts';

const REPORT_PEAK = `process.on('exit', () =>
  require('node:fs').writeFileSync(__dirname + '/peak', String(process.resourceUsage().maxRSS)));`;

/** Start Node with the command `node`. After it exits, `megabytes` gives its peak resident memory. */
export function peakMeter({ folder }: Project): { node: string[]; megabytes(): number } {
  const preload = path.join(folder, 'report-peak.cjs');
  fs.writeFileSync(preload, REPORT_PEAK);
  return {
    // On Linux a process inherits the peak of its parent, so a small shell starts Node.
    node: ['bash', '-c', '"$@"; exit', 'bash', 'node', '--require', preload],
    megabytes: (): number => (Number(fs.readFileSync(path.join(folder, 'peak'), 'utf8')) * 1024) / 1e6,
  };
}
