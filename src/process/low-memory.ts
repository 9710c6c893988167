import v8 from 'node:v8';
import vm from 'node:vm';

/** Has V8 keep this process's heap small, at some cost in speed. */
export function preferLowMemory(): void {
  v8.setFlagsFromString('--semi-space-growth-factor=1');
  v8.setFlagsFromString('--optimize-for-size');
  // V8 sets the heap's limits anew only after a full collection, and its own first one comes seconds later.
  v8.setFlagsFromString('--expose-gc');
  vm.runInNewContext('gc()');
}
