import path from 'node:path';
import type { Env } from '../../process/which.ts';
import type { AgentNeeds } from '../adapter.ts';
import { withClouds } from '../shared/clouds.ts';
import { codexHome, readConfig } from './config.ts';

export function codexNeeds(env: Env): AgentNeeds {
  const { model_provider: provider = '', model_providers: providers } = readConfig(env);
  const variables = ['^CODEX_', '^OPENAI_(BASE_URL|ORGANIZATION|PROJECT)$'];
  const providerKey = providers?.[provider]?.env_key;
  if (providerKey) variables.push(`^${providerKey.replace(/\W/g, '\\$&')}$`);
  const needs = {
    state: [codexHome(env)],
    settings: ['config.toml', 'hooks.json', 'AGENTS.md', 'rules'].map((name) => path.join(codexHome(env), name)),
    logins: [],
    variables: new RegExp(variables.join('|')),
  };
  return withClouds(needs, provider.startsWith('amazon-bedrock') ? ['aws'] : [], env);
}
