// The address and the errors of GitHub's GraphQL API.

export interface GraphqlAnswer<T> {
  data?: T | null;
  errors?: { type?: string; message: string }[];
}

const STATUSES: Record<string, number> = {
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  NOT_FOUND: 404,
  RATE_LIMIT: 429,
  RATE_LIMITED: 429,
  INTERNAL: 500,
  SERVICE_UNAVAILABLE: 503,
};

/** `api` is the address of the REST API. On GitHub Enterprise Server the two lie side by side. */
export function graphqlAddress(api: string): string {
  return `${api.replace(/\/v3$/, '')}/graphql`;
}

/** GraphQL answers an error with the status 200. This gives the status that the REST API has for such an error. */
export function readGraphqlError({
  data,
  errors,
}: GraphqlAnswer<unknown>): { status: number; message: string } | undefined {
  const [error] = errors ?? [];
  if (!error) return data ? undefined : { status: 502, message: 'The answer has no data.' };
  const { type = '', message } = error;
  // A timeout has no type.
  return { status: STATUSES[type] ?? (message.startsWith('Something went wrong') ? 500 : 422), message };
}
