// The families that keep the gateway's own records, run other programs' tools or handle media.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { echoCommand } from "../../contenders/relays.ts";
import { expectReply } from "../../support/checks.ts";
import { addJobs } from "../../support/history.ts";
import { deskhandBin } from "../../support/paths.ts";
import { noisePng } from "../../support/picture.ts";
import { run } from "../../support/processes.ts";
import { writeProjectFile } from "../../support/scratch.ts";
import { type Case, type Family, holds } from "./case.ts";

const tasks: Family = () => {
  const save = (name: string, id: string, notes: string): Case => {
    let revision = 0;
    return {
      name,
      tool: "save_task",
      input: () => ({ id, title: id, status: "running", notes, expectedRevision: revision }),
      check: (reply) => expectReply(JSON.parse(reply).revision === ++revision, "a revision", reply),
    };
  };
  return [
    save("a line", "short", "The parser is done."),
    save("20 KB", "long", "The parser is done. ".repeat(1000)),
    { name: "both", tool: "list_tasks", input: {}, check: holds('"short"', '"long"') },
  ];
};

const control: Family = (scratch) => {
  const rule = "Run the tests before each commit.";
  const path = writeProjectFile(scratch, "samples/guided/AGENTS.md", rule);
  return [{ name: "with AGENTS.md", tool: "workspace_info", input: { path }, check: holds(rule) }];
};

const secrets: Family = (scratch) => {
  const script = 'echo a-dummy-value-for-the-benchmark | "$0" secrets set BENCH_DUMMY';
  run(scratch, ["sh", "-c", script, deskhandBin]);
  return [{ name: "one", tool: "secret_get_names", input: {}, check: holds("BENCH_DUMMY") }];
};

const audit: Family = async (_, gateway) => {
  await gateway.shell(": needle");
  await addJobs(gateway, 21);
  // A search's own record holds its results, so only those before the first are asked for.
  const newest = await gateway.call("audit_search_logs", { limit: 1 });
  const after: number = JSON.parse(newest).entries[0].id;
  const tool = "audit_search_logs";
  return [
    {
      name: "the newest 20",
      tool,
      input: { after, limit: 20 },
      check: holds('echo job 0"', "echo job 19"),
    },
    { name: "a word", tool, input: { after, query: "needle" }, check: holds(": needle") },
  ];
};

const downstream: Family = (scratch) => {
  run(scratch, [deskhandBin, "mcp", "add", "everything", "--", ...echoCommand]);
  const echo = (name: string, message: string): Case => ({
    name,
    tool: "mcp_server_run_tool",
    input: { name: "everything", tool: "echo", input: { message } },
    check: holds(`Echo: ${message}`),
  });
  return [echo("echo a word", "hello"), echo("echo 60 KB", "hello ".repeat(10_000).trim())];
};

const skills: Family = (scratch) => {
  run(scratch, [deskhandBin, "skills", "enable", "hello-world", "--yes"]);
  const empty = writeProjectFile(scratch, "samples/empty.mjs", "");
  return [
    { name: "the bundled ones", tool: "skill_list", input: {}, check: holds("hello-world") },
    {
      name: "hello-world",
      tool: "skill_run",
      input: { name: "hello-world", tool: "hello", input: { name: "bench" } },
      check: holds("Hello, bench!"),
      bare: { argv: ["node", empty], check: (reply) => expectReply(!reply, "nothing", reply) },
    },
  ];
};

const assetBridge: Family = (scratch) => {
  const save = (side: number): Case => {
    const destination = join(scratch.project, "samples/picture.png");
    let picture = noisePng(side);
    return {
      name: `${Math.round(picture.length / 1024)} KB`,
      tool: "asset_save_image",
      input() {
        // A picture that undo has seen before would need no new copy.
        picture = noisePng(side);
        const source = { kind: "base64", data: picture.toString("base64") };
        return { source, destination, overwrite: true };
      },
      check: (reply) => expectReply(picture.equals(readFileSync(destination)), "a picture", reply),
    };
  };
  return [save(36), save(170)];
};

const videoStudio: Family = () => {
  const save = (scenes: number): Case => {
    let take = 0;
    const script = "This is one scene of the video. ".repeat(scenes);
    return {
      name: `${scenes} scenes`,
      tool: "video_studio_project",
      input: () => ({ projectId: `clip${scenes}`, title: `Take ${++take}`, script }),
      check: holds(`"scenes":${scenes}`),
    };
  };
  const check = holds("3 scenes", "60 scenes");
  return [save(3), save(60), { name: "both", tool: "video_studio_list", input: {}, check }];
};

const autopilot: Family = () => [
  { name: "no runs", tool: "autopilot_status", input: {}, check: holds("No runs.") },
];

export const otherFamilies = {
  tasks,
  control,
  secrets,
  audit,
  downstream,
  skills,
  assetBridge,
  videoStudio,
  autopilot,
};
