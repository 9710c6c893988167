// The repository of `pawl demo --board`, and the edits that its scripted agent makes. Each task has a failing test.

/** What the agent says, and the text that it replaces in the task's file. */
type Edit = readonly [says: string, from: string, to: string];

export interface ShopTask {
  file: string;
  source: string;
  /** By the test's name, an expression and its expected value. */
  cases: Record<string, readonly [string, string]>;
  /** The edits of each turn or, in a fan-out, of each candidate. */
  turns: readonly (readonly Edit[])[];
  /** A question that the agent asks in its first turn, before it edits anything. */
  question?: string;
  /** How long the agent takes for each edit. */
  pauseMs?: number;
}

export const SHOP_TASKS: Record<string, ShopTask> = {
  'Add up the cart correctly': {
    file: 'src/cart.js',
    source: `/** Cents for the lines of a cart, less a discount in percent. */
export function total(lines, discount = 0) {
  let cents = 0;
  for (const { price, quantity } of lines) {
    cents = price;
  }
  return cents - discount;
}
`,
    cases: {
      'takes one line': ['total([{ price: 250, quantity: 1 }])', '250'],
      'counts quantities': ['total([{ price: 250, quantity: 3 }])', '750'],
      'adds lines': ['total([{ price: 250, quantity: 1 }, { price: 100, quantity: 1 }])', '350'],
      'takes a percentage off': ['total([{ price: 1000, quantity: 1 }], 10)', '900'],
      'rounds to a cent': ['total([{ price: 999, quantity: 1 }], 15)', '849'],
    },
    turns: [
      [['A line counts as often as its quantity', '= price;', '= price * quantity;']],
      [['Perhaps prices are in dollars', 'price * quantity', 'price * quantity * 100']],
      [['Or in tenths of a dollar', '* 100', '* 10']],
      [['The lines must be added up', 'cents = price', 'cents += price']],
      [['A discount is a percentage', 'cents - discount', 'Math.round(cents * (1 - discount / 100))']],
    ],
  },
  'Never refund more than was paid': {
    file: 'src/billing/refund.js',
    source: `/** Cents to pay back for a request. */
export function refund(order, requested) {
  return requested;
}
`,
    cases: {
      'stops at what is left': ['refund({ paid: 500, refunded: 200 }, 400)', '300'],
      'is never negative': ['refund({ paid: 500, refunded: 0 }, -5)', '0'],
    },
    turns: [
      [
        [
          'Capping it at what is left of the payment',
          '  return requested;',
          '  const left = order.paid - order.refunded;\n  return Math.max(0, Math.min(requested, left));',
        ],
      ],
    ],
  },
  'Ship large orders free': {
    file: 'src/shipping.js',
    source: 'export function shipping(cents) {\n  return 490;\n}\n',
    cases: { 'is free for a large order': ['shipping(20000)', '0'] },
    question: 'From what amount is shipping free? The README says $50, and the banner says $75.',
    turns: [[], [['Making it free above the threshold', 'return 490', 'return cents >= 5000 ? 0 : 490']]],
  },
  'Make slugs safe for addresses': {
    file: 'src/slug.js',
    source: "export function slug(title) {\n  return title.replace(' ', '-');\n}\n",
    cases: {
      'is lower case': ["slug('Tea')", "'tea'"],
      'replaces every gap': ["slug('a b  c')", "'a-b-c'"],
      'drops accents': ["slug('café')", "'cafe'"],
    },
    turns: [
      [['Lower case first', 'return title', 'return title.toLowerCase()']],
      [['Every run of spaces is one dash', "' ', '-'", "/\\s+/g, '-'"]],
      [['Accents come apart under NFD', '.toLowerCase()', ".toLowerCase().normalize('NFD').replace(/\\p{M}/gu, '')"]],
    ],
  },
  'Remove duplicates from the wish list': {
    file: 'src/wishes.js',
    source: 'export function wishes(ids) {\n  return ids;\n}\n',
    cases: { 'keeps the first of each': ['wishes([3, 1, 3]).join()', "'3,1'"] },
    turns: [
      [['Filtering by first position', 'return ids', 'return ids.filter((id, at) => ids.indexOf(id) === at)']],
      [['A Set keeps the order', 'return ids', 'return [...new Set(ids)]']],
      [['Sorting should bring them together', 'return ids', 'return ids.toSorted()']],
    ],
  },
  'Quote commas in the export': {
    file: 'src/export/cell.js',
    source: 'export function cell(text) {\n  return text;\n}\n',
    cases: { 'quotes a comma': ["cell('a,b')", `'"a,b"'`] },
    turns: [
      [
        [
          'Quoting where it is needed',
          'return text',
          `return /[",]/.test(text) ? '"' + text.replaceAll('"', '""') + '"' : text`,
        ],
      ],
    ],
    pauseMs: 4000,
  },
  'Write dates as ISO in the export': {
    file: 'src/export/day.js',
    source: 'export function day(ms) {\n  return String(ms);\n}\n',
    cases: { 'is an ISO day': ['day(0)', "'1970-01-01'"] },
    turns: [[['The first ten characters are the day', 'String(ms)', 'new Date(ms).toISOString().slice(0, 10)']]],
    pauseMs: 70_000,
  },
  'Write amounts with two decimals': {
    file: 'src/export/amount.js',
    source: 'export function amount(cents) {\n  return String(cents / 100);\n}\n',
    cases: { 'keeps a trailing zero': ['amount(250)', "'2.50'"] },
    turns: [[['Two decimals, always', 'String(cents / 100)', '(cents / 100).toFixed(2)']]],
    pauseMs: 70_000,
  },
  'Find products whatever the case': {
    file: 'src/search.js',
    source: 'export function search(names, query) {\n  return names.filter((name) => name === query);\n}\n',
    cases: {
      'finds a part': ["search(['green tea'], 'tea').length", '1'],
      'ignores case': ["search(['Tea'], 'tea').length", '1'],
      'ignores spaces': ["search(['tea'], ' tea ').length", '1'],
    },
    turns: [
      [['A part of the name is enough', 'name === query', 'name.includes(query)']],
      [['Comparing in lower case', 'name.includes(query)', 'name.toLowerCase().includes(query.toLowerCase())']],
      [['Trimming the query', 'query.toLowerCase()', 'query.trim().toLowerCase()']],
    ],
    pauseMs: 60_000,
  },
  'The stock test is red on main': {
    file: 'src/stock.js',
    source: 'export function stock(onHand, reserved) {\n  return onHand + reserved;\n}\n',
    cases: { 'leaves out what is reserved': ['stock(5, 2)', '3'] },
    turns: [[['What is reserved is not available', 'onHand + reserved', 'onHand - reserved']]],
  },
  'Round the tax to whole cents': {
    file: 'src/tax.js',
    source: 'export function tax(cents) {\n  return cents * 0.19;\n}\n',
    cases: { 'is whole cents': ['tax(999)', '190'] },
    turns: [[['Rounding once, at the end', 'cents * 0.19', 'Math.round(cents * 0.19)']]],
    pauseMs: 6000,
  },
};

function moduleName({ file }: ShopTask): string {
  return /(\w+)\.js$/.exec(file)?.[1] ?? '';
}

export function checkCommandFor(title: string): string {
  return `node --test test/${moduleName(SHOP_TASKS[title] as ShopTask)}.test.js`;
}

export function shopFiles(): Record<string, string> {
  const files = Object.values(SHOP_TASKS).flatMap((task) => {
    const name = /function (\w+)/.exec(task.source)?.[1];
    const tests = Object.entries(task.cases).map(
      ([test, [expression, expected]]) => `test('${test}', () => assert.equal(${expression}, ${expected}));\n`,
    );
    const head = `import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport { ${name} } from '../${task.file}';\n\n`;
    return [
      [task.file, task.source],
      [`test/${moduleName(task)}.test.js`, head + tests.join('')],
    ];
  });
  return { 'package.json': '{ "name": "shop", "private": true, "type": "module" }\n', ...Object.fromEntries(files) };
}
