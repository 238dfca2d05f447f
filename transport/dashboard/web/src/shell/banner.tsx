import { call, link } from "../api/client";
import { endDesktopControl, useDesktopEnd } from "../api/desktop";
import { useResource } from "../api/resources";
import { Button } from "../components/button";
import { ErrorNotice, Notice } from "../components/notice";
import { Time } from "../components/time";
import { useStore } from "../lib/store";
import { useAction } from "../lib/use-action";

function DesktopNotice() {
  const endMs = useDesktopEnd();
  const ending = useAction();
  if (endMs === 0) return null;
  return (
    <Notice tone="warning">
      <span class="grow">
        <strong>Desktop control is on</strong> until <Time at={endMs} />. Callers can use your
        screen, mouse and keyboard.
      </span>
      <Button
        label="Turn off desktop control"
        busy={ending.busy}
        onClick={() => ending.run(endDesktopControl)}
      >
        Turn off
      </Button>
      <ErrorNotice error={ending.error} />
    </Notice>
  );
}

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
      {!isOffline && <DesktopNotice />}
    </div>
  );
}
