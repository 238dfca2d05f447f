// A gateway with something on every page, each of which holds `MARKUP` where a caller can put it.
import { standIn, startAutopilot } from "./autopilot.mjs";
import { onFreePort, signIn } from "./dashboard.mjs";
import { MARKUP } from "./dashboard-browser.mjs";
import { asked, conversation } from "./owner.mjs";
import { HttpServer } from "./servers.mjs";

export async function openBusyDashboard(t) {
  const server = await HttpServer.start(t);
  server.fixture.description = MARKUP;
  const agents = { scribe: standIn(`echo '${MARKUP}' | tee said.txt`) };
  const config = { tools: { profile: "full" }, mcpServers: { notes: server.entry } };
  const started = await startAutopilot(t, onFreePort({ agents, config }));
  const dashboard = await signIn(t, started);
  const { gateway, shell, owner } = dashboard;
  const { tools } = gateway;

  await tools.call("write", { path: `project/${MARKUP}`, content: `${MARKUP}\n` });
  await tools.attempt("read", { path: `project/${MARKUP}.gone` }, conversation(MARKUP));
  const job = await shell.start(`echo '${MARKUP}'; read -r _`);
  const run = (await started.run(MARKUP)).meta.jobId;
  await asked(tools, "approval_request", { action: "bash", command: `echo '${MARKUP}'` });
  await owner("secrets.set", { name: "NPM_TOKEN", value: "dummy-npm-token" });
  await owner("secrets.release", { name: "NPM_TOKEN", command: "npm publish" });
  await owner("skills.create", { name: "planted", description: MARKUP });
  return { ...dashboard, job, run };
}
