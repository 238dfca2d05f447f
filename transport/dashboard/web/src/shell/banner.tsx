import { call, link } from "../api/client";
import { useResource } from "../api/resources";
import { Button } from "../components/button";
import { ErrorNotice, Notice } from "../components/notice";
import { useStore } from "../lib/store";
import { useAction } from "../lib/use-action";

export function Banner() {
  const isOffline = useStore(link) === "offline";
  const isPaused = useResource("gateway.status", {}).data?.paused;
  const resuming = useAction();
  const resume = () => resuming.run(() => call("gateway.pause", { paused: false }));
  return (
    <div class="banner">
      {isOffline && (
        <Notice tone="bad">
          <span>
            <strong>Disconnected.</strong> Trying to reach the gateway again. If it is stopped, run{" "}
            <code>deskhand start</code>.
          </span>
        </Notice>
      )}
      {!isOffline && isPaused && (
        <Notice tone="warning">
          <span class="grow">
            <strong>Paused.</strong> Every call is refused. Jobs go on.
          </span>
          <Button busy={resuming.busy} onClick={resume}>
            Resume
          </Button>
          <ErrorNotice error={resuming.error} />
        </Notice>
      )}
    </div>
  );
}
