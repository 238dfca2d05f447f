// grep and glob against ripgrep while the project changes. SEARCH_SEEDS=7,8 runs other seeds.
import { dirname } from "node:path";
import { Random } from "./support/random.mjs";
import { startSearcher } from "./support/search.mjs";
import { Changer } from "./support/search-changes.mjs";
import { test } from "./support/test.mjs";

const SEEDS = (process.env.SEARCH_SEEDS ?? "1,2,3").split(",");
const STEPS = 50;

async function followChanges(t, seed, git) {
  const started = await startSearcher(t, { "package.json": "{}\n" }, { git });
  if (!started) return;
  const { home, search } = started;
  const random = new Random(`${seed} ${git}`);
  const changer = new Changer(home, random);
  for (let count = 0; count < 20; count++) changer.change(count % 2 ? "create" : "createFolders");

  try {
    for (let step = 1; step <= STEPS; step++) {
      // The first steps race with the listing and the indexer.
      if (step % 5 === 0) await search.indexed();
      random.some(3, () => changer.change());
      changer.change();
      // Whichever call comes first is the one that must notice.
      if (random.oneIn(2)) await search.grep(...changer.query());
      const names = await search.glob(changer.pattern());
      // Without git, a folder further down may count as a project of its own.
      const folders = names
        .map(dirname)
        .filter((name) => name !== "." && (git || !name.includes("/")));
      const folder = folders.length > 0 && random.oneIn(3) ? random.pick(folders) : undefined;
      const [query, options] = changer.query();
      await search.grep(query, { ...options, folder });
    }
  } catch (cause) {
    const changes = changer.log.slice(-12).join("\n");
    throw new Error(`SEARCH_SEEDS=${seed}: ${cause.message}\nThe last changes:\n${changes}`, {
      cause,
    });
  }
}

for (const seed of SEEDS) {
  for (const git of [true, false]) {
    test(`searches equal ripgrep under random changes, ${git ? "with" : "without"} git, seed ${seed}`, (t) =>
      followChanges(t, seed, git));
  }
}
