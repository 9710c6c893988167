// Starts the one server on which each test of the `postgres` project gets a database.
import { startPostgres } from '../../scripts/fleet/servers.ts';

export default async function setup({ provide }) {
  const server = await startPostgres();
  provide('postgres', server.address);
  return server.close;
}
