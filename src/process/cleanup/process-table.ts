// Finds a run's processes with `ps`, on a system without /proc. macOS hides the environment of its own programs, such as
// /bin/sh, so their marks cannot be seen. Such a process counts as marked if its parent is, or if its process group
// belongs to the run.

/**
 * A group belongs to the run if its leader is marked, or if a forwarder of the run is in it. The forwarder itself is left
 * out, because it must pass on the last output. A zombie is already dead.
 */
const SEARCH = `
BEGIN { count = split(known, ids, ","); while (count) marked[ids[count--]] = 1 }
$4 ~ /^Z/ { next }
$5 == forwarder { marked_group[$3] = 1; next }
{ parent[$1] = $2; group[$1] = $3 }
$0 ~ (" PAWL_MARKS=[^ ]*" label) { marked[$1] = 1 }
END {
  do {
    grown = 0
    for (id in parent)
      if (!(id in marked) && (parent[id] in marked || group[id] in marked || group[id] in marked_group))
        grown = marked[id] = 1
  } while (grown)
  for (id in parent) if (id in marked) print id
}`;

/**
 * Shell code that prints the ids of the processes that carry `label`. `known` are ids that were found a moment ago: such a
 * process still counts if its parent has ended since.
 */
export function processTableScript(label: string, forwarder: string, known: readonly number[]): string {
  const table = 'ps axeww -o pid= -o ppid= -o pgid= -o state= -o command=';
  return `${table} | LC_ALL=C awk -v label=${label} -v forwarder=${forwarder} -v known=${known.join(',')} '${SEARCH}'`;
}
