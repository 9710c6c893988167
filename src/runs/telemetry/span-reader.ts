import type { CheckResult } from '../../core/checks/result.ts';
import { addSpend, type CallEnd, type Spend } from '../../core/journal/agent.ts';
import type { Ending } from '../../core/journal/ending.ts';
import type { CreatedEvent, JournalEntry } from '../../core/journal/events.ts';
import { STEPS } from '../../core/journal/steps.ts';
import type { Mask } from '../../core/security/redact.ts';
import { oneLine } from '../../core/shared/text.ts';
import {
  type CallStart,
  describeAction,
  describeCall,
  describeCheck,
  describeHoldouts,
  describeRun,
  describeTurn,
} from './attributes.ts';
import { hashId, type SpanDescription, type TracePosition, type TraceSpan } from './span.ts';

/**
 * A span that has begun. `lastSeen` is the last time at which it was known to be active, and is its end if pawl dies.
 */
interface OpenSpan {
  id: string;
  parentId?: string;
  from: number;
  lastSeen: number;
  spend: Spend;
}

/**
 * Turns a journal into spans, entry by entry and without I/O. A span is returned with the entry that ends it. Ids are
 * derived from positions in the journal, so all processes compute the same ids, and each process can send only the
 * spans that its own entries end.
 */
export class SpanReader {
  readonly #created: CreatedEvent & { at: number };
  readonly #place: TracePosition;
  readonly #mask: Mask;
  readonly #children = new Map<string, string | undefined>();
  readonly #actions = new Map<string, string>();
  #position = -1;
  #stretches = 0;
  #step = { kind: '', from: 0 };
  #run?: OpenSpan;
  #turn?: OpenSpan & { start: CallStart; rank?: string };
  #call?: OpenSpan & { start: CallStart; model?: string };

  /** Without `place`, the run is the root of a new trace. */
  constructor(created: CreatedEvent & { at: number }, place: TracePosition | undefined, mask: Mask) {
    this.#created = created;
    this.#place = place ?? { traceId: hashId(32, created.id, created.at) };
    this.#mask = mask;
  }

  /** Reads the journal's next entry, starting with the first, and returns the spans that the entry ends. */
  read(entry: JournalEntry): TraceSpan[] {
    this.#position++;
    if (['created', 'resumed', 'approved', 'step-started'].includes(entry.type)) this.#openRun(entry.at);
    const ended = this.#endedBy(entry);
    this.#note(entry);
    return ended;
  }

