import { Webhooks } from '@octokit/webhooks';

/** `signature` is as in GitHub's X-Hub-Signature-256. With no secret, nothing is signed. */
export async function isSigned(body: Uint8Array, secret: string | undefined, signature = ''): Promise<boolean> {
  if (!secret || body.length === 0 || !/^sha256=[\da-f]{64}$/i.test(signature)) return false;
  return new Webhooks({ secret }).verify(
    new TextDecoder('utf-8', { ignoreBOM: true }).decode(body),
    signature.toLowerCase(),
  );
}
