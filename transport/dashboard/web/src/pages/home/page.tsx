import { call } from "../../api/client";
import { useResource } from "../../api/resources";
import { useWaitingCount } from "../../api/waiting";
import { Switch } from "../../components/controls";
import { isGoing } from "../../components/job-list";
import { Page } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { ErrorNotice, Notice } from "../../components/notice";
import { Tile } from "../../components/tile";
import { humanize, visible } from "../../lib/text";
import { useAction } from "../../lib/use-action";
import type { GatewayStatus } from "../../model";
import { hrefOf } from "../../shell/route";
import { useJobs } from "../jobs/use-jobs";
import { Clients } from "./clients";
import { Connection } from "./connection";
import { Doctor } from "./doctor";
import { Feed } from "./feed";

function Tiles({ status: { mode, sandbox, profile } }: { status: GatewayStatus }) {
  const waiting = useWaitingCount();
  const jobs = useJobs().data?.jobs ?? [];
  return (
    <div class="tiles">
      <Tile
        href={hrefOf("approvals")}
        label="Waiting for you"
        value={waiting}
        alarm={waiting > 0}
      />
      <Tile href={hrefOf("jobs")} label="Jobs running" value={jobs.filter(isGoing).length} />
      <Tile href={hrefOf("security")} label="Mode" value={humanize(mode)} alarm={mode === "yolo"} />
      <Tile
        href={hrefOf("security")}
        label="Sandbox"
        value={humanize(sandbox)}
        alarm={sandbox === "off"}
      />
      <Tile href={hrefOf("tools")} label="Tool profile" value={humanize(profile)} />
    </div>
  );
}

export function HomePage() {
  const status = useResource("gateway.status", {});
  const pausing = useAction();
  return (
    <Page
      title="Home"
      hint="What callers are doing on this computer."
      actions={
        <>
          <span aria-hidden="true">Pause all callers</span>
          <Switch
            label="Pause all callers"
            value={status.data?.paused ?? false}
            onChange={(paused) => pausing.run(() => call("gateway.pause", { paused }))}
          />
        </>
      }
    >
      <ErrorNotice error={pausing.error} />
      <Loaded from={status}>
        {(data) => (
          <>
            {data.warnings.map((warning) => (
              <Notice key={warning} tone="warning">
                {visible(warning)}
              </Notice>
            ))}
            <Tiles status={data} />
            <div class="columns">
              <Feed />
              <div class="stack">
                <Connection status={data} />
                <Clients />
                <Doctor />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
