import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { Icon, type IconName } from "./icon";

interface Titled {
  title: string;
  hint?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, hint, actions, children }: Titled) {
  return (
    <div class="page">
      <header class="heading">
        <div class="grow">
          <h1>{title}</h1>
          {hint && <p class="muted">{hint}</p>}
        </div>
        <div class="cluster">{actions}</div>
      </header>
      {children}
    </div>
  );
}

export function Card({ title, hint, actions, children }: Titled) {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <header class="heading">
        <div class="grow">
          <h2 id={id}>{title}</h2>
          {hint && <p class="muted">{hint}</p>}
        </div>
        <div class="cluster">{actions}</div>
      </header>
      {children}
    </section>
  );
}

interface EmptyProps {
  icon: IconName;
  title: string;
  children: ComponentChildren;
}

export function Empty({ icon, title, children }: EmptyProps) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      <p class="muted">{children}</p>
    </div>
  );
}

interface ListProps<Item> {
  label: string;
  items: Item[];
  keyOf?: (item: Item) => string | number;
  empty?: ComponentChildren;
  children: (item: Item, index: number) => ComponentChildren;
}

export function List<Item>({ label, items, keyOf, empty, children }: ListProps<Item>) {
  if (items.length === 0) return <>{empty}</>;
  return (
    <ul class="list" aria-label={label}>
      {items.map((item, index) => (
        <li key={keyOf?.(item) ?? index}>{children(item, index)}</li>
      ))}
    </ul>
  );
}

/** A row that j and k stop at, though it is no control itself. */
export function Row({ children }: { children: ComponentChildren }) {
  return (
    <div class="row" tabIndex={-1} data-row>
      {children}
    </div>
  );
}

/** Labelled values. Those that are absent are left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  const present = Object.entries(facts).filter(([, value]) => value);
  return (
    <dl class="facts">
      {present.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
