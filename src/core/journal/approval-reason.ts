/** Something that only a person can settle. */
export interface Doubt {
  kind: 'tests' | 'verifier' | 'review' | 'secret' | 'judgement' | 'actions' | 'ci' | 'plan' | 'features';
  text: string;
}
