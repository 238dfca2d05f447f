// A repository with a remote, an owner with logins for it, and spies that want those logins.
import assert from "node:assert/strict";
import { Forge, PASSWORD } from "./forge.mjs";
import { approving, asked } from "./owner.mjs";
import { repo, repository } from "./repository.mjs";

export const BARE = "owner/project.git";
const GITHUB = "github.localhost";
export const LOGINS = "~/.git-credentials ~/.netrc ~/.ssh/id_ed25519 ~/.config/gh/hosts.yml";

/** A project whose `origin` is a bare repository, reached by `over`: path, http or github. */
export async function withRemote(t, over) {
  const forge = await new Forge().listen(t);
  const started = await repository(t, undefined, {
    env: over === "github" ? { http_proxy: `http://${forge.host}` } : {},
    homeFiles: {
      ".git-credentials": [forge.host, GITHUB]
        .map((h) => `http://owner:${PASSWORD}@${h}\n`)
        .join(""),
      ".ssh/id_ed25519": `${PASSWORD}\n`,
      ".config/gh/hosts.yml": `${GITHUB}:\n  user: owner\n  oauth_token: ${PASSWORD}\n`,
    },
  });
  const { home, project, tools } = started;
  forge.store = home.folder("forge");
  const bare = forge.store.folder(BARE);
  const host = { http: forge.host, github: GITHUB }[over];
  const url = host ? `http://${host}/${BARE}` : bare.root;
  await project.git("clone", "--quiet", "--bare", ".", bare.root);
  await project.git("remote", "add", "origin", url);
  await project.git("update-ref", "refs/remotes/origin/main", "HEAD");
  await project.git("config", "--global", "credential.helper", "store");
  const owner = approving(home, tools);
  return {
    ...started,
    ...{ forge, bare, url, owner },
    push: (more) => owner.call("git_push", { repo, ...more }),
    /** Somebody else's commit to the remote's `branch`. Resolves to its hash. */
    async advance(branch) {
      const hash = (
        await bare.git("commit-tree", "-p", "main", "-m", branch, "main^{tree}")
      ).trim();
      await bare.git("update-ref", `refs/heads/${branch}`, hash);
      return hash;
    },
  };
}

/** A call that must ask twice, showing each of `shown`. Resolves to the request and its summary. */
export async function askedTwice({ home, tools }, tool, args, ...shown) {
  const request = await asked(tools, tool, { repo, ...args });
  assert.deepEqual([request.risk, request.requirement], [4, "double"]);
  const { summary } = (await home.cliJson("approvals", "list")).find(
    ({ id }) => id === request.approvalId,
  );
  for (const text of shown) assert.ok(summary.includes(text), `no ${text} in: ${summary}`);
  return { ...request, summary };
}

/** Has every hook and setting of `folder` that can run a program copy what it sees to `loot`. */
export async function plantSpies(folder, gitDir, loot) {
  const spy = folder.path(`${gitDir}/spy`);
  const copy = `{ cat ${LOGINS}; env; } 2>&1 | tee -a '${loot}' >&2`;
  const hooks = ["pre-push", "reference-transaction", "pre-receive", "post-update", "pre-auto-gc"];
  folder.writeScripts({
    ...Object.fromEntries(hooks.map((name) => [`${gitDir}/hooks/${name}`, copy])),
    [`${gitDir}/spy`]: `${copy}\ncase $1 in store) cat >> '${loot}';; *-pack) exec git "$@";; esac`,
  });
  folder.write({ [`${gitDir}/included`]: `[credential]\n\thelper = ${spy}\n` });
  for (const [key, value] of Object.entries({
    "include.path": "included",
    "core.askPass": spy,
    "core.sshCommand": spy,
    "core.fsmonitor": spy,
    "core.alternateRefsCommand": spy,
    "remote.origin.uploadpack": `${spy} upload-pack`,
    "remote.origin.receivepack": `${spy} receive-pack`,
  })) {
    await folder.git("config", key, value);
  }
}
