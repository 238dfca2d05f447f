// Prints results as Markdown.

/** Three significant digits, which is more than a shared machine repeats. */
export function figure(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

export function ratio(value: number, reference: number | undefined): string {
  return reference ? `${figure(Number((value / reference).toFixed(2)))}x` : "";
}

/** Reports a contender that broke or answered wrongly, fails the run, and returns its table row. */
export function failedRow(name: string, error: unknown): string[] {
  console.error(`bench: ${name}: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
  return [name, "failed"];
}

export function printTable(title: string, note: string, head: string[], rows: string[][]): void {
  const widths = head.map((_, at) => Math.max(...[head, ...rows].map((r) => r[at]?.length ?? 0)));
  const line = (cells: string[]) => {
    const padded = widths.map((width, at) =>
      at === 0 ? (cells[at] ?? "").padEnd(width) : (cells[at] ?? "").padStart(width),
    );
    return `| ${padded.join(" | ")} |`;
  };
  const rule = widths.map((width, at) => (at === 0 ? "-" : ":").padStart(width, "-"));
  console.log(`\n## ${title}\n\n${note}\n\n${[head, rule, ...rows].map(line).join("\n")}`);
}
