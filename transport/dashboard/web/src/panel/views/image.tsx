import { Loaded } from "../../components/loaded";
import { Notice } from "../../components/notice";
import { visibleLine } from "../../lib/text";
import type { PanelProps } from "../panels";
import { useTool } from "../tools";

export function ImagePanel({ path = "" }: PanelProps) {
  const name = visibleLine(path);
  return (
    <Loaded from={useTool("read", { path })}>
      {({ imageUrl }) =>
        imageUrl ? (
          <figure class="card picture">
            <img src={imageUrl} alt={name.slice(name.lastIndexOf("/") + 1)} />
            <figcaption class="body muted mono">{name}</figcaption>
          </figure>
        ) : (
          <Notice tone="warning">{name} is not a PNG, JPEG, GIF or WebP image.</Notice>
        )
      }
    </Loaded>
  );
}
