// Acting on pages: forms, keys, the pointer, waiting, and what an action replies.
import assert from "node:assert/strict";
import { AT_ONCE, assertShows, bodyOf, browsing, referenceOf } from "./support/browser.mjs";
import { assertError } from "./support/results.mjs";

const FORM = `<title>Sign up</title><h1>Join</h1><form action="/joined">
  <p><label>Name <input name=name value=Nobody></label>
  <p><label for=pw>Password</label><input id=pw type=password name=pw>
  <p><textarea name=note placeholder=Note></textarea>
  <p><select name=size aria-label=Size><option value=s>Small<option value=l>Large</select>
  <select name=tag aria-label=Tags multiple><option>a<option>b<option>c</select>
  <p><label><input type=checkbox name=news style="display:none"> News</label>
  <label><input type=radio name=plan value=pro> Pro</label>
  <p><input type=date name=day aria-label=Day> <input type=number name=age aria-label=Age>
  <p><button>Send</button></form>`;

const APP = `<title>App</title><nav><a href="/app/list">List</a></nav><main>Welcome</main><script>
  const main = document.querySelector("main");
  document.querySelector("a").onclick = async (event) => {
    event.preventDefault();
    history.pushState({}, "", event.target.href);
    main.innerHTML = await (await fetch("/items")).text();
    document.title = "Items";
  };
  onpopstate = () => { main.textContent = "Welcome back"; };
</script>`;

