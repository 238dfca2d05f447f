// The window that the owner can ask for, on an X server of the test's own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { assertShows, browsing } from "./support/browser.mjs";
import { configure, lacks } from "./support/owner.mjs";
import { run } from "./support/processes.mjs";
import { assertError } from "./support/results.mjs";
import { defer, until } from "./support/test.mjs";

browsing("the owner can have the window shown", {}, async (t, started) => {
  const { home, gateway, site, visitor } = started;
  if (lacks(t, home, "Xvfb", "xdotool")) return;
  await configure(home, { "browser.visible": true });
  assertError(await visitor.failure("open", { url: site.add("") }), "BROWSER", /display/);

  const screen = spawn("Xvfb", ["-displayfd", "1", "-noreset", "-nolisten", "tcp"], {
    env: home.env,
  });
  const ended = once(screen, "exit");
  defer(t, () => screen.kill() && ended);
  home.env.DISPLAY = `:${String(await once(screen.stdout, "data")).trim()}`;
  await gateway.restart();
  await visitor.show(
    `<title>On the screen</title><button onclick="this.textContent = 'Hit'">Go</button>`,
  );
  assertShows(await visitor.act("click", "button"), '+ [button "Hit"]');
  const search = ["search", "--onlyvisible", "--name", "On the screen"];
  await until("it has a window", async () => (await run("xdotool", search, home)).code === 0);
});
