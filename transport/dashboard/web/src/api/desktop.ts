import { useLayoutEffect, useState } from "preact/hooks";
import { call } from "./client";
import { useResource } from "./resources";

/** Timers stand still while the computer sleeps, so one long wait could end late. */
const RECHECK_MS = 30_000;
/** The setting can be larger than any date. */
const LAST_DATE_MS = 8.64e15;

/** When desktop control ends, or 0 while it is off. The gateway pushes nothing when time is up. */
export function useDesktopEnd(): number {
  const settings = useResource("config.show", {}).data;
  const untilMs = settings?.tools.features.computer ? settings.computer.untilMs : 0;
  const [checks, setChecks] = useState(0);
  const leftMs = untilMs - Date.now();
  useLayoutEffect(() => {
    if (leftMs <= 0) return;
    const timer = setTimeout(() => setChecks(checks + 1), Math.min(leftMs, RECHECK_MS));
    return () => clearTimeout(timer);
  }, [untilMs, checks]);
  return leftMs > 0 ? Math.min(untilMs, LAST_DATE_MS) : 0;
}

export function endDesktopControl(): Promise<unknown> {
  return call("desktop.allow", { minutes: 0 });
}
