// What a path's name says about it: that it is a cache, a database, or somebody's code.
import { nameOf } from '../git/apply/paths.ts';

const TOOL_CACHE =
  /^(node_modules|\.?venv|__pycache__|\.(next|nuxt|svelte-kit|angular|vite|gradle|cache|parcel-cache|turbo|nx|yarn))$/;
/** Projects also keep sources in folders of these names. */
const CACHE_IF_IGNORED = /^(vendor|deps|target|_?build|obj)$/;
const SHARED_CACHE = /^(\.cache|target|_?build)$/;

const DATABASE_FILE = /\.(db|sqlite3?|duckdb|mdb|rdb|aof)([-.](wal|shm|journal|lock))?$/;
const RUNTIME_FILE = /\.(log|pid|sock)$/;
/** Only a database's own folder holds such a file. */
const DATABASE_MARKER =
  /^(PG_VERSION|ibdata1|aria_log_control|WiredTiger|MANIFEST-\d+|node\.lock|\.minio\.sys|.*\.aof\.manifest)$/;
const DATABASE_FOLDER =
  /^(\.(data|db|state|pg|postgres(ql)?|mysql|mongo(db)?|redis)|\.?(db|pg|postgres(ql)?|mysql|mongo(db)?|redis)[-_]?data)$/;
const DATA_WORD =
  /(^|[._-])(data|database|db|pg|postgres|mysql|mongo|redis|state|store|storage|sessions?|uploads?)($|[._-])/i;
const DATA_FORMAT = /^\.?[^.]*$|\.(json|jsonl|ndjson|txt|csv|dat)$/;
const CODE_FILE = /\.([cm]?[jt]sx?|map|css|html|py|rb|php|go|rs|java|kt|sql|sh|class|jar|beam|o|a|so|d|rlib|dll|wasm)$/;

/** Packages and build output. Making them again at each start would be slow. */
export function isCache(folder: string, isIgnored: boolean): boolean {
  return TOOL_CACHE.test(nameOf(folder)) || (isIgnored && CACHE_IF_IGNORED.test(nameOf(folder)));
}

/** A cache in which people also put a service's data, because git ignores it already. */
export function isSharedCache(folder: string): boolean {
  return SHARED_CACHE.test(nameOf(folder));
}

/** A file that programs write, and that nobody edits. */
export function isRuntimeFile(file: string): boolean {
  return DATABASE_FILE.test(file) || RUNTIME_FILE.test(file);
}

export function hasDatabaseMarker(names: readonly string[]): boolean {
  return names.some((name) => DATABASE_MARKER.test(name));
}

/** `names` are what the folder holds. A name such as `data` or `db` is not enough, since sources are kept there too. */
export function isDatabaseFolder(folder: string, names: readonly string[]): boolean {
  return DATABASE_FOLDER.test(nameOf(folder)) || hasDatabaseMarker(names);
}

/** A weaker sign than those above. It is never a reason to leave a file out of the change. */
export function soundsLikeData(file: string): boolean {
  const name = nameOf(file);
  return DATABASE_FILE.test(name) || (DATA_WORD.test(name) && DATA_FORMAT.test(name));
}

export function isCode(file: string): boolean {
  return CODE_FILE.test(file);
}
