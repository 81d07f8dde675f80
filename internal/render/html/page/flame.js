// Draws a flame graph, and lets mouse and keyboard zoom it.

const rowHeight = 21;
const mostBoxes = 2500;

// layOut places the focused box, its ancestors, and the descendants that are at
// least the given share of its width. It gives up if they are too many.
function layOut(focus, least) {
  const placed = [];
  for (let box = focus.parent; box; box = box.parent) placed.push({ box, left: 0, width: 1, above: true });
  const queue = [{ box: focus, left: 0, width: 1 }];
  for (const { box, left } of queue) {
    let x = left;
    for (const child of childrenOf(box)) {
      const width = child.value / focus.value;
      if (width < least) break;
      queue.push({ box: child, left: x, width });
      x += width;
    }
    if (queue.length > mostBoxes && least < 0.5) return null;
  }
  return placed.concat(queue);
}

// shadeOf varies a colour by name, so that neighbours can be told apart.
function shadeOf(label) {
  label.shade ??= [...label.name].reduce((hash, c) => (hash * 31 + c.codePointAt(0)) % 1009, 7) / 1009;
  return label.shade;
}

const ruler = new OffscreenCanvas(1, 1).getContext("2d");

// fitted drops a function's package, and then its receiver or "Benchmark", to fit
// a box. Then it cuts the middle, since names that are alike mostly differ at an end.
function fitted({ text, kind }, pixels) {
  if (pixels < 28) return "";
  const forms = [text, text.replace(/^[\w-]+\./, "")];
  if (kind !== "type") forms.push(forms[1].replace(/^(\(.*\)\.|Benchmark(?=.))/, ""));
  const room = (form) => (pixels - 8) / ruler.measureText(form).width;
  const whole = forms.find((form) => room(form) >= 1);
  if (whole !== undefined) return whole;
  const letters = [...forms.at(-1)];
  const cut = (n) => `${letters.slice(0, Math.ceil(n / 3)).join("")}…${letters.slice(letters.length - Math.floor((2 * n) / 3)).join("")}`;
  let kept = Math.floor(letters.length * room(forms.at(-1)));
  while (kept > 0 && room(cut(kept)) < 1) kept--;
  return cut(kept);
}

// changeOf runs from -1 for a box that is gone to 1 for one that is new.
function changeOf(box) {
  return (box.after - box.before) / Math.max(box.after, box.before);
}

// flameGraph calls choose(box) for the box that is clicked or walked to, and
// puts describe(box) in its status line. The state has the path to the box that is
// zoomed in on, and to the one walked to from there.
function flameGraph(root, { compared, byLife, describe, choose }) {
  const status = h(".flame-status", { role: "status" });
  const canvas = h(".flame", { tabindex: 0, role: "application", onkeydown: onKey,
    "aria-label": "Flame graph. Arrow keys move, Enter zooms in, Escape zooms out." });
  const [boxOf, elementOf] = [new WeakMap(), new Map()];
  let [focus, found] = [boxAt(root, state.zoom), searchFlame(root, "")];
  // A line break alone is the path to the root, from a zoom elsewhere.
  let cursor = state.box ? boxAt(root, state.box) : focus;
  const fields = () => ({ zoom: pathTo(focus), box: cursor === focus ? "" : pathTo(cursor) || "\n" });

  function boxElement({ box, left, width, above }, pixels) {
    const { label } = box;
    const change = compared ? changeOf(box) : 0;
    const element = h(".box", {
      class: [compared ? (change > 0 ? "rose" : "fell") : label.kind, !box.parent && "root", above && "above"].filter(Boolean).join(" "),
      title: label.name,
      "data-cause": !compared && label.cause,
      style: {
        left: `${100 * left}%`, width: `${100 * width}%`, top: `${box.depth * rowHeight}px`,
        "--shade": compared ? Math.sqrt(Math.abs(change)) : shadeOf(label),
      },
    }, fitted(label, width * pixels));
    if (byLife) paintLife(element, box, width * pixels);
    boxOf.set(element, box);
    elementOf.set(box, element);
    return element;
  }

  function draw() {
    const pixels = canvas.clientWidth || 1000;
    const placedUnder = (box) => {
      let placed = null;
      for (let least = 2 / pixels; !placed; least *= 1.5) placed = layOut(box, least);
      return placed;
    };
    const heightOf = (placed) => `${(most(placed, ({ box }) => box.depth) + 1) * rowHeight}px`;
    const [placed, frame, first] = [placedUnder(focus), canvas.parentElement, elementOf.size === 0];
    ruler.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    elementOf.clear();
    fill(canvas, placed.map((place) => boxElement(place, pixels)));
    canvas.style.height = heightOf(placed);
    // The frame keeps the height of the whole graph, so that zooming moves nothing.
    if (focus === root || first) frame.style.height = heightOf(focus === root ? placed : placedUnder(root));
    if (first) reveal(elementOf.get(cursor));
    elementOf.get(cursor)?.classList.add("cursor");
    markMatches();
  }

  function markMatches() {
    canvas.classList.toggle("searching", found.active);
    for (const [box, element] of elementOf) element.classList.toggle("match", found.labels.has(box.label));
  }

  function moveTo(box) {
    if (!box) return;
    elementOf.get(cursor)?.classList.remove("cursor");
    cursor = box;
    if (!elementOf.has(box)) return zoom(box);
    remember(fields());
    elementOf.get(box).classList.add("cursor");
    reveal(elementOf.get(box));
    fill(status, describe(box));
    choose(box);
  }

  function zoom(box) {
    focus = cursor = box;
    advance(fields());
    draw();
    moveTo(box);
  }

  function onKey(event) {
    const sibling = (step) => cursor.parent?.children[cursor.parent.children.indexOf(cursor) + step];
    const action = {
      ArrowDown: () => moveTo(childrenOf(cursor)[0]),
      ArrowUp: () => moveTo(cursor.parent),
      ArrowLeft: () => moveTo(sibling(-1)),
      ArrowRight: () => moveTo(sibling(1)),
      Enter: () => zoom(cursor),
      Escape: () => zoom(root),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  canvas.addEventListener("click", ({ target }) => boxOf.has(target) && zoom(boxOf.get(target)));
  canvas.addEventListener("mouseover", ({ target }) => fill(status, describe(boxOf.get(target) ?? cursor)));
  canvas.addEventListener("mouseleave", () => fill(status, describe(cursor)));
  onResize(canvas, draw);
  remember(fields());
  fill(status, describe(cursor));
  choose(cursor);
  return {
    element: h(".card.flame-card", h(".scroll", canvas), status),
    reset: () => zoom(root),
    search(query) {
      found = searchFlame(root, query);
      markMatches();
      return found;
    },
  };
}
