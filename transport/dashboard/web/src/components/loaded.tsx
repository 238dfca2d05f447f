import type { ComponentChildren } from "preact";
import { ErrorNotice } from "./notice";

export interface Loadable<Data> {
  data?: Data;
  error?: Error;
}

interface Props<Data> {
  from: Loadable<Data>;
  children: (data: Data) => ComponentChildren;
}

export function Loaded<Data>({ from: { data, error }, children }: Props<Data>) {
  return (
    <>
      <ErrorNotice error={error} />
      {data !== undefined && children(data)}
      {data === undefined && !error && <p class="loading">Loading…</p>}
    </>
  );
}
