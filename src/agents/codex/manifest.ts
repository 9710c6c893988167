import type { AgentManifest } from '../manifest.ts';

export const codexManifest: AgentManifest = {
  name: 'codex',
  npmPackage: '@openai/codex',
  provider: 'openai',
  apiKeyVariables: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  credentialPaths: [],
  instructionFilePrefixes: [],
  instructionFolders: ['.codex'],
  lacksSse: true,
  load: async () => (await import('./adapter.ts')).codex,
  loadNeeds: async () => (await import('./needs.ts')).codexNeeds,
};
