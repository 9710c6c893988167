import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseKeyedText } from '../../../src/config/goal/goal-file.ts';
import { readLayers } from '../../../src/config/goal/layers.ts';
import { goalSchema } from '../../../src/config/goal/schema.ts';
import { loopSchema } from '../../../src/config/loop/schema.ts';
import { readJsonTasks } from '../../../src/config/tasks/json.ts';
import { goalTitle } from '../../../src/core/goal/goal.ts';
import { readTaskPlan } from '../../../src/core/run/subruns/task-plan.ts';
import { branchName } from '../../../src/workspace/git/refs.ts';
import { tempFolder } from '../../support/project.ts';

async function read(file: string, content: unknown, given: object = { plan: true }) {
  const checkout = tempFolder();
  fs.writeFileSync(path.join(checkout, file), typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  const { keys, taskList } = await readLayers({ checkout, cwd: checkout, env: {}, folder: '', file, given });
  return { ...taskList, text: keys.text, titles: taskList?.tasks.map(({ title }) => title) };
}

const TASKS = `---
description: "Tasks for the export"
---

# Export

<!--
- [ ] T900 A sample in a comment
-->

## Phase 1

- [x] T001 [P] Add the folder
- [ ] **T002**: Write rows (depends on T003-T004)
  - [ ] Quote commas

---

### T003-T004 Reading

* [ ] T003 [US1] Read orders
* [X] T004 Read customers

\`\`\`
- [ ] T901 A sample in code
\`\`\`

- [ ] Ask for a review
`;

describe('a tasks.md', () => {
  test('gives its numbered checkboxes, each after those that it depends on', async () => {
    const { tasks = [], titles } = await read('tasks.md', TASKS.replaceAll('\n', '\r\n'));
    expect(titles).toEqual([
      'T001 Add the folder',
      'T003 [US1] Read orders',
      'T004 Read customers',
      'T002 Write rows (depends on T003-T004)',
    ]);
    expect(tasks.map(({ claimedDone }) => claimedDone)).toEqual([true, false, true, false]);
    expect(tasks[3]?.description).toMatch(/Export › Phase 1.*Quote commas/s);
  });

  test.each([
    ['headings', '### T001: One\n- [ ] A step\n### - [x] T002 Two\nMore', ['T001 One', 'T002 Two']],
    ['no ids', '- [ ] 1. One\n  - [ ] A step\n- [x] Two\n- [a link](x)\n- [ ] Two', ['1. One', 'Two', 'Two (2)']],
    ['tasks added later', '- [ ] T001A One\n- [ ] Two\n\nAt the end:\n\n- [ ] Tidy up', ['T001A One', 'Two']],
    [
      'cancelled tasks',
      '- [ ] T001 One\n- [-] T002 Two\n  - [ ] T003 A step\n- [ ] ~~T004~~ Four\n- [ ] T005 ~~Five~~\n- ~~[ ] T006~~\n- [ ] T007 Use ~~a~~ b',
      ['T001 One', 'T007 Use ~~a~~ b'],
    ],
    [
      'tasks that only look cancelled',
      '- [ ] T003 ~~Redis~~ - use a map\n- [x] ~~T004 Done~~\n- [ ] T005 ~~Five~~ (dropped)',
      ['T003 ~~Redis~~ - use a map', 'T004 Done~~'],
    ],
    ['one of Kiro’s tasks in progress', '- [x] 1. One\n- [-] 2. Two', ['1. One', '2. Two']],
    ['no tasks', 'Just prose.', undefined],
  ])('with %s', async (_, text, titles) => {
    expect((await read('tasks.md', text)).titles).toEqual(titles);
  });

  test('is not seen in a goal that merely has checkboxes', async () => {
    expect(await read('goal.md', 'Do it\n- [ ] AC-1: Fast')).toEqual({ text: 'Do it\n- [ ] AC-1: Fast' });
  });
});

describe('a JSON list', () => {
  const story = (id: string, more: object = {}) => ({ id, title: `Do ${id}`, ...more });

  test('is a goal with every detail, below the words of the command line', async () => {
    const userStories = [story('S-1', { acceptanceCriteria: ['One row each'], notes: '', passes: true })];
    const { text, tasks } = await read(
      'prd.json',
      { project: 'Shop', stack: ['Go'], userStories },
      { text: 'Be brief' },
    );
    expect(text).toMatch(
      /^Be brief\n\nShop\n.*Go.*S-1 Do S-1 \(marked as done\).*One row each.*`prd.json`.*no evidence/s,
    );
    expect(tasks).toBeUndefined();
  });

  test.each([
    ['numbers', [story('a', { priority: 10 }), story('b'), story('c', { priority: 2 })], 'cab'],
    [
      'words',
      [story('a', { priority: 'low' }), story('b', { priority: 'High' }), story('c', { priority: 'P0' })],
      'cba',
    ],
    ['dependencies', [story('a', { depends_on: ['c', 'react', 'a'] }), story('b'), story('c')], 'cab'],
    ['a cancelled task', [story('a', { status: 'cancelled' }), story('b', { status: 'todo' })], 'b'],
  ])('is ordered, with %s', async (_, userStories, order) => {
    expect((await read('prd.json', { userStories })).tasks?.map(({ id }) => id)).toEqual([...order]);
  });

  test.each([
    ['at the top', [{ category: 'style', description: 'Dark mode', steps: ['Look'], passes: false }], ['Dark mode']],
    [
      'in phases',
      { features: ['Fast'], phases: [{ tasks: [story('a')] }, { tasks: [story('b')] }] },
      ['a Do a', 'b Do b'],
    ],
    ['under any key', { plan: { work: [{ name: 'One', passes: false }] } }, ['One']],
    ['with a comment and a last comma', '// Mine\n{ "features": ["One", "Two",] }', ['One', 'Two']],
  ])('may have its tasks %s', async (_, content, titles) => {
    expect((await read('list.json', content)).titles).toEqual(titles);
  });

  const open = (id: string) => story(id, { passes: false });

  test.each([
    ['by category', { functional: [open('a')], style: [open('b')] }, 'ab'],
    ['by area', { features: { auth: [story('a')], ui: [story('b')] } }, 'ab'],
    ['of stories and bugs', { userStories: [story('a')], bugs: [story('b')], risks: [story('x')] }, 'ab'],
    ['of stories and others', { userStories: [story('a')], polish: [story('b', { status: 'todo' })] }, 'ab'],
    ['in features', { features: [story('x', { userStories: [story('a'), story('b')] }), story('c')] }, 'abc'],
    ['beside phases', { tasks: [story('a')], phases: [{ name: 'x', status: 'todo', tasks: [story('b')] }] }, 'ab'],
    ['in a cancelled phase', { phases: [{ status: 'dropped', tasks: [story('x')] }, { tasks: [story('a')] }] }, 'a'],
    ['of subtasks', { tasks: [story('a', { subtasks: [story('x', { status: 'pending' })] })] }, 'a'],
    ['of prerequisites', { features: [story('a', { prerequisites: [story('x', { status: 'done' })] })] }, 'a'],
    ['of test cases', { features: [story('a', { testCases: [open('x')] })] }, 'a'],
    ['of a feature’s files', { features: { auth: story('a', { status: 'todo', files: ['x'] }) } }, 'a'],
    ['out of scope', { userStories: [story('a')], outOfScope: { features: [story('x')] } }, 'a'],
    ['of fields', { userStories: [story('a')], dataModel: { todos: ['x'] } }, 'a'],
    ['of risks', { userStories: [story('a')], risks: [story('x', { status: 'pending' })] }, 'a'],
    ['beside a wrapper', { tasks: [story('a')], backend: { tasks: [story('b')] } }, 'ab'],
    ['with names like the background’s', { bugs: [open('a')], riskScoring: [open('b')] }, 'ab'],
    ['of a feature’s items and bugs', { features: [story('x', { items: [open('a')], bugs: [open('b')] })] }, 'ab'],
    ['in a wrapper', { prd: { userStories: [story('a')], future: { improvements: ['x'] } } }, 'a'],
    ['of a task’s own steps', { userStories: [{ ...open('a'), tasks: [story('x')] }] }, 'a'],
  ])('may have several lists, %s', async (_, content, ids) => {
    expect((await read('prd.json', content)).tasks?.map(({ id }) => id)).toEqual([...ids]);
  });

  test('of 200 long features loses nothing, and keeps them out of the background', async () => {
    const features = Array.from({ length: 200 }, (_, at) => ({ description: `F${at}`, steps: ['x'.repeat(900)] }));
    const { text = '', background = '', tasks } = await read('feature_list.json', features);
    expect([text.length > 180_000, background.length < 500, tasks?.length]).toEqual([true, true, 200]);
  });

  test('is not seen in a goal file', async () => {
    expect(await read('prd.json', { text: 'Do', mcp: { tasks: 'tasks-mcp' } })).toEqual({ text: 'Do' });
  });

  test.each([
    ['{\n"userStories": [\n{"id": 1} {"id": 2}]}', 'prd.json:3: this is not valid JSON (comma expected).'],
    [{ userStories: [] }, 'prd.json lists no task to do.'],
    [[{ passes: false }], 'a task needs a "title"'],
    [[story('a', { dependsOn: 'b' }), story('b', { dependsOn: 'a' })], 'because a needs b needs a.'],
    [Array.from({ length: 501 }, (_, at) => `F${at}`), 'has 501 tasks, and a plan has at most 500'],
  ])('is refused (%#)', async (content, message) => {
    await expect(read('prd.json', content)).rejects.toThrow(message);
  });
});

describe('the plan of a task list', () => {
  const task = (id: string, claimedDone = false) => ({
    id,
    title: `${id} Do`,
    description: 'Mine',
    claimedDone,
    needs: [],
  });
  const tasks = [task('T1', true), task('T10', true), task('T2')];

  test('takes only checks and advice from the planner', () => {
    const features = [
      { title: 'T2: Other words', check: 'two', description: 'Use a map' },
      { title: 'Extra', check: 'extra' },
      { title: 'T10 Do', check: '' },
      { title: 'T1', check: 'one' },
    ];
    expect(readTaskPlan(tasks, { features, setup: 'make' }, false)).toEqual({
      setup: 'make',
      features: [
        { title: 'T1 Do', check: 'one', description: 'Mine', claimedDone: true },
        { title: 'T10 Do', check: 'true', description: 'Mine' },
        { title: 'T2 Do', check: 'two', description: 'Mine\n\nThe planner adds: Use a map' },
      ],
    });
  });

  test('keeps a task that the planner leaves out', () => {
    const answer = { features: [{ title: 'T1', check: 'one' }] };
    expect(readTaskPlan(tasks, answer, false)).toEqual({ error: expect.stringContaining('none for T10 and T2') });
    expect(readTaskPlan(tasks, answer, true)).toMatchObject({ features: [{}, { check: 'true' }, { check: 'true' }] });
  });
});

describe.each([
  ['goal', goalSchema],
  ['loop', loopSchema],
])('the front matter of a %s', (_, schema) => {
  const keysOf = (lines: string) => parseKeyedText(`---\n${lines}\n---\nDo`, 'a.md', 'a.md', schema).keys;

  test('may describe the file', () => {
    expect(keysOf('Title: Mine\ntags: [a, b]\ncreated_at: 2026-01-02\nx-team: { a: b }')).toEqual({ text: 'Do' });
  });

  test.each(['chekcs', 'model', 'allowed-tools', 'forbid'])('may not have %s', (key) => {
    expect(() => keysOf(`description: Mine\n${key}: x`)).toThrow(`a.md:3: ${key}: unknown key`);
  });
});

test('a loop keeps its description, and `owner` is a misspelling there', () => {
  const keysOf = (line: string) => parseKeyedText(line, 'a.yaml', 'a.yaml', loopSchema).keys;
  expect(keysOf('description: Mine')).toEqual({ description: 'Mine' });
  expect(() => keysOf('owner: true')).toThrow('Did you mean "owners"?');
});

test('a task list is named by its heading alone', () => {
  const { text } = readJsonTasks('{"branchName":"x","userStories":[{"title":"Export","passes":false}]}', 'prd.json');
  expect([goalTitle(text), branchName('k3f9', text)]).toEqual(['The tasks in prd.json', 'pawl/k3f9-tasks-prd-json']);
});

test.each([
  ['# Goal\n\nFix the date parser.\n\nIt drops hours.', 'Fix the date parser.'],
  ['# Task\n## Summary:\nFix the date parser.', 'Fix the date parser.'],
  ['# Faster parsing\n\nIt is slow.', 'Faster parsing'],
  ['# Tidy', 'Tidy'],
  ['# Authentication\n\n- [ ] Add a login page', 'Authentication'],
  ['# 日付の解析を直す\n\n時間が落ちる。', '日付の解析を直す'],
])('only a heading that says something names the goal %j', (text, title) => {
  expect(goalTitle(text)).toBe(title);
});
