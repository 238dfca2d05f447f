import { render } from "preact";
import { listen } from "./api/events";
import { App } from "./shell/app";
import { redeemLink } from "./shell/sign-in";

addEventListener("hashchange", async () => {
  if (await redeemLink()) listen();
});
await redeemLink();
listen();
render(<App />, document.body);
