// The one request that a client has in flight.

import { patienceMs } from "../support/processes.ts";

export class Pending<Reply> {
  private waiter?: { resolve(reply: Reply): void; reject(error: Error): void };
  private broken?: Error;
  // One timer, rearmed for each request, is cheaper than a new one on the timed path.
  private readonly timer = setTimeout(() => {
    if (this.waiter) this.fail(new Error(`no reply in ${patienceMs / 1000} s`));
  }, patienceMs).unref();

  wait(): Promise<Reply> {
    if (this.broken) return Promise.reject(this.broken);
    this.timer.refresh();
    return new Promise((resolve, reject) => {
      this.waiter = { resolve, reject };
    });
  }

  resolve(reply: Reply): void {
    this.waiter?.resolve(reply);
    this.waiter = undefined;
  }

  /** Fails this request and all later ones. */
  fail(error: Error): void {
    this.broken ??= error;
    this.waiter?.reject(error);
    this.waiter = undefined;
  }
}
