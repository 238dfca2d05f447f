// Runs in the browser: a client's side of MCP Apps, made of the official host bridge.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

// What a host allows a panel that declares no domains.
const CSP =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

/** `callTool` is the test's, and goes to the gateway. */
globalThis.mountPanel = async ({ html, input, result, theme }) => {
  const frame = document.createElement("iframe");
  frame.title = "Panel";
  frame.sandbox = "allow-scripts";
  frame.style = "width: 100%; border: 0";
  document.body.replaceChildren(frame);

  const capabilities = { serverTools: {}, openLinks: {} };
  const bridge = new AppBridge(null, { name: "test-host", version: "1" }, capabilities, {
    hostContext: { theme },
  });
  const links = [];
  Object.assign(globalThis, { bridge, links });
  bridge.oncalltool = (params) => globalThis.callTool(params);
  bridge.onopenlink = async ({ url }) => {
    links.push(url);
    return {};
  };
  bridge.onsizechange = ({ height }) => {
    frame.style.height = `${height}px`;
  };
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: input });
    await bridge.sendToolResult(result);
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html.replace(
    "<head>",
    `$&<meta http-equiv="Content-Security-Policy" content="${CSP}">`,
  );
};
