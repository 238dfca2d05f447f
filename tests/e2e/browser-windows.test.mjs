// Frames, dialogs, tabs, history, and keeping conversations apart.
import assert from "node:assert/strict";
import { AT_ONCE, assertShows, browsing, referenceOf, Visitor } from "./support/browser.mjs";
import { assertError } from "./support/results.mjs";

const WIDGET = `<input aria-label=Code><p id=out></p>
  <button onclick="out.textContent = 'Paid ' + document.querySelector('input').value">Pay</button>`;

browsing("frames, dialogs and tabs", {}, async (t, started) => {
  const { site, visitor } = started;
  const framed = (url, top = 40) =>
    `<p style="height:${top}px">Outer</p><iframe src="${url}" width=500 height=300
      style="margin-left:70px;border:9px solid;padding:11px"></iframe><p>After</p>`;

  for (const [kind, url] of Object.entries({
    "same-origin frame": site.add(framed(site.add(WIDGET))),
    "cross-site frame, far down": site.add(framed(site.addOther(WIDGET), 3000)),
    "frame in a cross-site frame": site.add(framed(site.addOther(framed(site.add(WIDGET))))),
  })) {
    await t.test(`a ${kind} is read and acted on`, async () => {
      const page = await visitor.open(url);
      assert.match(page, /Outer[\s\S]*Code[\s\S]*Pay[\s\S]*After/);
      await visitor.act("type", referenceOf(page, "textbox"), { text: "42" });
      assertShows(await visitor.act("click", referenceOf(page, "button")), "+ Paid 42");
      assertShows(await visitor.snapshot({ waitFor: "Paid 42", ...AT_ONCE }), "Paid 42");
    });
  }

  await t.test("a selector can follow a frame's reference, and a frame can move on", async () => {
    const inner = site.add(`<a href="${site.addOther("Arrived")}">Next</a>`);
    const page = await visitor.show(framed(inner));
    await visitor.act("click", `${referenceOf(page, "iframe")}/a`);
    assertShows(await visitor.expect("Arrived"), "Outer", "Arrived");
    const old = { action: "click", target: referenceOf(page, "link") };
    assertError(await visitor.failure("act", old), "STALE_REFERENCE");
  });

  await t.test("alert, confirm and prompt are reported and answered", async () => {
    const cases = [
      ["alert", "accept", undefined, "undefined"],
      ["confirm", "accept", undefined, "true"],
      ["confirm", "dismiss", undefined, "false"],
      ["prompt", "accept", "はい", "はい"],
      ["prompt", "accept", undefined, "usual"],
      ["prompt", "dismiss", undefined, "null"],
    ];
    const button = (kind) =>
      `<button id=${kind}s onclick="out.textContent = 'Got ' + ${kind}('Sure?', 'usual')">x</button>`;
    await visitor.show(`<p id=out></p>${["alert", "confirm", "prompt"].map(button).join("")}`);
    for (const [kind, answer, text, expected] of cases) {
      assertShows(await visitor.act("click", `#${kind}s`), kind, "Sure?");
      const blocked = await visitor.failure("act", { action: "click", target: "p" });
      assertError(blocked, "DIALOG_OPEN", /Sure\?/);
      assertShows(await visitor.act(answer, undefined, { text }), `+ Got ${expected}`);
    }
    assertError(await visitor.failure("act", { action: "accept" }), "NOT_FOUND", /dialog/);
  });

  await t.test("a dialog while the page loads blocks neither it nor leaving it", async () => {
    const html = "<script>alert('Early')</script>Loaded";
    assertShows(await visitor.show(html), "Early");
    assertShows(await visitor.act("accept"), "Loaded");
    await visitor.show(html);
    assertShows(await visitor.show("Elsewhere"), "Elsewhere");
  });

  await t.test("a page that asks before it is left can be stayed on, or left", async () => {
    await visitor.show("<input><script>onbeforeunload = (e) => e.preventDefault()</script>");
    await visitor.act("type", "input", { text: "unsaved" });
    assertShows(await visitor.show("Next page"), "beforeunload");
    await visitor.act("dismiss");
    assertShows(await visitor.snapshot(), "unsaved");
    await visitor.show("Next page");
    assertShows(await visitor.act("accept"), "Next page");
  });

  await t.test("a modal <dialog> is all that is offered while it is open", async () => {
    await visitor.show(`<button onclick="d.showModal()">Delete</button>
      <dialog id=d><form method=dialog>Really? <button>No</button></form></dialog>`);
    const opened = await visitor.act("click", "button");
    assert.doesNotMatch(await visitor.snapshot(), /Delete/);
    assertShows(await visitor.act("click", referenceOf(opened, 'button "No"')), '+ [button "Del');
  });

  await t.test("back, forward, reload, redirects and pages that do not open", async () => {
    let loads = 0;
    const counter = site.add((response) => response.end(`Load ${++loads}`));
    await visitor.show("First");
    const redirect = site.add((response) => response.writeHead(302, { Location: counter }).end());
    assertShows(await visitor.open(redirect.replace("http://", "")), counter, "Load 1");
    assertShows(await visitor.open("reload"), "Load 2");
    assertShows(await visitor.open("back"), "First");
    assertShows(await visitor.open("forward"), "Load");
    assertError(await visitor.failure("open", { url: "forward" }), "NOT_FOUND");
    assertShows(await visitor.open(`${site.origin}/absent`), "No such page", "404");
    const broken = site.add((response) => response.destroy());
    assertError(await visitor.failure("open", { url: broken }), "BROWSER", /ERR_EMPTY_RESPONSE/);
    for (const url of ["chrome://version", "javascript:void(0)", `view-source:${counter}`]) {
      assertError(await visitor.failure("open", { url }), "INVALID_ARGUMENTS");
    }
  });

  await t.test("a popup is followed, and its opener is returned to when it closes", async () => {
    const popup = site.add(
      `<button onclick="opener.out.append('Signed in'); window.close()">Allow`,
    );
    await visitor.show(`<p id=out></p><button onclick="window.open('${popup}')">Sign in</button>`);
    const shown = await visitor.act("click", "button");
    assertShows(shown, "[Tab 1: ", "[Tab 2: this one]");
    await visitor.act("click", referenceOf(shown, 'button "Allow"'));
    assertShows(await visitor.expect("Signed in"), '[button "Sign in"]');
  });

  await t.test("tabs are opened, switched and closed", async () => {
    await visitor.show(`<a target=_blank href="${site.addOther("Linked")}">Origin</a>`);
    assertShows(await visitor.act("click", "a"), "Linked");
    const third = await visitor.call("open", { url: site.add("Third"), newTab: true });
    assert.equal(third.text.match(/^\[Tab /gm).length, 3);
    assertShows(await visitor.snapshot({ tab: 1 }), "Origin");
    const { tab } = third.meta;
    await visitor.call("close", { tab });
    assertError(await visitor.failure("snapshot", { tab }), "NOT_FOUND");
    assertError(await visitor.failure("close", { tab }), "NOT_FOUND");
    assertShows(await visitor.snapshot(), "Origin");
  });

  await t.test("conversations share no page, cookie or storage, and closing forgets", async () => {
    const url = site.add(`<body><script>
      document.body.append("Had <", document.cookie, localStorage.mark ?? "", ">");
      document.cookie = "who=me"; localStorage.mark = " stored"; console.log(location.search);
    </script>`);
    const other = new Visitor(started, "other");
    await visitor.open(`${url}?mine`);
    assertShows(await visitor.open("reload"), "Had <who=me stored>");
    assertError(await other.failure("snapshot"), "NOT_READY", /browser_open/);
    const theirs = await other.open(url);
    assertShows(theirs, "Had <>");
    assert.doesNotMatch(theirs, /Tab/);
    for (const format of ["console", "network"]) {
      assert.doesNotMatch(await other.snapshot({ format }), /mine/);
    }
    await visitor.call("close");
    assertError(await visitor.failure("snapshot"), "NOT_READY");
    assertShows(await other.open("reload"), "Had <who=me stored>");
    assertShows(await visitor.open(url), "Had <>");
  });
});
