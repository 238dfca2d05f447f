import type { ComponentChildren } from "preact";
import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { link } from "../api/client";
import { useWaitingCount } from "../api/waiting";
import { ErrorNotice } from "../components/notice";
import { useStore } from "../lib/store";
import { Banner } from "./banner";
import { HOME, PAGES } from "./pages";
import { route } from "./route";
import { Sidebar } from "./sidebar";
import { SignedOut } from "./sign-in";

/** A page that fails to render leaves the others usable. */
function Contained({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary(reportError);
  return error ? <ErrorNotice error={error} /> : children;
}

function Dashboard() {
  const { page: path, id } = useStore(route);
  const page = PAGES.find((each) => each.path === path) ?? HOME;
  const waiting = useWaitingCount();

  useLayoutEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ""}${page.title} · Deskhand`;
    return () => {
      document.title = "Deskhand";
    };
  }, [page, waiting]);

  return (
    <div class="app">
      <Sidebar current={page} waiting={waiting} />
      <main key={`${page.path}/${id}`} tabIndex={-1}>
        <Banner />
        <Contained>
          <page.View id={id} />
        </Contained>
      </main>
    </div>
  );
}

export function App() {
  return useStore(link) === "signed-out" ? <SignedOut /> : <Dashboard />;
}
