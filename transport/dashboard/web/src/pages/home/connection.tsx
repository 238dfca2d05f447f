import { useState } from "preact/hooks";
import { call } from "../../api/client";
import type { Answer } from "../../api/operations";
import { useResource } from "../../api/resources";
import { StatusBadge } from "../../components/badge";
import { Button, Copyable } from "../../components/button";
import { choicesOf, Select } from "../../components/controls";
import { DialogButton } from "../../components/dialog";
import { Card } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { ErrorNotice, Notice } from "../../components/notice";
import { Prose } from "../../components/prose";
import { duration, visible } from "../../lib/text";
import { useAction } from "../../lib/use-action";
import type { GatewayStatus, Tunnel } from "../../model";

function StartTunnel({ tunnel: { provider, providers } }: { tunnel: Tunnel }) {
  const [picked, setPicked] = useState<string>();
  const chosen =
    providers.find(({ id }) => id === (picked ?? provider)) ??
    providers.find(({ path }) => path) ??
    providers[0];
  return (
    <DialogButton
      text="Start"
      label="Start tunnel"
      title="Make the gateway public?"
      confirm="Start tunnel"
      onSubmit={() => call("tunnel.start", { provider: chosen?.id })}
    >
      <p>
        Anyone on the internet can then reach its MCP port. They still need your token, or a sign-in
        that you approve.
      </p>
      <Select
        label="Provider"
        value={chosen?.id ?? ""}
        choices={choicesOf(providers.map(({ id }) => id))}
        onChange={setPicked}
      />
      {chosen?.path === null && (
        <Notice tone="warning">
          <Prose text={chosen.install} />
        </Notice>
      )}
      {chosen && (
        <p class="muted">
          {chosen.stable ? "Its URL stays the same." : "Its URL changes each time that it starts."}
        </p>
      )}
    </DialogButton>
  );
}

function TunnelControl({ tunnel }: { tunnel: Tunnel }) {
  const restarting = useAction();
  const isOff = tunnel.state === "off";
  return (
    <>
      <div class="cluster">
        <span class="label">Tunnel</span>
        <span class="grow">
          <StatusBadge status={tunnel.state} detail={isOff ? "" : tunnel.provider} />
        </span>
        {isOff ? (
          <StartTunnel tunnel={tunnel} />
        ) : (
          <div class="cluster">
            <Button
              label="Restart tunnel"
              busy={restarting.busy}
              onClick={() => restarting.run(() => call("tunnel.restart", {}))}
            >
              Restart
            </Button>
            <DialogButton
              text="Stop"
              label="Stop tunnel"
              title="Stop the tunnel?"
              confirm="Stop tunnel"
              danger
              onSubmit={() => call("tunnel.stop", {})}
            >
              <p>Hosted clients lose their connection, and the next URL may be another.</p>
            </DialogButton>
          </div>
        )}
      </div>
      {tunnel.problem && <Notice tone="warning">{visible(tunnel.problem)}</Notice>}
      <ErrorNotice error={restarting.error} />
    </>
  );
}

function Address({ label, url }: { label: string; url: string }) {
  return (
    <div class="field">
      <span class="label">{label}</span>
      <Copyable label={label} text={url} />
    </div>
  );
}

export function Connection({ status }: { status: GatewayStatus }) {
  const tunnel = useResource("tunnel.status", {});
  const test = useAction<Answer<"tunnel.test">>();
  return (
    <Card
      title="Connection"
      actions={
        <Button
          label="Test connection"
          busy={test.busy}
          onClick={() => test.run(() => call("tunnel.test", {}))}
        >
          Test
        </Button>
      }
    >
      <div class="body stack tight">
        <Address label="MCP URL" url={status.mcpUrl} />
        {status.publicUrl && <Address label="Public URL" url={status.publicUrl} />}
        <Loaded from={tunnel}>{(data) => <TunnelControl tunnel={data} />}</Loaded>
        <ErrorNotice error={test.error} />
        {test.result && (
          <Notice tone="good">
            The {test.result.url === status.mcpUrl ? "MCP" : "public"} URL answered in{" "}
            {duration(test.result.durationMs)}.
          </Notice>
        )}
      </div>
    </Card>
  );
}
