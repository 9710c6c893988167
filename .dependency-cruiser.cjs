// The layers of docs/architecture.md, lowest first. A folder imports only from the layers below its own.
const LAYERS = [
  ['core'],
  ['process'],
  ['agents', 'checks', 'workspace', 'forge', 'store', 'syntax'],
  ['config'],
  ['runs'],
  ['learning'],
  ['loops'],
  ['server', 'fleet'],
  ['cli'],
];

function importsOnlyDownward(root, layers) {
  return layers.flatMap((folders, level) =>
    folders.map((folder) => ({
      name: `${folder}-imports-only-lower-layers`,
      severity: 'error',
      from: { path: `^${root}/${folder}/` },
      to: { path: `^${root}/`, pathNot: `^${root}/(${[folder, ...layers.slice(0, level).flat()].join('|')})/` },
    })),
  );
}

module.exports = {
  forbidden: [
    ...importsOnlyDownward('src', LAYERS),
    { name: 'no-circle', severity: 'error', from: {}, to: { circular: true } },
    {
      name: 'every-folder-has-a-layer',
      severity: 'error',
      from: {},
      to: { path: '^src/[^/]+/', pathNot: `^src/(${LAYERS.flat().join('|')})/` },
    },
    {
      // A forge's folder is reached only through the `Forge` interface.
      name: 'only-the-registry-imports-a-forge',
      severity: 'error',
      from: { path: '^src/', pathNot: '^src/forge/(github/|gitea/|registry\\.ts$)' },
      to: { path: '^src/forge/(github|gitea)/' },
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
