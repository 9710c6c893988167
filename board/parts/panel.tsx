import type { ReactNode } from 'react';

export function Panel({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="panel stack">
      <div className="row spread">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** A row with no value is left out. */
export function Facts({ rows }: { rows: Record<string, ReactNode> }): ReactNode {
  const given = Object.entries(rows).filter(([, value]) => value && !(Array.isArray(value) && value.length === 0));
  return (
    <dl className="facts">
      {given.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Choice<Key extends string>(props: {
  label: string;
  options: readonly Key[];
  value: Key;
  onChange(key: NoInfer<Key>): void;
}): ReactNode {
  return (
    <fieldset className="choice" aria-label={props.label}>
      {props.options.map((key) => (
        <button type="button" key={key} aria-pressed={key === props.value} onClick={(): void => props.onChange(key)}>
          {key}
        </button>
      ))}
    </fieldset>
  );
}

/** Pairs each entry with a React key, for a list whose entries have no id and may repeat. */
export function keyed<Entry>(entries: readonly Entry[]): [key: string, entry: Entry][] {
  return entries.map((entry, at) => [String(at), entry]);
}
