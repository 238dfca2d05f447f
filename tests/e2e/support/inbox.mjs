/** Messages from a stream, which a test can await one by one or inspect as a whole. */
export class Inbox {
  /** Every message so far, in order of arrival. */
  all = [];
  #unread = [];
  #closed = false;
  #waiters = [];

  push(message) {
    this.all.push(message);
    this.#unread.push(message);
    this.#wake();
  }

  close() {
    this.#closed = true;
    this.#wake();
  }

  /** Takes the first unread message that `matches`; rejects if the stream ends without one. */
  async next(matches = () => true) {
    for (;;) {
      const index = this.#unread.findIndex(matches);
      if (index >= 0) return this.#unread.splice(index, 1)[0];
      if (this.#closed) {
        throw new Error(`the stream ended after ${JSON.stringify(this.all).slice(0, 2000)}`);
      }
      await this.#change();
    }
  }

  /** Resolves to every message once the stream has ended. */
  async drain() {
    while (!this.#closed) await this.#change();
    return this.all;
  }

  #change() {
    return new Promise((resolve) => this.#waiters.push(resolve));
  }

  #wake() {
    for (const resolve of this.#waiters.splice(0)) resolve();
  }
}
