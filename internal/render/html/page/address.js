// Keeps all that is shown in the address, so that a link, a reload and Back
// restore it. A view draws itself from the state, and trusts none of it.

/** The view, the workload, the side, the theme, and what the view has chosen. @type {State} */
let state = {};

/** The state in which each view was left, for its tab to return to. @type {Map<string | undefined, State>} */
const lastStates = new Map();

/** What the address named and the document lacks. @type {{noun: string, name: string}[]} */
let dropped = [];

/** @param {Fields} fields @returns {State} */
function stateOf(fields) {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value || value === 0).map(([name, value]) => [name, String(value)]));
}

/** @param {string} hash @returns {State} */
function fieldsIn(hash) {
  return stateOf(Object.fromEntries(new URLSearchParams(hash.slice(1))));
}

/** Every address has the theme. @param {Fields} fields */
function hashOf(fields) {
  return "#" + new URLSearchParams(/** @type {Record<string, string>} */ (stateOf({ ...fields, theme: state.theme })));
}

/**
 * Returns the address of a view, with the same workload, side, metric and order, and no search.
 * @param {string} view @param {Fields} [fields]
 */
function linkTo(view, fields) {
  const { workload, side, metric } = state;
  return hashOf({ view, workload, side, metric, sort: lastStates.get(view)?.sort, ...fields });
}

/** Returns to a view as it was left, unless it then showed other figures. @param {View} view */
function linkBackTo({ name, showsAll }) {
  const last = lastStates.get(name);
  const { workload, side, metric } = state;
  return linkTo(name, showsAll || (last?.workload === workload && last?.side === side) ? { ...last, workload, side, metric } : {});
}

/** Changes fields of the links that are drawn, or of those to one view. @param {Fields} fields @param {string} [view] */
function relink(fields, view) {
  for (const a of document.querySelectorAll("a[href^='#']")) {
    const linked = fieldsIn(a.getAttribute("href") ?? "");
    if (!view || linked.view === view) a.setAttribute("href", hashOf({ ...linked, ...fields }));
  }
}

/** Changes the state in a new entry of the history, and draws the view again. @param {Fields} fields */
function go(fields) {
  advance(fields);
  drawView();
}

/** Records a step that the view has drawn by itself, in a new entry of the history. @param {Fields} fields */
function advance(fields) {
  const hash = hashOf({ ...state, ...fields });
  writeAddress();
  if (hash !== location.hash) history.pushState(visited, "", hash);
  remember(fields);
}

// Browsers refuse a page that rewrites its address 100 times in 10 seconds, as a
// key that is held down would. After the first writes, it waits for a pause.
const pace = { writes: 50, periodMs: 10_000, pauseMs: 250 };
let [recentWrites, lateWrite] = [0, 0];

/** Records a choice that the view has drawn by itself, in the same entry. @param {Fields} fields */
function remember(fields) {
  state = stateOf({ ...state, ...fields });
  lastStates.set(state.view, state);
  document.getElementById(`tab-${state.view}`)?.setAttribute("href", hashOf(state));
  clearTimeout(lateWrite);
  if (recentWrites < pace.writes) queueMicrotask(writeAddress);
  else lateWrite = setTimeout(writeAddress, pace.pauseMs);
}

/** Forgets a field that names what the document lacks, and has the page say so. @param {string} field @param {string} noun */
function drop(field, noun) {
  const name = state[field];
  if (name) dropped.push({ noun, name });
  remember({ [field]: "" });
}

/** Words what was dropped since the last call. @returns {Content} */
function droppedNotes() {
  const notes = dropped.map(({ noun, name }) => h("p.dropped", { role: "status" },
    `This report has no ${noun} `, h("code", name.length > 200 ? `${name.slice(0, 200)}…` : name), ", which the address names."));
  dropped = [];
  return notes;
}

// An entry of the history is marked, to tell a return to it from a new address.
const visited = "visited";

function writeAddress() {
  const hash = hashOf(state);
  if (hash === location.hash && history.state === visited) return;
  history.replaceState(visited, "", hash);
  recentWrites++;
  setTimeout(() => recentWrites--, pace.periodMs);
}

function followAddress() {
  /** @param {boolean} returning */
  const follow = (returning) => {
    const fields = fieldsIn(location.hash);
    // The theme is the reader's, so Back does not undo it.
    const theme = !returning && (fields.theme === "light" || fields.theme === "dark") ? fields.theme : state.theme;
    state = stateOf({ ...fields, theme });
    drawView();
  };
  addEventListener("popstate", (event) => follow(event.state === visited));
  addEventListener("click", writeAddress, { capture: true });
  follow(false);
}
