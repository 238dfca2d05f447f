// Gives a gateway a past, by real calls.

import { toolCall } from "../clients/mcp.ts";
import { runLoad } from "../clients/wrk.ts";
import type { RunningGateway } from "../contenders/deskhand.ts";
import { expectReply } from "./checks.ts";
import { type Scratch, sampleFile } from "./scratch.ts";

/** Adds at least `count` records of reads to the audit. */
export function addRecords(scratch: Scratch, gateway: RunningGateway, count: number): void {
  const { path } = sampleFile(scratch, 64);
  const load = { callers: 32, request: toolCall("read", { path }), expected: "sample_0" };
  for (let left = count; left > 0; ) {
    left -= runLoad(scratch, gateway.http, { ...load, seconds: 1, atMost: left }).calls;
  }
}

/** Runs `count` commands to their end. */
export async function addJobs(gateway: RunningGateway, count: number): Promise<void> {
  for (let job = 0; job < count; job++) {
    const reply = await gateway.call("bash", { command: `echo job ${job}` });
    expectReply(reply.startsWith(`job ${job}\n`), "the job's output", reply);
  }
}
