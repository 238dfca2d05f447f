import type { ComponentChildren } from "preact";
import { counted, visible, visibleLine } from "../lib/text";
import type { Server } from "../model";
import { StatusBadge } from "./badge";
import { Empty, List, Row } from "./layout";
import { Notice } from "./notice";

interface Props {
  servers: Server[];
  actions?: (server: Server) => ComponentChildren;
}

export function ServerList({ servers, actions }: Props) {
  return (
    <List
      label="MCP servers"
      items={servers}
      keyOf={({ name }) => name}
      empty={
        <Empty icon="servers" title="No MCP servers">
          Add one, and callers reach its tools under the same rules, approvals and audit.
        </Empty>
      }
    >
      {(server) => (
        <Row>
          <div class="grow lead">
            <div class="cluster">
              <strong>{visibleLine(server.name)}</strong>
              <StatusBadge
                status={server.status}
                detail={server.toolCount === undefined ? "" : counted(server.toolCount, "tool")}
              />
            </div>
            {server.description && <p class="muted">{visible(server.description)}</p>}
            {server.target && <p class="muted mono">{visibleLine(server.target)}</p>}
          </div>
          {actions?.(server)}
          {server.warning && <Notice tone="warning">{visible(server.warning)}</Notice>}
        </Row>
      )}
    </List>
  );
}
