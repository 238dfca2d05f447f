import { useState } from "preact/hooks";
import { useResource } from "../../api/resources";
import { Segments } from "../../components/controls";
import { Card } from "../../components/layout";
import { ErrorNotice } from "../../components/notice";
import { shortTime } from "../../components/time";
import { counted } from "../../lib/text";
import type { Chart } from "../../model";

const BUCKETS = 60;
const SPANS_IN_HOURS = { 1: "Hour", 24: "Day", 168: "Week" };
const HOUR_MS = 3_600_000;

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
const tally = (calls: number, errors: number) =>
  `${counted(calls, "call")}, ${counted(errors, "error")}`;

function Bars({ chart: { calls, errors, startMs, bucketMs } }: { chart: Chart }) {
  const most = Math.max(1, ...calls);
  const height = (count: number) => (count > 0 ? `max(2px, ${(100 * count) / most}%)` : "0");
  return (
    <>
      {calls.map((count, bucket) => {
        const failed = errors[bucket] ?? 0;
        const time = shortTime(new Date(startMs + bucket * bucketMs));
        return (
          <div key={bucket} title={`${time}: ${tally(count, failed)}`}>
            <div class="calls" style={{ height: height(count) }} />
            <div class="errors" style={{ height: height(failed) }} />
          </div>
        );
      })}
    </>
  );
}

export function CallChart() {
  const [hours, setHours] = useState("1");
  const bucketMs = (Number(hours) * HOUR_MS) / BUCKETS;
  const { data, error } = useResource("audit.chart", { buckets: BUCKETS, bucketMs });
  const totals = data ? tally(sum(data.calls), sum(data.errors)) : "Counting…";
  return (
    <Card
      title="Calls and errors"
      hint={totals}
      actions={<Segments label="Span" value={hours} choices={SPANS_IN_HOURS} onChange={setHours} />}
    >
      <ErrorNotice error={error} />
      <div class="body">
        <div class="chart" role="img" aria-label={`Chart over time: ${totals}`}>
          {data && <Bars chart={data} />}
        </div>
        <div class="cluster muted small">
          <span class="grow">{data && shortTime(new Date(data.startMs))}</span>
          Now
        </div>
      </div>
    </Card>
  );
}
