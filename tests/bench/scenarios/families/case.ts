// What a row of the families' table is made of.

import type { RunningGateway } from "../../contenders/deskhand.ts";
import { expectReply } from "../../support/checks.ts";
import type { Scratch } from "../../support/scratch.ts";

export type Check = (reply: string) => void | Promise<void>;

export interface Case {
  name: string;
  tool: string;
  /** A function if each call needs other arguments. */
  input: object | (() => object);
  check: Check;
  /** The program that does the same work with no gateway. */
  bare?: { argv: string[]; check?: Check };
}

/** Sets its cases up, just before they run. */
export type Family = (scratch: Scratch, gateway: RunningGateway) => Case[] | Promise<Case[]>;

export function holds(...parts: string[]): Check {
  return (reply) => {
    for (const part of parts) expectReply(reply.includes(part), JSON.stringify(part), reply);
  };
}
