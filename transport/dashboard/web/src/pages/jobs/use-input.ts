import { useEffect, useRef, useState } from "preact/hooks";
import { call } from "../../api/client";
import { toBase64, utf8 } from "../../lib/bytes";

const MOST_BYTES = 1 << 16;

/** What kind of input a running job takes, if any, and the means to give it some. */
export function useInput(processId: string, isRunning: boolean) {
  const [kind, setKind] = useState<"terminal" | "pipe">();
  const [error, setError] = useState<Error>();
  const queue = useRef({ bytes: [] as number[], isSending: false }).current;

  useEffect(() => {
    if (!isRunning) return;
    // Typing nothing fails in the same cases as typing would.
    call("jobs.type", { processId, input: "" }).then(
      ({ pty }) => setKind(pty ? "terminal" : "pipe"),
      () => setKind(undefined),
    );
  }, [processId, isRunning]);

  /** One request at a time, or keys could arrive out of order. */
  async function type(text: string) {
    for (const byte of utf8(text)) queue.bytes.push(byte);
    if (queue.isSending) return;
    queue.isSending = true;
    try {
      while (queue.bytes.length > 0) {
        const input = toBase64(Uint8Array.from(queue.bytes.splice(0, MOST_BYTES)));
        await call("jobs.type", { processId, input });
      }
      setError(undefined);
    } catch (failure) {
      queue.bytes = [];
      setError(failure as Error);
    }
    queue.isSending = false;
  }

  return { kind: isRunning ? kind : undefined, error, type };
}
