// A client that shows the gateway's panels.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { onFreePort } from "./dashboard.mjs";
import { expectCalm, launch } from "./dashboard-browser.mjs";
import { startGateway } from "./gateway.mjs";
import { modernRequest } from "./messages.mjs";
import { Shell } from "./shell.mjs";

let hostBundle;

async function hostScript() {
  const entry = fileURLToPath(new URL("dashboard-host.mjs", import.meta.url));
  hostBundle ??= build({ entryPoints: [entry], bundle: true, write: false });
  return (await hostBundle).outputFiles[0].text;
}

/** Adds a host `page`. `show(input)` calls `show_panel`, and resolves to the panel's frame. */
export async function hostPanels(t, started) {
  const { home, gateway } = started;
  async function ask(method, params, headers) {
    const { result, error } = (await gateway.http.modern(modernRequest(method, params), headers))
      .json;
    if (error) throw new Error(error.message);
    return result;
  }
  const { tools: listed } = await ask("tools/list", {});
  const uri = listed.find(({ name }) => name === "show_panel")._meta.ui.resourceUri;
  const [resource] = (await ask("resources/read", { uri }, { "Mcp-Name": uri })).contents;

  const page = await (await launch(t, home))();
  expectCalm(t, page);
  const called = [];
  await page.exposeFunction("callTool", ({ name, arguments: input }) => {
    called.push(name);
    return ask("tools/call", { name, arguments: input });
  });
  await page.addScriptTag({ content: await hostScript() });

  async function show(input, theme = "light") {
    const result = await ask("tools/call", { name: "show_panel", arguments: input });
    const mounting = { html: resource.text, input, result, theme };
    await page.evaluate((it) => globalThis.mountPanel(it), mounting);
    return (await page.locator("iframe").elementHandle()).contentFrame();
  }

  const shell = new Shell(gateway.tools, home.project);
  return { ...started, page, listed, resource, called, shell, show };
}

/** A gateway with the options of `Home`, and a host for its panels. */
export async function startPanels(t, options) {
  return hostPanels(t, await startGateway(t, onFreePort(options)));
}
