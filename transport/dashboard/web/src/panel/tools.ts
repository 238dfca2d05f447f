// The MCP tools that panels call. The model's token can call each of them too.
import { useLayoutEffect, useState } from "preact/hooks";
import type { Loadable } from "../components/loaded";
import { Store, useStore } from "../lib/store";
import type * as model from "../model";
import { request, type ToolResult } from "./host";

type Nothing = Record<string, never>;

export interface Opening {
  panel: string;
  /** The repository or the image. */
  path?: string;
  /** Empty if the dashboard is off. */
  dashboardUrl: string;
  approvals: model.ApprovalRequest[];
}

export interface GitStatus {
  branch: string;
  upstream?: string;
  files: { path: string; index: string; worktree: string }[];
}

/** Each tool's input and the fields of its result. */
interface Tools {
  show_panel: [{ panel: "approvals" }, Opening];
  approval_deny: [{ id: string; reason: string }, unknown];
  workspace_info: [Nothing, Pick<model.GatewayStatus, "mode" | "sandbox" | "profile">];
  git_status: [{ repo: string }, GitStatus];
  git_diff: [{ repo: string; paths: string[]; staged: boolean }, unknown];
  checkpoint_list: [
    { path?: string; checkpointId?: string; diff?: boolean; limit?: number },
    { checkpoints: model.Checkpoint[] },
  ];
  shell_list: [{ limit: number }, { jobs: model.Job[] }];
  shell_get_output: [
    { processId: string; offset: number; maxBytes?: number; waitMs?: number },
    model.JobState & { nextOffset: number },
  ];
  mcp_server_list: [Nothing, { servers: model.Server[] }];
  browser_screenshot: [Nothing, { url: string; title: string }];
  skill_list: [Nothing, { skills: model.Skill[] }];
  skill_info: [{ name: string }, model.SkillInfo];
  read: [{ path: string; maxBytes?: number }, unknown];
}

type Reply<Fields> = Fields & { text: string; imageUrl?: string };
export type Answer<Name extends keyof Tools> = Reply<Tools[Name][1]>;

/** Throws if the tool failed. */
export function replyOf<Fields>(result: ToolResult): Reply<Fields> {
  const { content = [], structuredContent, _meta } = result;
  const text = content.flatMap((block) => block.text ?? []).join("\n");
  const fields = (structuredContent ?? _meta?.deskhand) as Fields & { error?: Error };
  if (result.isError) throw new Error(fields?.error?.message ?? text);
  const image = content.find(({ type }) => type === "image");
  return { ...fields, text, imageUrl: image && `data:${image.mimeType};base64,${image.data}` };
}

export async function callTool<Name extends keyof Tools>(
  name: Name,
  input: Tools[Name][0],
): Promise<Answer<Name>> {
  return replyOf(await request<ToolResult>("tools/call", { name, arguments: input }));
}

const round = new Store(0);

/** Every call lands in the audit, so a panel asks again only when told to. */
export function refresh(): void {
  round.set(round.value + 1);
}

export function useTool<Name extends keyof Tools>(
  name: Name,
  input: Tools[Name][0],
): Loadable<Answer<Name>> {
  const [state, setState] = useState<Loadable<Answer<Name>>>({});
  useLayoutEffect(() => {
    let isWanted = true;
    callTool(name, input).then(
      (data) => isWanted && setState({ data }),
      (error: Error) => isWanted && setState({ error }),
    );
    return () => {
      isWanted = false;
    };
  }, [name, JSON.stringify(input), useStore(round)]);
  return state;
}
