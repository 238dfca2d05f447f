import assert from "node:assert/strict";
import { claudeCode, codex, obstacle, SERVER } from "./support/agents.mjs";
import { startGateway } from "./support/gateway.mjs";
import { modernRequest } from "./support/messages.mjs";
import { FINAL_TEXT, startModel } from "./support/model-server.mjs";
import { outcomes } from "./support/results.mjs";
import { test, unavailable } from "./support/test.mjs";

for (const agent of [claudeCode, codex]) {
  test(`the real ${agent.name} reads, edits and runs a file through the gateway`, async (t) => {
    if (obstacle(agent)) return unavailable(t, obstacle(agent));
    const { gateway, home, http, project } = await startGateway(t, {
      files: { "greet.sh": "echo 'helo, 世界'\n" },
    });
    const path = project.path("greet.sh");
    const script = [
      { name: "read", input: { path } },
      { name: "edit", input: { path, oldString: "absent", newString: "hello" } },
      { name: "edit", input: { path, oldString: "helo", newString: "hello" } },
      { name: "bash", input: { command: "sh greet.sh", cwd: project.root } },
    ];
    const model = await startModel(
      t,
      script.map((call) => ({ ...call, server: SERVER })),
    );

    const { code, events, stdout, stderr } = await agent.run(gateway, model);

    assert.equal(code, 0, stdout + stderr);
    assert.equal(agent.finalText(events), FINAL_TEXT);
    assert.equal(project.text("greet.sh"), "echo 'hello, 世界'\n");

    // One schema that an agent dislikes can hide a tool, or all of them, from its model.
    const listed = (await http.modern(modernRequest("tools/list"))).json.result.tools;
    assert.deepEqual(
      agent.offeredTools(model.requests.at(-1)).sort(),
      listed
        .filter((tool) => !tool._meta?.ui?.visibility)
        .map((tool) => tool.name)
        .sort(),
    );

    const [read, refusal, , output] = model.results;
    assert.match(read, /helo, 世界/);
    assert.match(refusal, /oldString/);
    assert.match(output, /hello, 世界/);

    assert.deepEqual(await outcomes(home), [
      "read succeeded",
      "edit failed",
      "edit succeeded",
      "bash succeeded",
    ]);
  });
}
