// Merges stacks into the tree that a flame graph draws. A box holds its samples,
// and is divided only when it is wide enough to show, so size costs little.

// A label is what boxes are merged by: a function, or the type that is allocated.
const labels = [];
const labelNumbers = new Map();

function labelNumber(key, make) {
  return cached(labelNumbers, key, () => labels.push(make()) - 1);
}

// kindOf picks a frame's colour. CPU stacks name the work of the allocator and
// the collector in frames of their own.
function kindOf(m, frame) {
  if (doc.work_frames.includes(frame.function)) return "memory";
  if (isOwn(m, frame)) return "own";
  return !frame.file || frame.function.startsWith("runtime.") ? "runtime" : "library";
}

function frameLabels(m) {
  m.frameLabels ??= m.frames.map((frame) => labelNumber(`f ${frame.function}`, () => ({
    name: frame.function,
    text: shortName(frame.function) || "(unknown)",
    kind: kindOf(m, frame),
    harness: /^(testing\.|runtime\.(main|goexit)$)/.test(frame.function),
  })));
  return m.frameLabels;
}

// A sample is a stack and its weight. Its path holds label numbers from the
// outermost, and its frames the frame of each, apart from a last one for a type.
// If folded, a function that is called again takes the place of its first call,
// and the labels that this leaves out are kept for a search.
function sampleOf(m, stack, value, folded, site) {
  const labelOf = frameLabels(m);
  const [path, frames, leftOut, all] = [[], [], [], framesOf(m, stack)];
  const start = all.findIndex((frame) => !labels[labelOf[frame]].harness);
  for (let i = Math.max(start, 0); i < all.length; i++) {
    const again = folded ? path.indexOf(labelOf[all[i]]) : -1;
    if (again >= 0) {
      leftOut.push(...path.splice(again));
      frames.length = again;
    }
    path.push(labelOf[all[i]]);
    frames.push(all[i]);
  }
  if (site) {
    const { type, cause } = site.diagnosis;
    path.push(labelNumber(`t ${cause} ${type}`, () => ({ name: `${type} (${cause})`, text: type || "(unknown type)", kind: "type", cause })));
  }
  return { m, frames, path, leftOut, value, site };
}

function allocationSamples(m, sites, metric, folded) {
  return sites.flatMap((site) => site.stacks
    .map((part) => sampleOf(m, part.stack, perOp(site.workload, metric === "bytes" ? part.bytes : part.count), folded, site))
    .filter((sample) => sample.value > 0));
}

// flameRoot makes a tree that starts at the outermost calls, or if inverted at
// the innermost.
function flameRoot(samples, inverted) {
  return flameBox({ name: "all", text: "all", kind: "root" }, samples, { depth: -1, inverted }, null);
}

function flameBox(label, samples, { depth, inverted }, parent) {
  const box = { label, samples, parent, inverted, depth: depth + 1, value: 0, before: 0, after: 0 };
  for (const sample of samples) {
    box.value += sample.value;
    box[sample.m.side] += sample.value;
  }
  return box;
}

// indexIn returns where in a sample's path the boxes at a depth are.
function indexIn(sample, depth, inverted) {
  return inverted ? sample.path.length - depth : depth - 1;
}

function childrenOf(box) {
  if (!box.children) {
    const labelOf = (sample) => sample.path[indexIn(sample, box.depth + 1, box.inverted)];
    const groups = groupBy(box.samples.filter((sample) => sample.path.length > box.depth), labelOf);
    box.children = largestFirst(groups.map((same) => flameBox(labels[labelOf(same[0])], same, box, box)), (child) => child.value);
  }
  return box.children;
}

// pathTo names a box by the labels from the root to it, one on each line.
function pathTo(box) {
  return box.parent?.parent ? `${pathTo(box.parent)}\n${box.label.name}` : box.parent ? box.label.name : "";
}

// boxAt follows a path as far as the tree has it.
function boxAt(root, path) {
  let box = root;
  for (const name of path ? path.split("\n") : []) {
    const child = childrenOf(box).find(({ label }) => label.name === name);
    if (!child) break;
    box = child;
  }
  return box;
}

// placeOf returns the line that a sample was on in a box.
function placeOf(sample, box) {
  return sample.m.frames[sample.frames[indexIn(sample, box.depth, box.inverted)]] ?? sample.site?.diagnosis;
}

// searchFlame returns the labels that match, and the share of the samples that
// pass through any, with the part of it that folding hides. A bar separates
// alternatives.
function searchFlame(root, query) {
  const tests = query.split("|").filter((part) => part.trim()).map(matcher);
  const matches = labels.map((label) => tests.some((test) => test(label.name.toLowerCase())));
  const has = (path) => path.some((label) => matches[label]);
  const share = (test) => tests.length && sum(root.samples, (sample) => (test(sample) ? sample.value : 0)) / root.value;
  const hidden = share((sample) => has(sample.leftOut) && !has(sample.path));
  return { active: tests.length > 0, labels: new Set(labels.filter((_, i) => matches[i])), share: share((sample) => has(sample.path)) + hidden, hidden };
}
