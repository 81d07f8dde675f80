// The small parts that several views share. A control's id lets it keep the
// focus when its view is drawn again.

function select(id, label, options, value, choose) {
  const box = h("select", { id, onchange: () => choose(box.value) }, options);
  box.value = value ?? "";
  box.title = box.selectedOptions[0]?.text ?? "";
  return h("label.field", h("span", label), box);
}

function workloadOptions(workloads) {
  return groupBy(workloads, (w) => w.package).map((group) =>
    h("optgroup", { label: group[0].package }, group.map((w) => h("option", { value: w.id }, w.label))));
}

// workloadPicker keeps the view's options, and forgets what was sought in the
// last workload. kept lists more fields to keep.
function workloadPicker(...kept) {
  const workloads = allWorkloads();
  const fields = ["view", "side", "metric", "sort", ...kept];
  const choose = (workload) => go({ ...Object.fromEntries(Object.keys(state).filter((name) => !fields.includes(name)).map((name) => [name, ""])), workload });
  const all = workloads.length > 1 && h("option", { value: "" }, `All ${workloads.length} workloads`);
  const value = state.workload ?? (all ? "" : workloads[0]?.id);
  return select("workload", "Workload", [all, workloadOptions(workloads)], value, choose);
}

// choice is a row of buttons for one field of the state. The options are
// [value, text] pairs, and more() returns other fields that a change sets.
function choice(field, label, options, current, more = () => {}) {
  return h(".choice", { role: "group", "aria-label": label }, options.map(([value, text]) =>
    h("button", { id: `${field}-${value}`, "aria-pressed": String(value === current), onclick: () => value !== current && go({ [field]: value, ...more() }) }, text)));
}

function sidePicker(more) {
  return doc.before && choice("side", "Version of the code", [["before", "Before"], ["after", "After"]], currentScope().m.side, more);
}

function searchBox(hint, value, search) {
  const box = h("input.search", { type: "search", placeholder: hint, "aria-label": hint, value, spellcheck: "false", oninput: () => search(box.value) });
  return box;
}

// matcher returns a test for lower-case text that holds every word of a query.
function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.includes(word));
}

// cutAtStart makes an element for a name with a path, whose end tells it apart.
function cutAtStart(tagName, name) {
  return h(`${tagName}.cut-at-start`, { title: name }, h("bdi", name));
}

function toolbar(...controls) {
  return h(".toolbar", controls);
}

function note(text) {
  return text && h("span.note", text);
}

function tag(text, tone) {
  return h("span.tag", { class: tone }, text);
}

function tile(label, value, detail) {
  return h(".tile", h("span.label", label), h("b", value), detail && h("span.note", detail));
}

function section(title, ...content) {
  return h("section", h("h3", title), content);
}

function empty(text) {
  return h("p.empty", text);
}

function lessonOf(cause) {
  return doc.lessons.find((lesson) => lesson.cause === cause);
}

// causeTag takes its colour from causes.css.
function causeTag(cause) {
  const lesson = lessonOf(cause);
  return h("span.tag.cause", { "data-cause": cause, title: lesson && `It allocates because ${lesson.title}.` }, cause);
}

// causeShares returns each cause's allocations, the largest first.
function causeShares(sites) {
  const shares = groupBy(sites, (site) => site.diagnosis.cause).map((same) => ({ cause: same[0].diagnosis.cause, ...totalOf(same) }));
  return largestFirst(shares, (share) => share.allocs);
}

function causeBar(shares) {
  const total = sum(shares, (share) => share.allocs);
  const words = shares.map((share) => `${share.cause} ${percent(share.allocs / total)}`);
  return h(".stack", { role: "img", "aria-label": words.join(", ") || "no allocations" }, shares.map((share, i) => share.allocs > total / 200 &&
    h("i", { "data-cause": share.cause, title: words[i], style: { "flex-grow": (100 * share.allocs) / total } })));
}

// split puts a list beside what is chosen from it.
function split(list, pane) {
  return h(".split", list, pane);
}

// showPane brings a pane into view where a narrow window put it below its list.
function showPane(pane) {
  pane.focus({ preventScroll: true });
  pane.scrollIntoView({ block: "nearest" });
}
