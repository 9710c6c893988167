import type { Env } from '../process/which.ts';
import type { Adapter, AgentNeeds } from './adapter.ts';

/**
 * The facts about an agent CLI that the rest of pawl needs. Even `pawl --help` loads every manifest, so a manifest's
 * file may import only types.
 */
export interface AgentManifest {
  /** The agent's name in a spec such as `claude:MODEL`, and the name of its program on PATH. */
  name: string;
  npmPackage: string;
  /**
   * Who receives the code: OpenTelemetry's name for the provider of the CLI's models. Null for a CLI that works with
   * many providers, and whose models are written as PROVIDER/MODEL.
   */
  provider: string | null;
  /**
   * The variables with an API key that pays by the token. A loop withholds them from an agent that a subscription pays
   * for. The GitHub Actions workflow asks for the first.
   */
  apiKeyVariables: readonly [usual: string, ...others: string[]];
  /** For a CLI that is normally used with a plan: the variable that the workflow asks for instead of an API key. */
  planTokenVariable?: string;
  /**
   * Paths from the home folder that hold a login. They are hidden from other commands, as are the `state` folders of the
   * CLI's `AgentNeeds`. List a path here if it must stay hidden when a variable points the CLI to another folder.
   */
  credentialPaths: readonly string[];
  /** How the names of the CLI's instruction files begin: `CLAUDE` means `CLAUDE*.md`. `AGENTS*.md` always counts. */
  instructionFilePrefixes: readonly string[];
  /** The names of the project folders, or of other single files, from which the CLI loads rules, skills or settings. */
  instructionFolders: readonly string[];
  /** The CLI cannot use an MCP server that speaks only SSE. */
  lacksSse?: true;
  /** The least version of Node.js that the CLI starts on, if that is newer than the one that pawl needs. */
  leastNode?: string;
  load(): Promise<Adapter>;
  /** Loads the adapter's `needs` alone. Every confined command asks for the needs of every CLI, to hide their files. */
  loadNeeds(): Promise<(env: Env) => AgentNeeds>;
}
