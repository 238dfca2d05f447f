import { Badge, type Tone } from "../../components/badge";
import { DiffView } from "../../components/diff-view";
import { Disclosure } from "../../components/disclosure";
import { Card, List } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { visibleLine } from "../../lib/text";
import { type GitStatus, useTool } from "../tools";

type File = GitStatus["files"][number];

const LETTERS: Record<string, [string, Tone]> = {
  A: ["Added", "good"],
  "?": ["Untracked", "neutral"],
  D: ["Deleted", "bad"],
  R: ["Renamed", "active"],
  U: ["Conflict", "bad"],
};
const HEADERS = /^diff --git .*\n(index .*\n)?(--- .*\n\+\+\+ .*\n)?/;

function Diff({ repo, path, staged }: { repo: string; path: string; staged: boolean }) {
  return (
    <Loaded from={useTool("git_diff", { repo, paths: [path], staged })}>
      {({ text }) => <DiffView text={(staged ? "Staged\n" : "") + text.replace(HEADERS, "")} />}
    </Loaded>
  );
}

/** git has no diff for a file that it does not track. */
function Content({ path }: { path: string }) {
  return <Loaded from={useTool("read", { path })}>{({ text }) => <DiffView text={text} />}</Loaded>;
}

function Change({ repo, file: { path, index, worktree } }: { repo: string; file: File }) {
  const [words, tone] = LETTERS[index] ?? LETTERS[worktree] ?? ["Modified", "warning"];
  const summary = (
    <>
      <span class="grow clip mono">{visibleLine(path)}</span>
      <Badge tone={tone}>{words}</Badge>
    </>
  );
  return (
    <Disclosure summary={summary}>
      {index === "?" ? (
        <Content path={`${repo}/${path}`} />
      ) : (
        <>
          {index !== " " && <Diff repo={repo} path={path} staged />}
          {worktree !== " " && <Diff repo={repo} path={path} staged={false} />}
        </>
      )}
    </Disclosure>
  );
}

/** A folder that was only guessed shows nothing if it is no repository. */
export function Repository({ repo, isGuess }: { repo: string; isGuess: boolean }) {
  const status = useTool("git_status", { repo });
  if (isGuess && !status.data) return null;
  const branch = status.data && <Badge>{visibleLine(status.data.branch)}</Badge>;
  return (
    <Card title="Working tree" hint={visibleLine(repo)} actions={branch}>
      <Loaded from={status}>
        {({ files }) => (
          <List
            label="Changed files"
            items={files}
            keyOf={({ path, index }) => index + path}
            empty={<p class="body muted">Nothing has changed since the last commit.</p>}
          >
            {(file) => <Change repo={repo} file={file} />}
          </List>
        )}
      </Loaded>
    </Card>
  );
}
