interface Props {
  label: string;
  value: string | number;
  alarm?: boolean;
  href?: string;
}

export function Tile({ label, value, alarm, href }: Props) {
  const Tag = href ? "a" : "div";
  return (
    <Tag class="card tile" href={href} data-tone={alarm ? "warning" : undefined}>
      <span class="muted">{label}</span> <strong>{value}</strong>
    </Tag>
  );
}
