import { isGoing } from "../../components/job-list";
import { Loaded } from "../../components/loaded";
import { Tile } from "../../components/tile";
import { humanize } from "../../lib/text";
import { useTool } from "../tools";

export function HomePanel() {
  const waiting = useTool("show_panel", { panel: "approvals" }).data?.approvals.length;
  const running = useTool("shell_list", { limit: 100 }).data?.jobs.filter(isGoing).length;
  return (
    <Loaded from={useTool("workspace_info", {})}>
      {({ mode, sandbox, profile }) => (
        <div class="tiles">
          <Tile label="Waiting for you" value={waiting ?? "–"} alarm={Boolean(waiting)} />
          <Tile label="Jobs running" value={running ?? "–"} />
          <Tile label="Mode" value={humanize(mode)} alarm={mode === "yolo"} />
          <Tile label="Sandbox" value={humanize(sandbox)} alarm={sandbox === "off"} />
          <Tile label="Tool profile" value={humanize(profile)} />
        </div>
      )}
    </Loaded>
  );
}
