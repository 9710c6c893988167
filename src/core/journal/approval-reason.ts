/** Something that only a person can settle. */
export interface ApprovalReason {
  kind: 'tests' | 'verifier' | 'review' | 'secret' | 'judgement' | 'actions' | 'ci' | 'plan' | 'features';
  text: string;
}
