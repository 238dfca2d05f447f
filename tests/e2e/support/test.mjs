// node:test with a deadline on every test, ordered clean-up and waiting for conditions.
import "./node18.mjs";
import { test as nodeTest } from "node:test";
import { setTimeout as delay } from "node:timers/promises";

// Deadlines only turn a hang into a failure; no test measures speed.
const TEST_DEADLINE_MS = 90_000;
const WAIT_DEADLINE_MS = 30_000;
const POLL_MS = 10;

const cleanups = new WeakMap();

export function test(name, body) {
  return nodeTest(name, { timeout: TEST_DEADLINE_MS }, body);
}

/** Runs `cleanup` when the test ends, last registered first, even if another one throws. */
export function defer(t, cleanup) {
  if (!cleanups.has(t)) {
    const stack = [];
    cleanups.set(t, stack);
    t.after(async () => {
      const failures = [];
      for (const step of stack.reverse()) {
        try {
          await step();
        } catch (error) {
          failures.push(error);
        }
      }
      if (failures.length > 0) throw failures[0];
    });
  }
  cleanups.get(t).push(cleanup);
}

/** Resolves to the first truthy value of `probe`. For changes that raise no event. */
export async function until(what, probe) {
  const deadline = Date.now() + WAIT_DEADLINE_MS;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`gave up waiting until ${what}`);
    await delay(POLL_MS);
  }
}

/** Skips the test for want of an outside program; in CI, where all are installed, fails it. */
export function unavailable(t, reason) {
  if (process.env.CI === "true") throw new Error(reason);
  t.skip(reason);
}

/** Calls `task(0)` to `task(count - 1)`, at most `width` at a time. */
export async function inParallel(count, width, task) {
  let next = 0;
  const worker = async () => {
    while (next < count) await task(next++);
  };
  await Promise.all(Array.from({ length: width }, worker));
}
