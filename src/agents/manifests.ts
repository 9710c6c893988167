// The agent CLIs that pawl has an adapter for. To add one, write its folder and list its manifest here.
import { claudeManifest } from './claude/manifest.ts';
import { codexManifest } from './codex/manifest.ts';
import { copilotManifest } from './copilot/manifest.ts';
import { geminiManifest } from './gemini/manifest.ts';
import type { AgentManifest } from './manifest.ts';
import { opencodeManifest } from './opencode/manifest.ts';
import { piManifest } from './pi/manifest.ts';

/** When the user names no agent, pawl takes the first of these that is on PATH. */
export const MANIFESTS: readonly [AgentManifest, ...AgentManifest[]] = [
  claudeManifest,
  codexManifest,
  geminiManifest,
  opencodeManifest,
  copilotManifest,
  piManifest,
];

export const CLI_NAMES: readonly string[] = MANIFESTS.map(({ name }) => name);

export const AGENT_API_KEYS: readonly string[] = MANIFESTS.flatMap(({ apiKeyVariables }) => apiKeyVariables);

export const AGENT_CREDENTIAL_PATHS: readonly string[] = MANIFESTS.flatMap(({ credentialPaths }) => credentialPaths);

export function findManifest(name: string): AgentManifest | undefined {
  return MANIFESTS.find((manifest) => manifest.name === name);
}
