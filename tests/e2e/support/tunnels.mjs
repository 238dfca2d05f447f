// What each provider's program prints, for stand-ins. None of it was captured from a live tunnel.
import { Gateway } from "./gateway.mjs";
import { Machine, quoted } from "./machine.mjs";

export const print = (text) => `printf %s ${quoted(text)}`;

/** A dummy for every provider's token. */
export const TUNNEL_SECRET = "dummy-tunnel-secret-7f3a91";

const CLOUDFLARE_TERMS =
  "2025-01-01T00:00:00Z INF Thank you for trying Cloudflare Tunnel. Doing so, without a Cloudflare " +
  "account, is a quick way to experiment and try it out. However, be aware that these account-less " +
  "Tunnels have no uptime guarantee, are subject to the Cloudflare Online Services Terms of Use " +
  "(https://www.cloudflare.com/website-terms/)\n" +
  "2025-01-01T00:00:00Z INF Requesting new quick Tunnel on trycloudflare.com...\n";

/**
 * `up` is what it prints when it works, `down` before it exits with an error, and `cause` the part
 * of that which the owner must see. `secret` names the vault entry that holds its token.
 */
export const PROVIDERS = {
  tailscale: {
    settings: { provider: "tailscale" },
    program: "tailscale",
    url: "https://box.tail0000.ts.net/mcp",
    target: (port) => new RegExp(`^funnel .*\\b${port}$`),
    up:
      "Available on the internet:\n\nhttps://box.tail0000.ts.net/\n" +
      "|-- proxy http://127.0.0.1:8787\n\nPress Ctrl+C to exit.\n",
    down:
      "Funnel is not enabled on your tailnet.\nTo enable, visit:\n\n" +
      "         https://login.tailscale.com/f/funnel?node=n0000\n",
    cause: "https://login.tailscale.com/f/funnel?node=n0000",
  },
  "a quick cloudflared": {
    settings: { provider: "cloudflared" },
    program: "cloudflared",
    url: "https://four-plain-test-words.trycloudflare.com/mcp",
    target: (port) => new RegExp(`--url http://127.0.0.1:${port}\\b`),
    up: `${CLOUDFLARE_TERMS}\
2025-01-01T00:00:01Z INF +--------------------------------------------------------------------------------------------+
2025-01-01T00:00:01Z INF |  Your quick Tunnel has been created! Visit it at (it may take some time to be reachable):  |
2025-01-01T00:00:01Z INF |  https://four-plain-test-words.trycloudflare.com                                           |
2025-01-01T00:00:01Z INF +--------------------------------------------------------------------------------------------+
`,
    down: `${CLOUDFLARE_TERMS}failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": context deadline exceeded\n`,
    cause: "failed to request quick Tunnel",
  },
  "a named cloudflared": {
    settings: { provider: "cloudflared", domain: "own.example" },
    program: "cloudflared",
    secret: "TUNNEL_TOKEN",
    url: "https://own.example/mcp",
    target: () => /^tunnel .*run$/,
    up:
      "2025-01-01T00:00:00Z INF Starting tunnel tunnelID=00000000-0000-4000-8000-000000000000\n" +
      "2025-01-01T00:00:01Z INF Registered tunnel connection connIndex=0 event=0 protocol=quic\n",
    down: "Provided Tunnel token is not valid.\nSee 'cloudflared tunnel run --help'.\n",
    cause: "token is not valid",
  },
  ngrok: {
    settings: { provider: "ngrok" },
    program: "ngrok",
    secret: "NGROK_AUTHTOKEN",
    url: "https://0000.ngrok-free.app/mcp",
    target: (port) => new RegExp(`^http 127.0.0.1:${port}\\b`),
    up:
      '{"lvl":"info","msg":"client session established","obj":"tunnels.session"}\n' +
      '{"addr":"http://127.0.0.1:8787","lvl":"info","msg":"started tunnel","name":"command_line",' +
      '"obj":"tunnels","t":"2025-01-01T00:00:00Z","url":"https://0000.ngrok-free.app"}\n',
    down:
      "ERROR:  authentication failed: The authtoken you specified does not look like a proper " +
      `ngrok tunnel authtoken.\nERROR:  Your authtoken: ${TUNNEL_SECRET}\nERROR:  ERR_NGROK_105\n`,
    cause: "ERR_NGROK_105",
  },
  serveo: {
    settings: { provider: "serveo" },
    program: "ssh",
    url: "https://0000.serveousercontent.com/mcp",
    target: (port) => new RegExp(`-R 80:127.0.0.1:${port} serveo.net$`),
    up: "\u001b[32mForwarding HTTP traffic from https://0000.serveousercontent.com\r\n\u001b[0m",
    down: "ssh: connect to host serveo.net port 22: Connection refused\r\n",
    cause: "Connection refused",
  },
  "OpenAI's tunnel-client": {
    settings: { provider: "openai", id: "tunnel_0000" },
    program: "tunnel-client",
    secret: "CONTROL_PLANE_API_KEY",
    url: "",
    target: (port) => new RegExp(`^MCP_SERVER_URL=http://127.0.0.1:${port}/mcp$`),
    up: '{"level":"INFO","msg":"tunnel metadata fetched","tunnel_id":"tunnel_0000"}\n',
    down: '{"level":"ERROR","msg":"poll failed","error":"unexpected status 401"}\n',
    cause: "status 401",
  },
};

/** Gives `machine` a provider's program that comes up and stays. */
export function install(machine, name) {
  const { program, up } = PROVIDERS[name];
  return machine.standIn(program, print(up));
}

/** A machine with these tunnel settings, and a gateway on it. */
export async function startMachine(t, tunnel = {}) {
  const home = await Machine.create(t, { files: { "a.txt": "hello\n" }, config: { tunnel } });
  const gateway = await new Gateway(t, home).start();
  return { home, gateway, http: gateway.http, tools: gateway.tools };
}
