// What each of pi's providers signs in with.
import type { Cloud } from '../shared/clouds.ts';

/** The providers whose variables are not just their name followed by `_API_KEY`, in the order that pi tries them. */
const KEY_VARIABLES = new Map<string, string[]>([
  ['anthropic', ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_OAUTH_TOKEN', 'ANTHROPIC_API_KEY']],
  ['azure', ['AZURE_OPENAI_API_KEY']],
  ['cloudflare-ai-gateway', ['CLOUDFLARE_API_KEY']],
  ['cloudflare-workers-ai', ['CLOUDFLARE_API_KEY']],
  ['github-copilot', ['COPILOT_GITHUB_TOKEN']],
  ['google', ['GEMINI_API_KEY']],
  ['google-vertex', ['GOOGLE_CLOUD_API_KEY']],
  ['huggingface', ['HF_TOKEN']],
  ['kimi-coding', ['KIMI_API_KEY']],
  ['moonshotai', ['MOONSHOT_API_KEY']],
  ['moonshotai-cn', ['MOONSHOT_API_KEY']],
  ['opencode-go', ['OPENCODE_API_KEY']],
  ['vercel-ai-gateway', ['AI_GATEWAY_API_KEY']],
]);

/** These hold the token of a plan, and not a key that pays by the token. */
export const PLAN_VARIABLES = ['ANTHROPIC_OAUTH_TOKEN', 'COPILOT_GITHUB_TOKEN'];

export const CLOUD_PROVIDERS = new Map<string, Cloud>([
  ['amazon-bedrock', 'aws'],
  ['google-vertex', 'google'],
]);

export function keyVariables(provider: string): string[] {
  return KEY_VARIABLES.get(provider) ?? [`${provider.toUpperCase().replace(/\W/g, '_')}_API_KEY`];
}
