// Unpacks the document, and looks things up in it.

// doc is the Go type document, with its indexes turned into references.
let doc;

async function loadDocument() {
  const packed = atob(document.getElementById("data").content.textContent.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);
  doc = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
  if (doc.before) link(doc.before, "before");
  link(doc.after, "after");
  for (const change of doc.comparison?.changes ?? []) change.id = workloadID(change);
  nameSites();
}

function link(m, side) {
  m.side = side;
  m.files = new Map(groupBy(m.excerpts, fileKey).map((excerpts) => [fileKey(excerpts[0]), excerpts]));
  m.mainModules = new Set(m.modules.filter((module) => module.main).map((module) => module.path));
  m.siteFolders = new Set(m.diagnoses.filter((diagnosis) => diagnosis.file).map(folderKey));
  for (const w of m.workloads) {
    w.id = workloadID(w);
    for (const site of w.sites) {
      site.diagnosis = m.diagnoses[site.diagnosis];
      site.workload = w;
    }
  }
}

function workloadID(w) {
  return `${w.package} ${w.name} ${w.procs}`;
}

// allWorkloads lists those of both sides, and those that only a budget knows.
function allWorkloads() {
  const all = [doc.after.workloads, doc.before?.workloads ?? [], doc.comparison?.changes ?? []].flat();
  return groupBy(all, (w) => w.id).map((same) => same[0]);
}

function hasOps(w) {
  return w.kind === "benchmark" || w.kind === "allocs-per-run" || isCalls(w);
}

function isCalls(w) {
  return w.kind === "call" || w.kind === "request";
}

function fileKey(place) {
  return `${place.module} ${place.file}`;
}

function lineKey(place) {
  return `${fileKey(place)} ${place.line}`;
}

function folderKey(place) {
  return `${place.module} ${place.file.slice(0, place.file.lastIndexOf("/") + 1)}`;
}

// isOwn reports whether a place is in the user's code, where all sites are.
function isOwn(m, place) {
  return m.mainModules.has(place.module) || m.siteFolders.has(folderKey(place));
}

function pathOf(m, place) {
  const bare = !place.module || place.module === "std" || m.mainModules.has(place.module);
  return bare ? place.file : `${place.module}/${place.file}`;
}

// placeIn words a place, with path for its file. Line 0 is one that is in doubt.
function placeIn(path, place) {
  if (!place.file) return "outside your code";
  return place.line ? `${path}:${place.line}` : path;
}

function where(m, place) {
  return placeIn(pathOf(m, place), place);
}

function briefWhere(place) {
  return placeIn(baseName(place.file), place);
}

function excerptAt(m, place) {
  return m.files.get(fileKey(place))?.find((e) => e.line <= place.line && place.line < e.line + e.lines.length);
}

function lineAt(m, place) {
  const excerpt = excerptAt(m, place);
  return excerpt?.lines[place.line - excerpt.line];
}

// framesOf returns a stack's frame numbers, outermost first.
function framesOf(m, stack) {
  const frames = [];
  for (; stack >= 0; stack -= m.stack_up[stack]) frames.push(m.stack_frame[stack]);
  return frames.reverse();
}
