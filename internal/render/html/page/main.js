// Starts the page: the heading, the tabs, and the view that the address names.

// viewsOf lists the views that this document has. The first opens by default.
// One that fills the window scrolls inside its own boxes, and one that
// shows all workloads does not depend on the chosen one.
function viewsOf() {
  const workloads = { name: "workloads", title: "Workloads", draw: workloadsView, fills: true, showsAll: true };
  const sites = { name: "sites", title: "Sites", draw: sitesView, fills: true };
  return [
    doc.fix && { name: "patch", title: "Patch", draw: patchView },
    doc.comparison ? { name: "changes", title: "Changes", draw: changesView, showsAll: true } : workloads,
    doc.comparison && { name: "changed", title: "Changed sites", draw: changedSitesView, fills: true },
    sites,
    { name: "source", title: "Source", draw: sourceView, fills: true },
    { name: "flame", title: "Flame graph", draw: flameView, fills: true },
    doc.after.workloads.some(wasFollowed) && { name: "holders", title: "Holders", draw: holdersView },
    doc.after.workloads.some((w) => w.cost) && { name: "cost", title: "Cost", draw: costView },
    { name: "guide", title: "Guide", draw: guideView },
  ].filter(Boolean);
}

function drawView() {
  const views = viewsOf();
  // With one workload there is nothing to choose, so its sites come first.
  const wanted = state.view ?? (!doc.comparison && doc.after.workloads.length === 1 && "sites");
  const view = views.find(({ name }) => name === wanted) ?? views[0];
  const [main, focused] = [document.querySelector("main"), document.activeElement?.id];
  if (state.view !== view.name) drop("view", "view");
  remember({ view: view.name, side: doc.before && state.side === "before" ? "before" : "" });
  if (!allWorkloads().some((w) => w.id === state.workload)) drop("workload", "workload");
  drawTheme();
  fill(document.querySelector("nav"), views.map((tab) =>
    h("a", { id: `tab-${tab.name}`, href: linkBackTo(tab), "aria-current": tab === view && "page" }, tab.title)));
  document.body.classList.toggle("fills", Boolean(view.fills));
  if (main.dataset.view !== view.name) scrollTo(0, 0);
  const content = view.draw();
  fill(main, droppedNotes(), content);
  main.dataset.view = view.name;
  ((focused && document.getElementById(focused)) || main).focus({ preventScroll: true });
}

function drawHeading() {
  const packages = [...new Set(doc.after.workloads.map((w) => w.package))].filter(Boolean);
  const subject = packages.length === 1 ? packages[0] : packages.length ? plural(packages.length, "package") : "";
  const command = doc.command === "measure" ? "" : doc.command;
  document.title = [subject, `unheap ${command}`.trim()].filter(Boolean).join(" · ");
  fill(document.getElementById("subject"), command && tag(command, "accent"), cutAtStart("span", subject));
  const toolchain = document.getElementById("toolchain");
  toolchain.title = toolchain.textContent = [doc.go, doc.goos && `${doc.goos}/${doc.goarch}`, ...(doc.after.build_flags ?? [])].filter(Boolean).join(" ");
}

// problemMessage shows how an error begins, without the go command's "# package"
// headings, and holds the rest.
function problemMessage(problem) {
  const few = 3;
  const lines = problem.error.split("\n").filter((line) => line.trim() && !line.startsWith("# "));
  const text = [h("b", "Not done: "), problem.package && `${problem.package}: `, h("span.error", lines.slice(0, few).join("\n") || problem.error)];
  if (lines.length <= few) return h("p.message.bad", text);
  return h("details.message.bad", h("summary", text, " ", note(`and ${plural(lines.length - few, "more line")}`)), h("pre.block", problem.error));
}

function drawMessages() {
  const idle = doc.packages_without_workloads ?? [];
  fill(document.getElementById("messages"),
    (doc.problems ?? []).map(problemMessage),
    lifeMessages(),
    (doc.warnings ?? []).map((text) => h("p.message.warn", h("b", "Warning: "), prose(text))),
    idle.length > 0 && h("details.message", h("summary", `${plural(idle.length, "package")} without a workload`), idle.join(", ")));
}

function drawTheme() {
  if (state.theme === document.documentElement.dataset.theme) return;
  document.documentElement.dataset.theme = state.theme;
  relink({});
}

function switchTheme() {
  const dark = state.theme ? state.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  remember({ theme: dark ? "light" : "dark" });
  drawTheme();
}

function onShortcut(event) {
  if (event.target.matches(".search, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") document.querySelector(".search")?.select();
  else if (event.key === "?") document.getElementById("tab-guide").click();
  else if (/^[1-9]$/.test(event.key)) document.querySelector("nav").children[event.key - 1]?.click();
  else return;
  event.preventDefault();
}

async function start() {
  try {
    await loadDocument();
  } catch (error) {
    fill(document.querySelector("main"), empty(`This report cannot be read (${error.message}). ` +
      "If the file is whole, open it in a newer browser; if not, write it again with -o."));
    return;
  }
  drawHeading();
  drawMessages();
  document.getElementById("theme").addEventListener("click", switchTheme);
  addEventListener("keydown", onShortcut);
  followAddress();
}

addEventListener("DOMContentLoaded", start);