  positionOf(child: string): TracePosition {
    return { traceId: this.#place.traceId, parentId: this.#children.get(child) ?? this.#id('run', 0) };
  }

  #endedBy(entry: JournalEntry): TraceSpan[] {
    switch (entry.type) {
      case 'call-ended':
        return this.#endCall(entry.end, entry.at);
      case 'step-ended':
        return this.#endCall({ kind: 'aborted' });
      case 'step-started':
        return STEPS[entry.step.kind]?.followsTurn ? [] : this.#endTurn();
      case 'checked':
        return this.#checks(entry.purpose, entry.results, this.#created.goal.checks);
      case 'features-checked':
        return this.#checks('features', Object.values(entry.results), []);
      case 'holdouts-ran':
        return [this.#leaf(describeHoldouts(entry.failed.length), this.#step.from, entry.at)];
      case 'action-ended': {
        if (this.#step.kind !== 'act') return [];
        const description = describeAction(this.#actions.get(entry.key) ?? 'action', entry.effect);
        return [this.#leaf(description, this.#step.from, entry.at)];
      }
      case 'ended':
        return [...this.#endTurn(), ...this.#endRun(entry.ending, entry.at)];
      default:
        return [];
    }
  }

  #note(entry: JournalEntry): void {
    const { at } = entry;
    switch (entry.type) {
      case 'step-started':
        this.#step = { kind: entry.step.kind, from: at };
        break;
      case 'step-ended':
        this.#step = { kind: '', from: at };
        break;
      case 'call-started':
        this.#openCall(entry, at);
        break;
      case 'spent':
        this.#count(entry);
        this.#markActive(at);
        break;
      case 'tick':
        this.#markActive(at);
        break;
      case 'child-started':
        this.#children.set(entry.child.id, this.#innermost());
        break;
      case 'agenda-set':
        for (const { key, kind } of entry.actions) this.#actions.set(key, kind);
        break;
      case 'judged':
        if (this.#turn) this.#turn.rank ??= entry.judgement.rank;
        break;
    }
  }

  #markActive(at: number): void {
    if (this.#call) this.#call.lastSeen = at;
    if (this.#turn) this.#turn.lastSeen = at;
  }

  /** A resumed run has one span for each stretch from a start to an ending. Later spans are children of the first. */
  #openRun(at: number): void {
    if (this.#run) return;
    const parentId = this.#stretches === 0 ? this.#place.parentId : this.#id('run', 0);
    this.#stretches++;
    this.#run = this.#open('run', parentId, at);
  }

  #openCall(start: CallStart, at: number): void {
    if (this.#step.kind === 'turn') this.#turn ??= { ...this.#open('turn', this.#run?.id, this.#step.from), start };
    this.#call = { ...this.#open('call', (this.#turn ?? this.#run)?.id, at), start };
  }

  #count({ spend, model, child }: Extract<JournalEntry, { type: 'spent' }>): void {
    const own = child ? undefined : this.#call;
    for (const open of [own, this.#turn, this.#run]) if (open) open.spend = addSpend(open.spend, spend);
    if (own && model) own.model ??= model;
  }

  #endCall(end: CallEnd, at?: number): TraceSpan[] {
    const call = this.#call;
    this.#call = undefined;
    return call ? [this.#end(call, describeCall(call.start, end, call.spend, call.model), at ?? call.lastSeen)] : [];
  }

  #endTurn(): TraceSpan[] {
    const calls = this.#endCall({ kind: 'aborted' });
    const turn = this.#turn;
    this.#turn = undefined;
    return turn ? [...calls, this.#end(turn, describeTurn(turn.start, turn.rank, turn.spend), turn.lastSeen)] : calls;
  }

  #endRun(ending: Ending, at: number): TraceSpan[] {
    const run = this.#run;
    this.#run = undefined;
    return run ? [this.#end(run, describeRun(this.#created, this.#stretches, ending, run.spend), at)] : [];
  }

  /**
   * A result reused from another run gets no span. A feature's check is not named, because an agent wrote its title.
   */
  #checks(purpose: string, results: CheckResult[], checks: CreatedEvent['goal']['checks']): TraceSpan[] {
    return results.flatMap((result, nth) => {
      if (!result.time || result.runs === 0) return [];
      const check = checks[result.check];
      const name = check && !check.held ? oneLine(this.#mask(check.name), 80) : 'feature';
      return this.#leaf(describeCheck(name, purpose, result), result.time.from, result.time.to, nth);
    });
  }

  #leaf(description: SpanDescription, from: number, to: number, nth = 0): TraceSpan {
    return this.#end(this.#open(`leaf ${nth}`, this.#innermost(), from), description, to);
  }

  #innermost(): string | undefined {
    return (this.#call ?? this.#turn ?? this.#run)?.id;
  }

  #open(kind: string, parentId: string | undefined, from: number): OpenSpan {
    return { id: this.#id(kind, this.#position), parentId, from, lastSeen: from, spend: {} };
  }

  #end({ id, parentId, from }: OpenSpan, { name, attributes }: SpanDescription, at: number): TraceSpan {
    // The clock may have been set back.
    const to = Math.max(from, at);
    if (this.#turn) this.#turn.lastSeen = Math.max(this.#turn.lastSeen, to);
    const ofRun = { 'gen_ai.conversation.id': this.#created.id, 'pawl.run.id': this.#created.id };
    return { traceId: this.#place.traceId, id, parentId, from, to, name, attributes: { ...attributes, ...ofRun } };
  }

  #id(kind: string, position: number): string {
    return hashId(16, this.#created.id, this.#created.at, position, kind);
  }
}
