import type { AgentManifest } from '../manifest.ts';

export const geminiManifest: AgentManifest = {
  name: 'gemini',
  npmPackage: '@google/gemini-cli',
  provider: 'gcp.gemini',
  apiKeyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  credentialPaths: ['.gemini'],
  instructionFilePrefixes: ['GEMINI'],
  instructionFolders: ['.gemini'],
  load: async () => (await import('./adapter.ts')).gemini,
  loadNeeds: async () => (await import('./user.ts')).geminiNeeds,
};
