// The scripted agents. Each item's title has a word such as `sloppy_07`, whose first part tells them what to do.
import { proposing } from '../../../support/loops.ts';
import { RULE } from './repository.ts';

/** `spend` reports usage to pawl, and writes it in a ledger that pawl knows nothing of. */
const shared = (loop) => `
prompt=$(dirname $0)/$CALL/prompt
spend() { echo "${loop} $PAWL_RUN $PAWL_ROLE $1 $(date +%s%3N)" >> $NOTES/ledger; usage $1; }
named() { name=$(grep -oE "$1 [a-z]+_[0-9]+" $prompt | head -1); name=\${name##* }; }
repair() { for file in test/*.txt; do cp $file src/; done; }
let_person_act() { touch $NOTES/at-$name; for _ in $(seq 300); do [ -e $NOTES/go-$name ] && break; sleep 0.1; done; }
`;

const label = (name) => ({ kind: 'label', labels: [name] });
const comment = (body) => ({ kind: 'comment', body });

const TRIAGE = `
named Report
spend 10000
case $name in
  question_* | reopened_*) ${proposing(label('question'), { kind: 'close', title: RULE, body: 'Please ask there.' })};;
  duplicate_*) ${proposing(label('duplicate'), comment('This was reported before.'))};;
  vague_*) ${proposing(comment('Which version is this?'))};;
  wish_*) ${proposing(label('enhancement'), comment('A maintainer must decide this.'))};;
  withdrawn_*) let_person_act; ${proposing(comment('This comes too late.'))};;
  *) ${proposing(label('bug'), { kind: 'hand-off', body: 'The part is wrong.' })};;
esac`;

/** A sloppy fix breaks another part in its first turn, and a hard one in every turn. Only pawl's check can notice. */
const FIXER = `
named Report
case $name in hard_*) spend 200000;; *) spend 150000;; esac
sleep 0.5
echo right > test/$name.txt
repair
case $name:$PAWL_TURN in sloppy_*:1 | hard_*) echo "broken in turn $PAWL_TURN" > src/core.txt;; esac`;

/** Each run adds a line for a request, so a request that two runs handle shows. A turn may be repeated after a crash. */
const BABYSITTER = `
named Change
spend 20000
case $name in raced_* | contested_* | abandoned_*) let_person_act;; esac
case $name in hopeless_*) echo "attempt $PAWL_TURN" > src/$name.txt; exit;; esac
repair
for file in $(grep -rl '^<<<<<<<' docs); do sed -i -E '/^(<{7}|={7}|[|]{7}|>{7})/d' $file; done
grep -oE 'Please mention [a-z0-9]+' $prompt | while read -r _ _ word; do
  grep -qx "$word $PAWL_RUN" docs/$name.txt || echo "$word $PAWL_RUN" >> docs/$name.txt
done`;

const SCRIPTS = {
  'issue-triage': TRIAGE,
  'bug-fixer': FIXER,
  'pr-babysitter': BABYSITTER,
  'ci-sweeper': 'spend 30000; sleep 0.5; repair',
};

export const agentFor = (p, loop) => p.agent(shared(loop) + SCRIPTS[loop]);
export const verifierFor = (p, loop) => p.agent(`${shared(loop)}spend 5000; approve`);

/** Every call of an agent so far, by the agents' own account. */
export function readLedger(p) {
  const lines = p.note('ledger').split('\n').slice(0, -1);
  return lines.map((line) => {
    const [loop, run, role, tokens, at] = line.split(' ');
    return { loop, run, role, tokens: Number(tokens), at: Number(at) };
  });
}
