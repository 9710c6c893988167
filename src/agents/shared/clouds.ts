// What a CLI needs in order to reach its model through a cloud account: Bedrock, Vertex AI or Foundry.
import path from 'node:path';
import type { Env } from '../../process/which.ts';
import type { AgentNeeds } from '../adapter.ts';
import { userHome } from './login-status.ts';

export type Cloud = 'aws' | 'google' | 'azure';

interface CloudLogin {
  /** From the home folder. */
  paths: string[];
  /** The variables that name a login's file or folder elsewhere. */
  pathVariables: string[];
  /** The paths among the login's that the cloud's own tool runs code from. */
  settings: string[];
  variables: string;
}

const CLOUDS: Record<Cloud, CloudLogin> = {
  aws: {
    // The two files are listed because they may be links to another folder.
    paths: ['.aws', '.aws/config', '.aws/credentials'],
    pathVariables: ['AWS_CONFIG_FILE', 'AWS_SHARED_CREDENTIALS_FILE', 'AWS_WEB_IDENTITY_TOKEN_FILE'],
    settings: [],
    variables: '^AWS_',
  },
  google: {
    paths: ['.config/gcloud'],
    pathVariables: ['GOOGLE_APPLICATION_CREDENTIALS', 'CLOUDSDK_CONFIG'],
    settings: [],
    variables: '^(GOOGLE|VERTEX|CLOUD_ML|CLOUDSDK)_',
  },
  azure: {
    paths: ['.azure'],
    pathVariables: ['AZURE_CONFIG_DIR'],
    settings: ['.azure/config', '.azure/cliextensions'],
    variables: '^AZURE_',
  },
};

export function cloudLoginPaths(cloud: Cloud, env: Env): string[] {
  const { paths, pathVariables } = CLOUDS[cloud];
  return [...paths.map((name) => path.join(userHome(env), name)), ...pathVariables.flatMap((name) => env[name] || [])];
}

/** `needs`, and also the logins and variables of `clouds`. */
export function withClouds(needs: AgentNeeds, clouds: readonly Cloud[], env: Env): AgentNeeds {
  const settings = clouds.flatMap((cloud) => CLOUDS[cloud].settings).map((name) => path.join(userHome(env), name));
  return {
    ...needs,
    settings: [...needs.settings, ...settings],
    logins: [...needs.logins, ...clouds.flatMap((cloud) => cloudLoginPaths(cloud, env))],
    variables: new RegExp([needs.variables.source, ...clouds.map((cloud) => CLOUDS[cloud].variables)].join('|')),
  };
}
