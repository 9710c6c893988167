import { Webhooks } from '@octokit/webhooks';

/** `signature` is the value of the header X-Hub-Signature-256. Without a secret, no signature is valid. */
export async function verifySignature(
  body: Uint8Array,
  secret: string | undefined,
  signature: string,
): Promise<boolean> {
  if (!secret || body.length === 0 || !/^sha256=[\da-f]{64}$/i.test(signature)) return false;
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(body);
  return new Webhooks({ secret }).verify(text, signature.toLowerCase());
}
