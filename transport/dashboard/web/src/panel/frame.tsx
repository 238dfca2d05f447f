import { useState } from "preact/hooks";
import { Button } from "../components/button";
import { Segments } from "../components/controls";
import { DashboardLink } from "./dashboard-link";
import { HOME, PANELS } from "./panels";
import { type Opening, refresh } from "./tools";

export function Frame({ opening: { panel: opened, path, dashboardUrl } }: { opening: Opening }) {
  const [chosen, setChosen] = useState(opened);
  const tabs = PANELS.filter(({ name, needsPath }) => name === opened || !needsPath);
  const panel = tabs.find(({ name }) => name === chosen) ?? HOME;
  return (
    <>
      <header class="cluster tabs">
        <Segments
          label="Panel"
          value={panel.name}
          choices={Object.fromEntries(tabs.map(({ name, title }) => [name, title]))}
          onChange={setChosen}
        />
        <span class="grow" />
        <Button tone="quiet" icon="refresh" label="Refresh" onClick={refresh} />
        <DashboardLink base={dashboardUrl} page={panel.page} tone="quiet">
          Dashboard
        </DashboardLink>
      </header>
      <panel.View path={panel.name === opened ? path : undefined} dashboardUrl={dashboardUrl} />
    </>
  );
}
