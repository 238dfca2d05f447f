/** The part of "vitest" that skills' tests use, on Node's own test runner. */
import { inspect, isDeepStrictEqual } from "node:util";

export {
  after as afterAll,
  afterEach,
  before as beforeAll,
  beforeEach,
  describe,
  it,
  test,
} from "node:test";

const holds = (value: unknown, part: unknown): boolean =>
  typeof part === "object" && part !== null
    ? Object.entries(part).every(([key, inner]) =>
        holds((value as Record<string, unknown> | null)?.[key], inner),
      )
    : Object.is(value, part);

const matches = (text: string, wanted: unknown): boolean =>
  wanted instanceof RegExp ? wanted.test(text) : text.includes(String(wanted));

const MATCHERS: Record<string, (value: unknown, wanted: unknown) => boolean> = {
  toBe: Object.is,
  toEqual: isDeepStrictEqual,
  toStrictEqual: isDeepStrictEqual,
  toMatchObject: holds,
  toBeTruthy: (value) => Boolean(value),
  toBeFalsy: (value) => !value,
  toBeDefined: (value) => value !== undefined,
  toBeUndefined: (value) => value === undefined,
  toBeNull: (value) => value === null,
  toBeGreaterThan: (value, wanted) => Number(value) > Number(wanted),
  toBeGreaterThanOrEqual: (value, wanted) => Number(value) >= Number(wanted),
  toBeLessThan: (value, wanted) => Number(value) < Number(wanted),
  toContain: (value, wanted) => (value as unknown[]).includes(wanted),
  toHaveLength: (value, wanted) => (value as unknown[]).length === wanted,
  toHaveProperty: (value, wanted) => String(wanted) in Object(value),
  toMatch: (value, wanted) => matches(String(value), wanted),
  toThrow(value, wanted) {
    try {
      if (value instanceof Error) throw value;
      (value as () => void)();
      return false;
    } catch (error) {
      return wanted === undefined || matches(String(error), wanted);
    }
  },
};

type Checks = Record<string, (wanted?: unknown) => unknown>;

function checks(withValue: (check: (value: unknown) => void) => unknown, outcome: boolean): Checks {
  const entries = Object.entries(MATCHERS).map(([name, matcher]) => [
    name,
    (wanted: unknown) =>
      withValue((value) => {
        if (matcher(value, wanted) !== outcome)
          throw new Error(
            `expect(${inspect(value)})${outcome ? "" : ".not"}.${name}(${inspect(wanted)}) failed`,
          );
      }),
  ]);
  return Object.fromEntries(entries);
}

export function expect(value: unknown): object {
  const unrejected = (): never => {
    throw new Error("The promise was not rejected.");
  };
  return {
    ...checks((check) => check(value), true),
    not: checks((check) => check(value), false),
    resolves: checks((check) => Promise.resolve(value).then(check), true),
    rejects: checks((check) => Promise.resolve(value).then(unrejected, check), true),
  };
}
