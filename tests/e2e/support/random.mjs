import { createHash } from "node:crypto";
import { numbered } from "./results.mjs";

/** Choices that depend on `seed` alone, so that a failing case comes back on every run. */
export class Random {
  #seed;
  #count = 0;

  constructor(seed) {
    this.#seed = seed;
  }

  /** From 0 to `limit - 1`. */
  below(limit) {
    const digest = createHash("sha256")
      .update(`${this.#seed} ${this.#count++}`)
      .digest();
    return digest.readUInt32BE() % limit;
  }

  oneIn(count) {
    return this.below(count) === 0;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /** Up to `most` results of `make`. */
  some(most, make) {
    return numbered(this.below(most + 1), make);
  }
}