browsing("acting on pages", {}, async (t, { site, visitor }) => {
  const refused = (action, target, args) =>
    visitor.failure("act", { action, target, ...AT_ONCE, ...args });

  await t.test("a form is filled in by reference and sent", async () => {
    const echo = (response, { url }) => response.end(`<title>Joined</title>${url}`);
    site.add(echo, "/joined");
    const page = await visitor.show(FORM);
    assertShows(page, "Sign up | http://", "# Join", '[textbox "Name" = "Nobody"]', "Small|Large");
    const act = (action, words, args) => visitor.act(action, referenceOf(page, words), args);
    assertShows(await act("type", 'textbox "Name"', { text: "Ada" }), '+ [textbox "Name" = "Ada"]');
    assert.doesNotMatch(await act("type", "password", { text: "opensesame" }), /opensesame/);
    await act("type", 'textbox "Note"', { text: "one\ntwo" });
    await act("select", 'select "Size"', { text: "Large" });
    await act("select", 'select "Tags"', { values: ["a", "c"] });
    assertShows(await act("click", "checkbox"), '[checkbox "News" checked]');
    await act("click", "radio");
    await act("type", "date", { text: "2030-12-31" });
    await act("type", "number", { text: "36" });
    assertShows(
      await act("click", 'button "Send"'),
      "Joined | ",
      "name=Ada&pw=opensesame&note=one%0D%0Atwo&size=l&tag=a&tag=c&news=on&plan=pro&day=2030-12-31&age=36",
    );
  });

  await t.test("a field can be emptied, and Enter sends its form", async () => {
    await visitor.show(FORM);
    assertShows(await visitor.act("type", "[name=name]", { text: "" }), '+ [textbox "Name"]');
    assertShows(await visitor.act("type", "#pw", { text: "x", submit: true }), "name=&pw=x&");
  });

  await t.test("input that does not fit is refused with the reason", async () => {
    await visitor.show(FORM);
    const invalid = "INVALID_ARGUMENTS";
    assertError(await refused("select", "select", { text: "Huge" }), "NOT_FOUND", /Small\|Large/);
    assertError(await refused("type", "button", { text: "x" }), invalid, /takes no text/);
    assertError(await refused("type", "[name=age]", { text: "old" }), invalid, /number/);
    assertError(await refused("type", "[name=day]", { text: "today" }), invalid, /2030-12-31/);
    assertError(await refused("type", "#pw"), invalid, /text/);
    assertError(await refused("click"), invalid, /target/);
    assertError(await refused("click", "<<"), invalid, /selector/);
    assertError(await refused("press", undefined, { text: "Entr" }), invalid, /Enter/);
  });

  await t.test("a form that the browser will not send says why", async () => {
    await visitor.show("<form><input required aria-label=City><button>Send</button></form>");
    assertShows(await visitor.act("click", "button"), '[textbox "City" invalid: ');
  });

  await t.test("Japanese text is shown, typed and searched", async () => {
    const page = await visitor.show(`<title>注文</title><label>お名前<input></label>
      <button onclick="out.textContent = document.querySelector('input').value + '様'">送信</button>
      <p id=out></p>`);
    assertShows(page, "注文 | ");
    await visitor.act("type", referenceOf(page, 'textbox "お名前"'), { text: "𠮷田 はな🌸" });
    assertShows(await visitor.act("click", referenceOf(page, 'button "送信"')), "+ 𠮷田 はな🌸様");
    assert.equal(bodyOf(await visitor.snapshot({ query: "様" })), "𠮷田 はな🌸様");
  });

  await t.test("a single-page app is followed through its routes", async () => {
    site.add("<ul><li>Apples<li>Pears</ul>", "/items");
    const page = await visitor.show(APP);
    const reply = await visitor.act("click", referenceOf(page, 'link "List"'));
    assert.equal(reply.trim(), `Items | ${site.origin}/app/list\n- Welcome\n+ Apples\n+ Pears`);
    assertShows(await visitor.open("back"), "Welcome back");
  });

  await t.test("an action replies with only what changed", async () => {
    await visitor.show(`<p>Stays</p><p id=n>0</p><button onclick="n.textContent++">Add</button>`);
    assert.equal(bodyOf(await visitor.act("click", "button")), "- 0\n+ 1");
    assert.equal(bodyOf(await visitor.act("click", "button")), "- 1\n+ 2");
    assert.match(bodyOf(await visitor.act("click", "p")), /^\[Nothing .* changed\.\]$/);
  });

  await t.test("keys, chords and editable text", async () => {
    await visitor.show(`<input id=a value=old><input id=b><div contenteditable>draft</div>`);
    for (const text of ["Control+a", "n", "Shift+e", "+", "w", "Backspace", "Tab"]) {
      await visitor.act("press", text === "Control+a" ? "#a" : undefined, { text });
    }
    await visitor.act("press", undefined, { text: "7" });
    await visitor.act("type", "div", { text: "final" });
    assertShows(await visitor.snapshot(), '= "nE+"', '= "7"', '= "final"');
  });

  await t.test("each kind of click, and hovering", async () => {
    await visitor.show(`<style>i { display: none } b:hover + i { display: block }</style>
      <body style="margin:0"><div style="height:99px" onclick="log.append(event.isTrusted, ' ')"
        ondblclick="log.append('double ')" oncontextmenu="log.append('menu'); return false">Pad</div>
      <p id=log></p><b>Help</b><i>A tip</i>`);
    assertShows(await visitor.act("click", undefined, { x: 20, y: 20 }), "+ true");
    assertShows(await visitor.act("doubleClick", "div"), "+ true true true double");
    assertShows(await visitor.act("rightClick", "div"), "double menu");
    assertShows(await visitor.act("hover", "b"), "+ A tip");
  });

  await t.test("the page and a box in it scroll, and a far element is reached", async () => {
    await visitor.show(`<div id=box style="height:50px;overflow:auto"><p style="height:999px">In</div>
      <p style="height:5000px">Tall</p><button onclick="this.textContent='Hit'">Far</button>`);
    await visitor.act("scroll", "#box", { y: 70 });
    await visitor.act("scroll");
    assert.deepEqual(await visitor.evaluate("[box.scrollTop, scrollY]"), [70, 600]);
    assertShows(await visitor.act("click", "button"), '+ [button "Hit"]');
  });

  await t.test("an action waits until its element is there, enabled and uncovered", async () => {
    const button = `<button onclick="this.textContent='Hit'"`;
    const cover = `<div id=veil style="position:fixed;inset:0">Cookies?</div>`;
    const cases = [
      ["<p id=p>", `p.innerHTML = ${JSON.stringify(`${button}>Go`)}`, "NOT_FOUND", /button/],
      [`${button} id=b hidden>Go</button>`, "b.hidden = false", "NOT_READY", /not visible/],
      [`${button} id=b disabled>Go</button>`, "b.disabled = false", "NOT_READY", /disabled/],
      [`${button}>Go</button>${cover}`, "veil.remove()", "NOT_READY", /covered by.*Cookies/],
    ];
    for (const [html, change, code, cause] of cases) {
      const { url, release } = site.hold();
      // Unlike a fetch, an event stream is not waited for.
      await visitor.show(`${html}<script>
        new EventSource("${url}").onerror = () => setTimeout(() => { ${change} }, 100)</script>`);
      assertError(await refused("click", "button"), code, cause);
      release();
      assertShows(await visitor.act("click", "button"), '+ [button "Hit"]');
    }
  });

  await t.test("a snapshot waits for text to come or go", async () => {
    await visitor.show(`<p id=p>Idle</p><button onclick="p.textContent = 'Saving';
      setTimeout(() => p.textContent = 'Saved', 200)">Save</button>`);
    const early = await visitor.failure("snapshot", { waitFor: "Saved", ...AT_ONCE });
    assertError(early, "NOT_FOUND", /Saved/);
    await visitor.act("click", "button");
    assertShows(await visitor.expect("Saving", { gone: true }), "Saved");
  });

  await t.test("a reference lasts as long as its element, and never names another", async () => {
    const html = `<button onclick="this.outerHTML = '<button>Twin</button>'">Once</button>`;
    const once = referenceOf(await visitor.show(html), "button");
    assert.equal(referenceOf(await visitor.snapshot(), "button"), once);
    const twin = referenceOf(await visitor.act("click", once), 'button "Twin"');
    assertError(await refused("click", once), "STALE_REFERENCE", /browser_snapshot/);
    await visitor.open("reload");
    for (const old of [once, twin]) assertError(await refused("click", old), "STALE_REFERENCE");
    assertShows(await visitor.snapshot(), '[button "Once"]');
  });

  await t.test("shadow DOM is read, waited for and acted on", async () => {
    const page = await visitor.show(`<x-card><b>Slotted</b></x-card><script>
      const root = document.querySelector("x-card").attachShadow({ mode: "open" });
      root.innerHTML = "<h2><slot></slot></h2><input aria-label=Inner><button>Copy</button><p></p>";
      root.querySelector("button").onclick = () =>
        root.querySelector("p").append("Got ", root.querySelector("input").value);</script>`);
    assertShows(page, "## Slotted");
    await visitor.act("type", referenceOf(page, 'textbox "Inner"'), { text: "it" });
    assertShows(await visitor.act("click", "button"), "+ Got it");
    assertShows(await visitor.snapshot({ waitFor: "Got it", ...AT_ONCE }), "Got it");
  });

  await t.test("controls inside other controls can be reached", async () => {
    const page =
      await visitor.show(`<div role=combobox aria-label=City><input aria-label=Find></div>
      <div role=tab>Notes <button onclick="this.parentNode.remove()">Close</button></div>`);
    const typed = await visitor.act("type", referenceOf(page, 'textbox "Find"'), { text: "Oslo" });
    assertShows(typed, '= "Oslo"');
    assertShows(await visitor.act("click", referenceOf(page, 'button "Close"')), "- [tab");
  });
});
