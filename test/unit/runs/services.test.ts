// The variables through which commands and MCP servers reach the services.
import { expect, test } from 'vitest';
import { validateGoal } from '../../../src/config/parse/validate.ts';
import { resolveMcpServers } from '../../../src/runs/exec/agent-inputs.ts';
import { planServices } from '../../../src/runs/services/plan.ts';
import { withAccessToServices } from '../../../src/runs/services/site.ts';
import { tempFolder } from '../../support/project.ts';

const DB = { name: 'db', run: 'a', env: { DATABASE_URL: 'x://localhost:$PORT' } };

async function planOf(services) {
  const place = { name: 'run', ownPort: { number: 1, release() {} }, checksFolder: '', folder: tempFolder() };
  const plan = await planServices(validateGoal({ services }).services, place);
  plan.release();
  return plan;
}

test.each([
  ['has no env', { ...DB, env: {} }, true],
  ['has no address in its env', { ...DB, env: { MODE: 'test' } }, true],
  ['gives its address', DB, false],
  ['gives its port by name', { ...DB, env: { PGPORT: '$DB_PORT' } }, false],
])('whether $PORT is that of a lone service that %s', async (_, service, isShared) => {
  const services = await planOf(service);
  const portOf = (browser?) => withAccessToServices({ env: { PORT: '1' } }, { services }, browser).env.PORT;
  expect(portOf()).toBe(isShared ? services.variables.DB_PORT : '1');
  expect([portOf({ url: '/' }), portOf({ url: '/', start: 'b' })]).toEqual([services.variables.DB_PORT, '1']);
});

test('an MCP server gets the variables of the services, and not the user’s', async () => {
  const services = await planOf(DB);
  const mcp = { pg: { command: 'sh', args: ['${DATABASE_URL}', '${DB_PORT:-none}', '${MINE}'], env: {} } };
  const repository = { env: { DATABASE_URL: 'x://production', MINE: 'mine' } };
  const context = { services, repository, journal: { state: { spec: { goal: { mcp } } } } };
  const { pg } = resolveMcpServers(context, { worktree: { root: '/' }, env: process.env });
  expect(pg.args).toEqual([services.variables.DATABASE_URL, services.variables.DB_PORT, 'mine']);
});
