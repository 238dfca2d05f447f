// What it costs to put a stdio server behind Deskhand.

import type { Caller, Contender } from "../contenders/contender.ts";
import { type Gateway, withGateway } from "../contenders/deskhand.ts";
import { filesystemCommand } from "../contenders/filesystem.ts";
import {
  direct,
  echoCommand,
  type Relay,
  type Route,
  throughDeskhand,
  throughProxy,
} from "../contenders/relays.ts";
import { expectReply } from "../support/checks.ts";
import { type Comparison, measure } from "../support/compare.ts";
import { commandLine, residentMb, withDescendants } from "../support/memory.ts";
import { failedRow, figure, printTable, ratio } from "../support/report.ts";
import { median, percentile, timed } from "../support/samples.ts";
import { type Scratch, sampleFile } from "../support/scratch.ts";

const callers = 50;
const callsEach = 100;

function expectEcho(reply: string, message: string): void {
  expectReply(reply === `Echo: ${message}`, `an echo of ${message}`, reply);
}

/** The first contender is the server itself, and the last is mcp-proxy. */
async function addedTime(scratch: Scratch, comparison: Comparison<Caller>): Promise<void> {
  const entries = await measure(scratch, comparison);
  const [bareMs = Number.NaN, ...relayedMs] = entries.map(({ samples }) => median(samples));
  const proxyAdds = (relayedMs.at(-1) ?? Number.NaN) - bareMs;
  const rows = entries.map(({ name, samples, failure }, at) => {
    const added = median(samples) - bareMs;
    return (
      failure ?? [
        name,
        figure(median(samples)),
        samples.length >= 100 ? figure(percentile(samples, 99)) : "",
        String(samples.length),
        ...(at === 0 ? [] : [figure(added), ratio(added, proxyAdds)]),
      ]
    );
  });
  const head = ["Contender", "p50 ms", "p99 ms", "Calls", "Added ms", "/ mcp-proxy's"];
  printTable(comparison.title, comparison.note, head, rows);
}

function contenders(
  gateway: Gateway,
  command: string[],
  tool: string,
  ways: Route["way"][],
): Contender<Caller>[] {
  const routes = ways.flatMap((way) => [{ way }, { way, trusted: tool }]);
  return [
    direct(command),
    ...routes.map((route) => throughDeskhand(gateway, command, route)),
    throughProxy(command),
  ];
}

function echo(scratch: Scratch, gateway: Gateway): Promise<void> {
  return addedTime(scratch, {
    title: "Relay an echo",
    note:
      "server-everything's `echo`. Deskhand checks the token, audits and redacts each call, and " +
      "runs the server in the sandbox. At risk 3, the default, the call's record reaches the disk first.",
    contenders: contenders(gateway, echoCommand, "echo", ["/mcp/NAME", "mcp_server_run_tool"]),
    call: ({ call }) => call("echo", { message: "hello" }),
    check: (reply) => expectEcho(reply, "hello"),
  });
}

function largeReply(scratch: Scratch, gateway: Gateway): Promise<void> {
  const { path, text } = sampleFile(scratch, 512 << 10);
  return addedTime(scratch, {
    title: "Relay a 1 MB reply",
    note:
      "The filesystem server reads 512 KB, and sends it both as text and as structured content. " +
      "`mcp_server_run_tool` is left out, as it would cut the reply.",
    contenders: contenders(gateway, filesystemCommand(scratch), "read_text_file", ["/mcp/NAME"]),
    call: ({ call }) => call("read_text_file", { path }),
    check: (reply) => expectReply(reply === text, "the whole file", reply),
  });
}

async function crowdRow(scratch: Scratch, contender: Contender<Relay>): Promise<string[]> {
  const relay = await contender.start(scratch);
  const clients = Array.from({ length: callers }, () => relay.connect());
  try {
    await Promise.all(clients.map((client) => client.initialize()));
    const { ms } = await timed(() =>
      Promise.all(
        clients.map(async ({ call }, caller) => {
          for (let index = 0; index < callsEach; index++) {
            const message = `${caller}.${index}`;
            expectEcho(await call("echo", { message }), message);
          }
        }),
      ),
    );
    const all = withDescendants(relay.pids());
    const servers = all.filter((pid) => commandLine(pid).join() === echoCommand.join());
    const mb = (pids: number[]) => pids.reduce((sum, pid) => sum + residentMb(pid), 0);
    return [
      contender.name,
      ...[servers.length, all.length].map(String),
      ...[mb(all) - mb(servers), mb(servers), (1000 * callers * callsEach) / ms].map(figure),
    ];
  } finally {
    for (const client of clients) client.close();
    await relay.stop();
  }
}

async function crowd(scratch: Scratch, gateway: Gateway): Promise<void> {
  const rows: string[][] = [];
  for (const contender of [
    throughDeskhand(gateway, echoCommand, { way: "/mcp/NAME" }),
    throughProxy(echoCommand),
  ]) {
    rows.push(
      await crowdRow(scratch, contender).catch((error) => failedRow(contender.name, error)),
    );
  }
  printTable(
    `Relay for ${callers} callers`,
    `Each has a session of its own and makes ${callsEach} echo calls, all at once, with no warm-up. ` +
      "Processes and RSS are counted with the sessions still open.",
    ["Contender", "Servers", "All processes", "Relay RSS MB", "Servers' RSS MB", "Calls/s"],
    rows,
  );
}

export async function relay(scratch: Scratch): Promise<void> {
  // A new gateway for each, so that none is charged for another's memory or processes.
  for (const part of [echo, largeReply, crowd])
    await withGateway(scratch, (gateway) => part(scratch, gateway));
}
