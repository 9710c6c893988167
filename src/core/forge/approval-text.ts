const PRAISE =
  /\b(lgtm|looks?|good|great|fine|nice|to me|work|job|thanks?|thank you|thx|ship it|approved?|ok|okay|perfect|all|very|now)\b|:[\w+-]+:|\+1/gi;

/** Whether an approval's text says no more than the approval does, so that no agent need read it. */
export function isOnlyApproval(body: string): boolean {
  return !/\p{L}/u.test(body.replace(PRAISE, ''));
}
