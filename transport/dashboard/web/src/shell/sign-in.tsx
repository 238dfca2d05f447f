import { signIn } from "../api/client";
import { Copyable } from "../components/button";
import { ErrorNotice } from "../components/notice";
import { Store, useStore } from "../lib/store";

const failure = new Store<Error | undefined>(undefined);

/** Takes the one-time code out of the address, if it has one. True if that signed the owner in. */
export async function redeemLink(): Promise<boolean> {
  const code = /^#code=(.*)/.exec(location.hash)?.[1];
  if (code === undefined) return false;
  history.replaceState(null, "", "/#/");
  try {
    await signIn(code);
    failure.set(undefined);
    return true;
  } catch (error) {
    failure.set(error as Error);
    return false;
  }
}

export function SignedOut() {
  return (
    <main class="signed-out stack">
      <img src="/icon.svg" alt="" width="40" height="40" />
      <h1>Sign in to Deskhand</h1>
      <p class="muted">Run this in a terminal. It opens the dashboard with a one-time link.</p>
      <Copyable text="deskhand dashboard" label="the command" />
      <ErrorNotice error={useStore(failure)} />
    </main>
  );
}
