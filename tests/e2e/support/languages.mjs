import { dirname, join } from "node:path";
import { startGateway } from "./gateway.mjs";
import { TESTS_ROOT } from "./home.mjs";
import { until } from "./test.mjs";

const FOLDERS = [
  join(TESTS_ROOT, "node_modules/.bin"),
  dirname(process.execPath),
  "/usr/bin",
  "/bin",
];

/**
 * A gateway that finds the pinned language servers. `lsp(verb, file, arguments)` repeats a call
 * for as long as the server is not ready, and `problems(file)` gives its errors.
 */
export async function startWithServers(t, options) {
  const started = await startGateway(t, { env: { PATH: FOLDERS.join(":") }, ...options });
  const lsp = (verb, file, more) =>
    until(`lsp_${verb} is ready`, async () => {
      const args = { path: started.project.path(file), ...more };
      const result = await started.tools.attempt(`lsp_${verb}`, args);
      if (!result.isError) return result;
      if (result.data.error.code !== "NOT_READY") throw new Error(`lsp_${verb}: ${result.text}`);
    });
  const problems = async (file) =>
    (await lsp("diagnostics", file)).data.diagnostics.filter((it) => it.severity === "error");
  return { ...started, lsp, problems };
}
