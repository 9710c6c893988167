import type { AgentManifest } from '../manifest.ts';

export const claudeManifest: AgentManifest = {
  name: 'claude',
  npmPackage: '@anthropic-ai/claude-code',
  provider: 'anthropic',
  apiKeyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
  credentialPaths: [],
  instructionFilePrefixes: ['CLAUDE'],
  instructionFolders: ['.claude'],
  load: async () => (await import('./adapter.ts')).claude,
  loadNeeds: async () => (await import('./needs.ts')).claudeNeeds,
};
