import type { AgentManifest } from '../manifest.ts';

export const copilotManifest: AgentManifest = {
  name: 'copilot',
  npmPackage: '@github/copilot',
  provider: 'github',
  apiKeyVariables: ['COPILOT_PROVIDER_API_KEY', 'COPILOT_PROVIDER_BEARER_TOKEN'],
  planTokenVariable: 'COPILOT_GITHUB_TOKEN',
  credentialPaths: ['.copilot'],
  instructionFilePrefixes: ['copilot-instructions'],
  instructionFolders: ['.github/agents', '.github/copilot', '.github/instructions', '.github/skills'],
  load: async () => (await import('./adapter.ts')).copilot,
  loadNeeds: async () => (await import('./user.ts')).copilotNeeds,
};
