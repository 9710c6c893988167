/** A reason why work needs a person's approval. */
export interface ApprovalReason {
  kind: 'tests' | 'concerns' | 'verifier' | 'review' | 'secret' | 'judgement' | 'actions' | 'ci' | 'plan' | 'features';
  text: string;
}
