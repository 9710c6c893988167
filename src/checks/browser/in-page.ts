// Runs in the page, before its own scripts.
import { type Metric, onCLS, onFCP, onINP, onLCP, onTTFB } from 'web-vitals';

const page = globalThis as unknown as { top: unknown; __pawlVital(name: string, id: string, value: number): void };

if (page.top === page) {
  const report = ({ name, id, value }: Metric): void => page.__pawlVital(name, id, value);
  // Without `reportAllChanges`, most vitals are reported only when the page is hidden. A headless page never is.
  for (const observe of [onCLS, onFCP, onLCP, onTTFB]) observe(report, { reportAllChanges: true });
  onINP(report, { reportAllChanges: true, durationThreshold: 16 });
}
