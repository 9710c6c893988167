// The signature that GitHub and Gitea put on a webhook's delivery.

import type { WebhookFormat } from './forge.ts';

const HEADER = 'X-Hub-Signature-256';

export const HUB_SIGNATURE: Pick<WebhookFormat, 'signatureHeader' | 'isSigned'> = {
  signatureHeader: HEADER,

  async isSigned(body: Uint8Array, secret: string | undefined, headers: Headers): Promise<boolean> {
    const signature = headers.get(HEADER) ?? '';
    if (!secret || body.length === 0 || !/^sha256=[\da-f]{64}$/i.test(signature)) return false;
    const { Webhooks } = await import('@octokit/webhooks');
    const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(body);
    return new Webhooks({ secret }).verify(text, signature.toLowerCase());
  },
};
