import { setSetting } from "../../api/client";
import { Switch } from "../../components/controls";
import { Card } from "../../components/layout";
import { ErrorNotice } from "../../components/notice";
import { useAction } from "../../lib/use-action";

const OUTCOMES = {
  onTimeout: "Ran out of time",
  onNonZeroExit: "Failed",
  onEmptyOutput: "Said and changed nothing",
  onNoChanges: "Changed nothing",
  onRateLimit: "Hit a limit",
  onCommandNotFound: "Is not installed",
  onAuthError: "Is logged out",
  onSafetyBlock: "Refused on safety grounds",
  onApprovalRequired: "Was denied a permission",
};

export function FallbackPolicy({ policy }: { policy: Record<string, boolean> }) {
  const saving = useAction();
  return (
    <Card title="Fallback policy" hint="The next agent tries after one that:">
      <div class="body stack tight">
        {Object.entries(OUTCOMES).map(([key, words]) => (
          <div key={key} class="cluster">
            <span class="grow">{words}</span>
            <Switch
              label={words}
              value={policy[key] ?? false}
              onChange={(on) => saving.run(() => setSetting(`autopilot.fallbackPolicy.${key}`, on))}
            />
          </div>
        ))}
        <ErrorNotice error={saving.error} />
      </div>
    </Card>
  );
}
