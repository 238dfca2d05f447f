import { Empty } from "../../components/layout";
import { Loaded } from "../../components/loaded";
import { visible, visibleLine } from "../../lib/text";
import { useTool } from "../tools";

// Told apart by their words, as a host need not pass on the code of a protocol error.
const NO_PAGE = /has no page open\. (?:Call browser_open\.)?(.*)/;
const TURNED_OFF = /is turned off|has limited this client/;

export function BrowserPanel() {
  const shot = useTool("browser_screenshot", {});
  const failure = shot.error?.message ?? "";
  const noPage = NO_PAGE.exec(failure);
  if (noPage) {
    return (
      <div class="card">
        <Empty icon="browser" title="No page is open">
          {visible(noPage[1] || "A page that this conversation opens shows here after Refresh.")}
        </Empty>
      </div>
    );
  }
  if (TURNED_OFF.test(failure)) {
    return (
      <div class="card">
        <Empty icon="browser" title="The browser tools are off">
          The owner can turn them on in the dashboard, under Tools or in this client's limits.
        </Empty>
      </div>
    );
  }
  return (
    <Loaded from={shot}>
      {({ imageUrl, title, url }) => (
        <figure class="card picture">
          <img src={imageUrl} alt="The browser's page" />
          <figcaption class="body">
            <strong>{visibleLine(title)}</strong>
            <p class="muted mono">{visibleLine(url)}</p>
          </figcaption>
        </figure>
      )}
    </Loaded>
  );
}
