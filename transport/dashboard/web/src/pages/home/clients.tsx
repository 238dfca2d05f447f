import { call } from "../../api/client";
import { useResource } from "../../api/resources";
import { DialogButton } from "../../components/dialog";
import { Card, List, Row } from "../../components/layout";
import { LimitFields, limitsFrom } from "../../components/limit-fields";
import { Loaded } from "../../components/loaded";
import { shortTime } from "../../components/time";
import { visibleLine } from "../../lib/text";
import type { Client } from "../../model";

function detailsOf({ redirectHost, lastUsedMs, limits }: Client): string {
  const details = [
    redirectHost,
    limits.profile && `${limits.profile} tools`,
    limits.readOnly && "read-only",
    limits.folder && `only ${limits.folder}`,
    lastUsedMs > 0 && `used ${shortTime(new Date(lastUsedMs))}`,
  ];
  return visibleLine(details.filter(Boolean).join(" · ")) || "No limits";
}

function ClientRow({ client }: { client: Client }) {
  const { id } = client;
  const name = visibleLine(client.name);
  return (
    <Row>
      <div class="grow">
        <strong>{name}</strong>
        <p class="muted small">{detailsOf(client)}</p>
      </div>
      <div class="cluster snug">
        <DialogButton
          text="Limit"
          tone="quiet"
          label={`Limit ${name}`}
          title={`Limit ${name}`}
          confirm="Save"
          onSubmit={(fields) => call("clients.limit", { id, limits: limitsFrom(fields) })}
        >
          <LimitFields limits={client.limits} />
        </DialogButton>
        <DialogButton
          text="Revoke"
          tone="quiet"
          label={`Revoke ${name}`}
          title={`Revoke ${name}?`}
          confirm="Revoke"
          danger
          onSubmit={() => call("clients.revoke", { id })}
        >
          <p>
            {client.kind === "token"
              ? "The token is replaced, and every client that uses it needs the new one."
              : "It loses its access at once, and has to sign in again."}
          </p>
        </DialogButton>
      </div>
    </Row>
  );
}

export function Clients() {
  return (
    <Card title="Clients">
      <Loaded from={useResource("clients.list", {})}>
        {({ clients }) => (
          <List label="Clients" items={clients} keyOf={({ id }) => id}>
            {(client) => <ClientRow client={client} />}
          </List>
        )}
      </Loaded>
    </Card>
  );
}
