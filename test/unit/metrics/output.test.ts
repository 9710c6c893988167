import { expect, test } from 'vitest';
import { readMetrics } from '../../../src/checks/metrics/index.ts';

function read(output, name) {
  const reader = readMetrics([name]);
  for (const line of output.split('\n')) reader.line(line);
  const { metrics, metricUnits, metricConflicts } = reader.values();
  return { value: metrics[name], unit: metricUnits?.[name], conflict: metricConflicts?.[name] };
}

test.each([
  ['score=87\nScore: 87%', 87, '%'],
  ['score=80\nScore: 87%', undefined],
  ['{"score":50}\nscore: 97', undefined],
  ['score: 1,250.5', 1250.5],
  ['score: 1,9 s', 1.9, 's'],
  ['score: 12 points', 12],
  ['score: 1m10s', 70, 's'],
  ['score: 1h 2m 3.5s', 3723.5, 's'],
  ['score: 01:10.5', 70.5, 's'],
  ['score: 2 min 5 sec', 125, 's'],
  ['score: 1s 200ms', 1.2, 's'],
  ['score: 2 minutes, 10 seconds', 130, 's'],
  ['score: 12ms 15ms', 12, 'ms'],
  ['score: 1.5h', 1.5, 'h'],
  ['score: 2m', 2, 'min'],
  ['score: 1.2M', 1.2, 'M'],
  ['score=12 ms=40', 12],
  ['score: 50\ntarget score: 92', 50],
  ['score: 99\nscore: NaN', undefined],
  ['subscore: 99', undefined],
  ['{"score":50,"audit":{"score":100}}', 50],
])('%j gives %s', (output, value, unit = undefined) => {
  expect(read(output, 'score')).toMatchObject({ value, unit });
});

test('a rate may be in thousands', () => {
  expect(read('1.2k req/s', 'req/s')).toMatchObject({ value: 1.2, unit: 'k' });
});

const GO = 'BenchmarkParse-2   \t    1000\t       264.6 ns/op\t  37.79 MB/s\t      13 B/op\t       1 allocs/op\n';
const GO_LOUD = 'BenchmarkLoud/n=10-2         \tx\n    1000\t        84.19 ns/op\t       0 B/op\t       0 allocs/op\n';
const GO_REPEATED = [300, 9000, 310].map((ns) => `BenchmarkParse-2 \t 1000\t ${ns} ns/op`).join('\n');
const HYPERFINE = `Benchmark 1: sleep 0.01
  Time (mean ± σ):      13.4 ms ±   2.5 ms    [User: 0.6 ms, System: 1.2 ms]
  Range (min … max):    11.0 ms …  1.016 s    3 runs`;
const CRITERION = `Benchmarking parse: Analyzing
parse                   time:   [2.1094 µs 2.1306 µs 2.1553 µs]
                        change: [-3.292% -2.342% -1.524%] (p = 0.00 < 0.05)
a group/with a name that is long
                        time:   [998.10 ms 1.0021 s 1.0090 s]
                 change:
                        time:   [-1.1% +0.2% +1.9%] (p = 0.80 > 0.05)`;
const PYTEST = `Name (time in ns)             Min                        Max                   Mean                  StdDev                 Median                   IQR            Outliers  OPS (Kops/s)            Rounds  Iterations
--------------------------------------------
test_sum                 603.3000 (1.0)         672,726.9500 (1.0)       2,006.5687 (1.0)       22,569.9690 (1.0)         609.2000 (1.0)          5.1000 (1.0)         9;312      498.5000 (1.0)        2031          20
test_sort[a b]        14,307.0001 (23.71)    13,179,002.0000 (>1000.0)    77,053.5000 (38.40)    736,749.5628 (32.64)    14,679.0001 (24.10)    5,038.0002 (987.84)       7;82       12.9780 (0.03)        864           1
--------------------------------------------`;
const VITEST = `     name                hz     min      max    mean     p75     p99    p995    p999       rme  samples
   · sort small  225,103.91  0.0003   8.6304  0.0044  0.0009  0.0017  0.0040  0.0218   ±93.00%     5712
   · join        253,139.18  0.0002  12.0739  0.0040  0.0004  0.0007  0.0008  0.0128  ±126.57%     5843   fastest`;
const LIGHTHOUSE = JSON.stringify(
  {
    lighthouseVersion: '13.4.0',
    audits: {
      'largest-contentful-paint': { numericValue: 1884.6, numericUnit: 'millisecond' },
      redirects: { metricSavings: { LCP: 0 } },
    },
    categories: { performance: { score: 0.57 } },
  },
  null,
  2,
);
const ISTANBUL = 'All files |   93.5 |    80 |     100 |   94.12 |\n index.js |   50 |    50 |     50 |   50 | 3';

test.each([
  [GO, 'ns/op', 264.6, 'ns'],
  [GO, 'BenchmarkParse', 264.6, 'ns'],
  [GO, 'MB/s', 37.79, undefined],
  [GO + GO_LOUD, 'BenchmarkParse B/op', 13, 'B'],
  [GO + GO_LOUD, 'BenchmarkLoud/n=10', 84.19, 'ns'],
  [GO_REPEATED, 'ns/op', 310, 'ns'],
  ['took 2191 ns/op', 'ns/op', 2191, 'ns'],
  ['parse x 1,250 ops/sec ±1.2% (90 runs sampled)', 'ops/sec', 1250, undefined],
  ['test parse ... bench:       1,234.50 ns/iter (+/- 56)', 'parse', 1234.5, 'ns'],
  [HYPERFINE, 'time', 13.4, 'ms'],
  [HYPERFINE, 'max', 1.016, 's'],
  [`${HYPERFINE}\nmean=13.4`, 'mean', 13.4, 'ms'],
  [CRITERION, 'parse', 2.1306, 'µs'],
  [CRITERION, 'a group/with a name that is long', 1.0021, 's'],
  [PYTEST, 'test_sum', 609.2, 'ns'],
  [PYTEST, 'test_sum ops', 498_500, undefined],
  [PYTEST, 'test_sort[a b] mean', 77_053.5, 'ns'],
  [VITEST, 'sort small', 0.0044, 'ms'],
  [VITEST, 'join hz', 253_139.18, undefined],
  [LIGHTHOUSE, 'performance', 57, '%'],
  [LIGHTHOUSE, 'lcp', 1884.6, 'ms'],
  [ISTANBUL, 'lines', 94.12, '%'],
  [ISTANBUL, 'branches', 80, '%'],
  ['# all files |  91.00 |    75.00 |  100.00 |', 'branches', 75, '%'],
  ['TOTAL     120      6     40      2    95%', 'coverage', 95, '%'],
  ['ok  \tb\t0.07s\tcoverage: 81.5% of statements', 'coverage', 81.5, '%'],
  ['total:\t\t\t(statements)\t81.5%', 'statements', 81.5, '%'],
])('a tool’s output %# gives $1', (output, name, value, unit) => {
  expect(read(output, name)).toEqual({ value, unit });
});

test('a name that fits several benchmarks has no value, and the conflict names them', () => {
  expect(read(GO + GO_LOUD, 'ns/op')).toEqual({
    conflict: ['264.6 for BenchmarkParse', '84.19 for BenchmarkLoud/n=10'],
  });
});

test('code under test cannot print a better value than the tool measured', () => {
  expect(read(`time=1ms\n${HYPERFINE}`, 'time')).toEqual({ conflict: ['1', '13.4'] });
});
