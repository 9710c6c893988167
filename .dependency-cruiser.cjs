// The floors of docs/architecture.md, lowest first. A folder imports only from floors below its own.
const floors = [
  ['core'],
  ['process'],
  ['agents', 'checks', 'workspace', 'forge', 'store', 'config', 'telemetry', 'temporal'],
  ['actions'],
  ['runs'],
  ['insights'],
  ['loops'],
  ['server', 'mcp', 'fleet'],
  ['cli'],
];

const upward = floors.flatMap((rooms, floor) =>
  rooms.map((room) => ({
    name: `${room}-imports-only-lower-floors`,
    severity: 'error',
    from: { path: `^src/${room}/` },
    to: { path: '^src/', pathNot: `^src/(${[room, ...floors.slice(0, floor).flat()].join('|')})/` },
  })),
);

module.exports = {
  forbidden: [
    ...upward,
    { name: 'no-circle', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'every-folder-has-a-floor',
      severity: 'error',
      from: {},
      to: { path: '^src/[^/]+/', pathNot: `^src/(${floors.flat().join('|')})/` },
    },
    {
      name: 'core-does-no-io',
      severity: 'error',
      from: { path: '^src/core/' },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?(path|util|crypto)$' },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
