import { useRef, useState } from "preact/hooks";

export interface Action<Result> {
  busy: boolean;
  error?: Error;
  result?: Result;
  /** Never rejects, and does nothing while earlier work is going on. */
  run(work: () => Promise<Result>): Promise<void>;
  reset(): void;
}

/** The state of work that the owner starts, for showing beside its control. */
export function useAction<Result = unknown>(): Action<Result> {
  const [state, setState] = useState<Omit<Action<Result>, "run" | "reset">>({ busy: false });
  const running = useRef(false);

  async function run(work: () => Promise<Result>) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      setState({ busy: false, result: await work() });
    } catch (error) {
      setState({ busy: false, error: error as Error });
    } finally {
      running.current = false;
    }
  }

  return { ...state, run, reset: () => setState({ busy: false }) };
}
