import { startGateway } from "./gateway.mjs";

export const repo = "project";

/** Writes `files` in a repository and commits them. Resolves to the commit's hash. */
export async function commitFiles(folder, message, files = {}) {
  folder.write(files);
  await folder.git("add", "--all");
  await folder.git("commit", "--quiet", "--allow-empty", `--message=${message}`);
  return hashOf(folder, "HEAD");
}

export async function hashOf(folder, ref) {
  return (await folder.git("rev-parse", ref)).trim();
}

/**
 * A gateway whose project has `files` committed. `git(verb, arguments)` calls a git tool that must
 * succeed, and `refuse` one that must fail. The options are those of `Home`.
 */
export async function repository(t, files = { "a.txt": "one\n" }, options = {}) {
  const started = await startGateway(t, { files, ...options });
  const { project, tools } = started;
  await project.initRepository();
  return {
    ...started,
    git: (verb, more) => tools.call(`git_${verb}`, { repo, ...more }),
    refuse: (verb, more) => tools.failure(`git_${verb}`, { repo, ...more }),
    staged: () => project.gitNames("diff", "--cached", "--name-only"),
  };
}
