import { Loaded } from "../../components/loaded";
import { ServerList } from "../../components/server-list";
import { useTool } from "../tools";

export function ServersPanel() {
  return (
    <div class="card">
      <Loaded from={useTool("mcp_server_list", {})}>
        {({ servers }) => <ServerList servers={servers} />}
      </Loaded>
    </div>
  );
}
