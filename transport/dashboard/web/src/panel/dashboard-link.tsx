import { Button, type ButtonProps } from "../components/button";
import { Notice } from "../components/notice";
import { useAction } from "../lib/use-action";
import { openLink } from "./host";

interface Props extends Pick<ButtonProps, "tone" | "children"> {
  /** Empty if the dashboard is off. */
  base: string;
  page: string;
}

/** The address holds no credential. It is shown if the host will not open it. */
export function DashboardLink({ base, page, ...button }: Props) {
  const opening = useAction();
  const url = `${base}#/${page}`;
  if (!base) return null;
  return (
    <>
      <Button icon="outside" onClick={() => opening.run(() => openLink(url))} {...button} />
      {opening.error && (
        <Notice tone="neutral">
          Open this on the gateway's computer: <code>{url}</code>
        </Notice>
      )}
    </>
  );
}
