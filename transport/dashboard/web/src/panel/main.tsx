import { render } from "preact";
import { type Loadable, Loaded } from "../components/loaded";
import { Frame } from "./frame";
import { connect } from "./host";
import { type Opening, replyOf } from "./tools";

let isOpen = false;

/** Only the first outcome counts: a host may also pass on those of the panel's own calls. */
function show(opening: Loadable<Opening>): void {
  if (isOpen) return;
  isOpen = opening.data !== undefined;
  render(
    <main class="stack tight">
      <Loaded from={opening}>{(data) => <Frame opening={data} />}</Loaded>
    </main>,
    document.body,
  );
}

show({});
connect({
  onResult(result) {
    try {
      show({ data: replyOf<Opening>(result) });
    } catch (error) {
      show({ error: error as Error });
    }
  },
  onCancelled: () => show({ error: new Error("The call was cancelled.") }),
  onTeardown: () => render(null, document.body),
}).catch((error: Error) => show({ error }));
