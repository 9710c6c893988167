import type { AgentManifest } from '../manifest.ts';

export const opencodeManifest: AgentManifest = {
  name: 'opencode',
  npmPackage: 'opencode-ai',
  provider: null,
  apiKeyVariables: ['ANTHROPIC_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
  credentialPaths: ['.local/share/opencode'],
  instructionFilePrefixes: [],
  instructionFolders: ['.opencode'],
  load: async () => (await import('./adapter.ts')).opencode,
  loadNeeds: async () => (await import('./user.ts')).opencodeNeeds,
};
