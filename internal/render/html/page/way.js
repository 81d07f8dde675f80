// Explains a site: why it allocates, what to do, and its way to the heap.

function siteLink(m, diagnosis, fields) {
  return linkTo("sites", { side: doc.before && m.side, site: diagnosis.group, ...fields });
}

function placeLink(m, place) {
  if (!excerptAt(m, place)) return h("span.place", where(m, place));
  return h("a.place", { href: linkTo("source", { side: doc.before && m.side, file: fileKey(place), line: place.line }) }, where(m, place));
}

function branchWords(branch) {
  if (!branch || branch.taken) return "";
  const which = `(${branch.text}, line ${branch.line})`;
  return branch.taken === false
    ? ` This workload never took that branch ${which}, and pays for it all the same.`
    : ` That step is in a branch ${which}, but the allocation happens whether or not it is taken.`;
}

function reasonOf(way) {
  return h("p.reason", prose(way.reason + branchWords(way.branch)));
}

function adviceOf(diagnosis) {
  return [
    (diagnosis.notes ?? []).map((text) => h("p.note", prose(text))),
    diagnosis.advice && h(".advice",
      h("b", diagnosis.fix_kind ? `Fix: ${diagnosis.fix_kind}` : "Advice"),
      h("p", prose(diagnosis.advice + (diagnosis.rule ? " `unheap fix` can do this." : ""))),
      diagnosis.example && h("details", h("summary", "Example"), codeBlock(diagnosis.example))),
  ];
}

function samePlace(a, b) {
  return lineKey(a) === lineKey(b) && a.column === b.column;
}

// stepsOf numbers a way's steps, and finds the one to change. Where that is no
// step, such as the line that made a slice, it comes last.
function stepsOf(diagnosis, way) {
  const steps = (way.flow ?? []).map((step) => ({ place: step, text: step.text }));
  let blamed = steps.findLast((step) => samePlace(step.place, way.because));
  if (!blamed && way.because.file && !samePlace(way.because, diagnosis)) {
    steps.push((blamed = { place: way.because, text: way.because_label || "The cause is here" }));
  }
  return steps.map((step, i) => ({ ...step, badge: String(i + 1), tone: step === blamed ? "blamed" : "step" }));
}

function marksOf(diagnosis, steps) {
  return [...steps.filter((step) => step.tone === "step"), { place: diagnosis, tone: "chosen" }, ...steps.filter((step) => step.tone === "blamed")];
}

// stepList calls visit(step) when one is chosen.
function stepList(m, steps, visit) {
  const list = h("ol.steps", steps.map((step) => h("li", h("button", {
    onclick(event) {
      list.querySelector("[aria-current]")?.removeAttribute("aria-current");
      event.currentTarget.setAttribute("aria-current", "step");
      visit(step);
    },
  },
  h("span.badge", { "data-badge": step.badge, class: step.tone }),
  h("span.what", step.text, step.tone === "blamed" && tag("change this", "warn")),
  h("span.place", { title: where(m, step.place) }, briefWhere(step.place)),
  snippet(m, step.place, step.tone)))));
  return list;
}

// waysOf lists a site's ways, and calls visit(step, steps) when a step is chosen.
function waysOf(m, diagnosis, visit) {
  const list = (way) => {
    const steps = stepsOf(diagnosis, way);
    return steps.length > 0 && stepList(m, steps, (step) => visit(step, steps));
  };
  const [main, others] = [list(diagnosis), diagnosis.other_ways ?? []];
  // An operation such as a conversion is its own cause, and these are its only ways.
  const operation = samePlace(diagnosis.because, diagnosis) && !diagnosis.because_label;
  return [
    main && section(diagnosis.flow?.length ? "Its way to the heap" : "Where it begins", main),
    others.length > 0 && section(operation ? "It escapes here" : "It also escapes here, so closing one way saves nothing",
      others.map((way) => h("details.way", { open: !main && others.length === 1 && "" },
        h("summary", causeTag(way.cause), " ", way.because_label, " ", h("span.place", briefWhere(way.because))),
        reasonOf(way), list(way)))),
  ];
}
