import { useState } from "preact/hooks";
import { call } from "../../api/client";
import type { Answer } from "../../api/operations";
import { useResource } from "../../api/resources";
import { StatusBadge } from "../../components/badge";
import { Button } from "../../components/button";
import { Field, Switch } from "../../components/controls";
import { Dialog, DialogButton } from "../../components/dialog";
import { Card, List, Page, Row } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { ErrorNotice } from "../../components/notice";
import { ServerList } from "../../components/server-list";
import { counted, visible, visibleLine } from "../../lib/text";
import { useAction } from "../../lib/use-action";
import type { ImportedServer, Server } from "../../model";
import { AddServer } from "./add-server";

function ServerActions({ server: { name, status } }: { server: Server }) {
  const switching = useAction();
  const test = useAction<Answer<"mcp.test">>();
  return (
    <>
      <div class="cluster">
        <Button
          label={`Test ${name}`}
          busy={test.busy}
          onClick={() => test.run(() => call("mcp.test", { name }))}
        >
          Test
        </Button>
        <DialogButton
          text="Remove"
          label={`Remove ${name}`}
          title={`Remove ${name}?`}
          confirm="Remove"
          danger
          onSubmit={() => call("mcp.remove", { name })}
        >
          <p>Callers lose its tools. Its secrets stay in the vault.</p>
        </DialogButton>
        <Switch
          label={`Enable ${name}`}
          value={status !== "disabled"}
          onChange={(enabled) => switching.run(() => call("mcp.enable", { name, enabled }))}
        />
      </div>
      <ErrorNotice error={switching.error ?? test.error} />
      {test.result && (
        <Dialog
          title={`${name} offers ${counted(test.result.tools.length, "tool")}`}
          wide
          onClose={test.reset}
        >
          <List label="Tools" items={test.result.tools}>
            {(tool) => (
              <div class="body">
                <strong class="mono">{visibleLine(String(tool.name))}</strong>
                <p class="muted">{visible(String(tool.description ?? ""))}</p>
              </div>
            )}
          </List>
        </Dialog>
      )}
    </>
  );
}

function ImportReport({ servers }: { servers: ImportedServer[] }) {
  return (
    <Card title="Import" hint={`Found ${counted(servers.length, "server")}.`}>
      <List label="Servers found" items={servers}>
        {({ name, source, added, note }) => (
          <Row>
            <div class="grow">
              <strong>{visibleLine(name)}</strong>{" "}
              <span class="muted">from {visibleLine(source)}</span>
              <p class="muted small">{visible(note)}</p>
            </div>
            <StatusBadge status={added ? "added" : "skipped"} />
          </Row>
        )}
      </List>
    </Card>
  );
}

export function ServersPage() {
  const [imported, setImported] = useState<Answer<"mcp.import">>();
  return (
    <Page
      title="MCP servers"
      hint="Other servers that callers reach through the gateway."
      actions={
        <>
          <DialogButton
            text="Import"
            title="Import from other clients"
            confirm="Import"
            onSubmit={(fields) =>
              call("mcp.import", { cwd: fields("cwd").trim() || "/" }).then(setImported)
            }
          >
            <p>Adds the servers of Claude, Codex and opencode, turned off.</p>
            <Field
              label="Project folder"
              name="cwd"
              look="mono"
              hint="Optional. The full path of a project whose own servers to add too."
            />
          </DialogButton>
          <AddServer />
        </>
      }
    >
      <div class="card">
        <Loaded from={useResource("mcp.list", {})}>
          {({ servers }) => (
            <ServerList servers={servers} actions={(server) => <ServerActions server={server} />} />
          )}
        </Loaded>
      </div>
      {imported && <ImportReport servers={imported.servers} />}
    </Page>
  );
}
