// Package registries for tests: npm's on loopback, and Go's in a folder.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { tempFolder } from '../../support/project.ts';
import { writeFiles } from './cli.ts';

/** `packages` has the files of each package, by its name. `close` takes the registry away. */
export async function npmRegistry(packages) {
  const replies = new Map();
  const server = http.createServer((request, response) => {
    response.writeHead(replies.has(request.url) ? 200 : 404).end(replies.get(request.url));
  });
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const hashes = {};
  for (const [name, files] of Object.entries(packages)) {
    const folder = tempFolder();
    const manifest = { name, version: '1.0.0', ...files['package.json'] };
    const { version } = manifest;
    writeFiles(path.join(folder, 'package'), { ...files, 'package.json': manifest });
    const tarball = execFileSync('tar', ['cz', 'package'], { cwd: folder });
    const file = `/${name}/-/${name}-${version}.tgz`;
    hashes[name] = createHash('sha1').update(tarball).digest('hex');
    const release = { ...manifest, dist: { tarball: url + file, shasum: hashes[name] } };
    const time = { [version]: '2020-01-01T00:00:00.000Z' };
    replies.set(file, tarball);
    replies.set(`/${name}/${version}`, JSON.stringify(release));
    replies.set(
      `/${name}`,
      JSON.stringify({ name, time, 'dist-tags': { latest: version }, versions: { [version]: release } }),
    );
  }
  return { url, hashes, close };
}

/** Puts version 1.0.0 of each module `example.invalid/NAME` into `folder`. Returns the variables with which Go uses it. */
export function goProxy(folder: string, ...names: string[]) {
  for (const name of names) {
    const module = `example.invalid/${name}`;
    const sources = tempFolder();
    const versions = path.join(folder, module, '@v');
    const manifest = `module ${module}\n`;
    writeFiles(path.join(sources, `${module}@v1.0.0`), { 'go.mod': manifest, 'a.go': `package ${name}\n` });
    writeFiles(versions, { list: 'v1.0.0\n', 'v1.0.0.info': { Version: 'v1.0.0' }, 'v1.0.0.mod': manifest });
    const add =
      'import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], "w") as z:\n  for f in sys.argv[2:]: z.write(f)';
    const files = fs.readdirSync(path.join(sources, `${module}@v1.0.0`)).map((file) => `${module}@v1.0.0/${file}`);
    execFileSync('python3', ['-c', add, path.join(versions, 'v1.0.0.zip'), ...files], { cwd: sources });
  }
  return { GOPROXY: `file://${folder}`, GOSUMDB: 'off', GOTOOLCHAIN: 'local', GOFLAGS: '-modcacherw' };
}
