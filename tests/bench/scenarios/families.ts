// Typical calls of every tool family that needs no device, and the owner's usual operations.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { Launcher } from "../clients/launcher.ts";
import { OwnerClient } from "../clients/owner.ts";
import type { Caller } from "../contenders/contender.ts";
import {
  deskhandCli,
  deskhandStdio,
  type RunningGateway,
  withGateway,
  withOwnState,
} from "../contenders/deskhand.ts";
import { measure, type Trial } from "../support/compare.ts";
import { deskhandBin, testModules } from "../support/paths.ts";
import { failedRow, figure, printTable } from "../support/report.ts";
import { median } from "../support/samples.ts";
import type { Scratch } from "../support/scratch.ts";
import type { Case, Check } from "./families/case.ts";
import { codingFamilies } from "./families/coding.ts";
import { otherFamilies } from "./families/others.ts";
import { operations } from "./families/owner.ts";

// Brisk, as there are over a hundred cells.
const pace = { rounds: 3, turnMs: 40, warmUpMs: 20 };

interface Way {
  name: string;
  call(): Promise<string>;
  check: Check;
}

/** A cell for each way, which take turns. */
async function cells(scratch: Scratch, ways: Way[], before?: Trial<Way>["before"]) {
  const contenders = ways.map((way) => ({
    name: way.name,
    start: async () => ({ ...way, stop: async () => {} }),
  }));
  const trial: Trial<Way> = {
    contenders,
    before,
    call: (way) => way.call(),
    check: (reply, way) => way.check(reply),
  };
  const entries = await measure(scratch, trial, pace);
  return entries.map(({ failure, samples }) => (failure ? "failed" : figure(median(samples))));
}

async function toolRows(
  scratch: Scratch,
  gateway: RunningGateway,
  stdio: Caller,
  launcher: Launcher,
) {
  const cli = await deskhandCli.start(scratch);
  const row = async (family: string, { name, tool, input, check, bare }: Case) => {
    const title = `${family}: ${tool}, ${name}`;
    let args = {};
    const ways: Way[] = Object.entries({ HTTP: gateway, stdio, CLI: cli }).map(([way, caller]) => ({
      name: `${title}, ${way}`,
      call: () => caller.call(tool, args),
      check,
    }));
    if (bare) {
      const call = () => launcher.run(...bare.argv);
      ways.push({ name: `${title}, bare`, call, check: bare.check ?? check });
    }
    const times = await cells(scratch, ways, async () => {
      args = typeof input === "function" ? input() : input;
    });
    return [title, ...times, ...(bare?.argv.slice(0, 1) ?? [])];
  };

  const rows: string[][] = [];
  for (const [name, family] of Object.entries({ ...codingFamilies, ...otherFamilies })) {
    try {
      for (const each of await family(scratch, gateway)) rows.push(await row(name, each));
    } catch (error) {
      rows.push(failedRow(name, error));
    }
  }
  await cli.stop();
  return rows;
}

async function ownerRows(scratch: Scratch, gateway: RunningGateway, launcher: Launcher) {
  const owner = new OwnerClient(scratch);
  const rows: string[][] = [];
  for (const { name, api, cli, before, check } of operations(gateway)) {
    const ways = [
      { name: `${name}, API`, call: () => owner.call(...api()), check },
      { name: `${name}, CLI`, call: () => launcher.run(deskhandBin, ...cli()), check },
    ];
    rows.push([name, ...(await cells(scratch, ways, before))]);
  }
  owner.close();
  return rows;
}

export async function families(shared: Scratch): Promise<void> {
  // Video Studio's list asks VOICEVOX for its version.
  const voicevox = createServer((_, response) => response.end('"0.0.0"')).listen(0, "127.0.0.1");
  await once(voicevox, "listening");
  const PATH = [join(testModules, ".bin"), dirname(process.execPath), shared.env.PATH].join(":");
  const scratch = withOwnState(
    { ...shared, env: { ...shared.env, PATH } },
    {
      "tools.profile": "full",
      "tools.features": { assetBridge: true, videoStudio: true },
      "videoStudio.voicevoxEndpoint": `http://127.0.0.1:${(voicevox.address() as AddressInfo).port}`,
    },
  );
  const launcher = new Launcher(scratch);
  await withGateway(scratch, async (gateway) => {
    const stdio = await deskhandStdio.start(scratch);
    printTable(
      "Every tool family",
      "p50 ms, with one caller. The CLI is `deskhand tools call`. The bare program does the same " +
        "work outside the sandbox; for a skill it is `node` on an empty module.",
      ["Call", "HTTP", "stdio", "CLI", "Bare", "Bare program"],
      await toolRows(scratch, gateway, stdio, launcher),
    );
    printTable(
      "The owner's operations",
      "p50 ms, on the same gateway after those calls.",
      ["Operation", "Dashboard's API", "CLI"],
      await ownerRows(scratch, gateway, launcher),
    );
    // This stops the gateway too, so it comes last.
    await stdio.stop();
  }).catch((error) => failedRow("families", error));
  await launcher.stop();
  voicevox.close();
}
