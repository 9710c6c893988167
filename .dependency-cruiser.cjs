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

/** Every folder of `forge/` is one forge's or one tracker's, except for these shared ones. */
const FORGE_FOLDER = '^src/forge/(?!items/|proxy/)([^/]+)/';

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
      from: { path: '^src/', pathNot: [FORGE_FOLDER, '^src/forge/registry\\.ts$'] },
      to: { path: FORGE_FOLDER },
    },
    {
      name: 'no-forge-imports-another',
      severity: 'error',
      from: { path: FORGE_FOLDER },
      to: { path: FORGE_FOLDER, pathNot: '^src/forge/$1/' },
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
