import type { AgentManifest } from '../manifest.ts';

export const piManifest: AgentManifest = {
  name: 'pi',
  npmPackage: '@earendil-works/pi-coding-agent',
  provider: null,
  apiKeyVariables: ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY', 'GEMINI_API_KEY'],
  credentialPaths: ['.pi'],
  instructionFilePrefixes: [],
  // pi also reads these two spellings, which the prefixes do not cover.
  instructionFolders: ['.pi', 'AGENTS.MD', 'CLAUDE.MD'],
  lacksSse: true,
  leastNode: '22.19.0',
  load: async () => (await import('./adapter.ts')).pi,
  loadNeeds: async () => (await import('./user.ts')).piNeeds,
};
