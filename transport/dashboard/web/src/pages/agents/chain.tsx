import { call, setSetting } from "../../api/client";
import { StatusBadge } from "../../components/badge";
import { Button } from "../../components/button";
import { Switch } from "../../components/controls";
import { Card, List, Row } from "../../components/layout";
import { ErrorNotice } from "../../components/notice";
import { shortTime } from "../../components/time";
import { visibleLine } from "../../lib/text";
import { useAction } from "../../lib/use-action";
import type { Agent, Run, Settings } from "../../model";
import { hrefOf } from "../../shell/route";

const TEST = { task: "Read nothing, and answer only: OK", cwd: "/tmp", timeoutMs: 60_000 };

function orderOf({ autopilot }: Settings): string[] {
  return [...new Set([autopilot.primary, ...autopilot.fallbacks])];
}

async function move(order: string[], from: number, to: number) {
  const moved = [...order];
  moved.splice(to, 0, ...moved.splice(from, 1));
  const [primary, ...fallbacks] = moved;
  await setSetting("autopilot.fallbacks", fallbacks);
  if (primary !== order[0]) await setSetting("autopilot.primary", primary);
}

async function turn(settings: Settings, id: string, enabled: boolean) {
  const { providers, fallbacks } = settings.autopilot;
  await setSetting("autopilot.providers", { ...providers, [id]: { enabled } });
  if (!enabled) return;
  if (settings.codingAgents[id]?.enabled === false) {
    await setSetting(`codingAgents.${id}.enabled`, true);
  }
  if (!orderOf(settings).includes(id)) await setSetting("autopilot.fallbacks", [...fallbacks, id]);
}

function Availability({ agent: { path, limitedUntil } }: { agent: Agent }) {
  if (!path) return <StatusBadge status="not_installed" />;
  if (!limitedUntil) return <StatusBadge status="available" />;
  return <StatusBadge status="rate_limit" detail={`until ${shortTime(new Date(limitedUntil))}`} />;
}

interface Context {
  runs: Run[];
  settings: Settings;
}

function AgentRow({ agent, runs, settings }: Context & { agent: Agent }) {
  const { id } = agent;
  const saving = useAction();
  const testing = useAction<Run>();
  const test = runs.find(({ jobId }) => jobId === testing.result?.jobId);
  const order = orderOf(settings);
  const place = order.indexOf(id);
  const moveTo = (to: number) => saving.run(() => move(order, place, to));

  return (
    <Row>
      <span class="place">{place < 0 ? "–" : place + 1}</span>
      <div class="grow lead">
        <div class="cluster">
          <strong>{visibleLine(id)}</strong>
          <Availability agent={agent} />
        </div>
        {(agent.path || place >= 0) && (
          <span class="clip muted mono">{visibleLine(agent.path ?? agent.command)}</span>
        )}
        {test && (
          <a href={hrefOf("agents", test.jobId)}>
            Test: <StatusBadge status={test.attempts[0]?.outcome ?? test.status} />
          </a>
        )}
      </div>
      <div class="cluster">
        {place >= 0 && (
          <div class="cluster snug">
            <Button
              tone="quiet"
              icon="up"
              label={`Move ${id} up`}
              disabled={place === 0}
              onClick={() => moveTo(place - 1)}
            />
            <Button
              tone="quiet"
              icon="down"
              label={`Move ${id} down`}
              disabled={place === order.length - 1}
              onClick={() => moveTo(place + 1)}
            />
          </div>
        )}
        {agent.path && (
          <Button
            label={`Test ${id}`}
            busy={testing.busy || test?.status === "running"}
            onClick={() => testing.run(() => call("agents.start", { ...TEST, agent: id }))}
          >
            Test
          </Button>
        )}
        <Switch
          label={`Use ${id}`}
          value={agent.enabled && place >= 0}
          onChange={(enabled) => saving.run(() => turn(settings, id, enabled))}
        />
      </div>
      <ErrorNotice error={saving.error ?? testing.error} />
    </Row>
  );
}

export function Chain({ agents, ...context }: Context & { agents: Agent[] }) {
  const order = orderOf(context.settings);
  const rank = ({ id }: Agent) => (order.includes(id) ? order.indexOf(id) : order.length);
  return (
    <Card title="Chain" hint="Agents are tried in this order. A test only reads.">
      <List
        label="Agents"
        items={agents.toSorted((a, b) => rank(a) - rank(b))}
        keyOf={({ id }) => id}
      >
        {(agent) => <AgentRow agent={agent} {...context} />}
      </List>
    </Card>
  );
}
