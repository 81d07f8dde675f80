// Explains a site: why it allocates, what to do, and its way to the heap.

function siteLink(m, diagnosis, fields) {
  return linkTo("sites", { side: m.side, ...siteFields(diagnosis), ...fields });
}

function sourceLink(m, place, fields) {
  return linkTo("source", { side: m.side, file: fileKey(place), line: place.line, ...fields });
}

// placeLink leads to a place if the report has its source, and if the place is a
// diagnosis, to that one of its line's sites.
function placeLink(m, place, fields = siteFields(place), text = where(m, place)) {
  const title = where(m, place);
  return excerptAt(m, place) ? h("a.place", { href: sourceLink(m, place, fields), title }, text) : h("span.place", { title }, text);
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

// stepList calls visit(step) when one is chosen. If that does not show the step,
// and so returns false, Source does, with the given fields.
function stepList(m, steps, visit, fields) {
  const list = h("ol.steps", steps.map((step) => h("li", {
    onclick({ target, currentTarget: item }) {
      if (target.closest("a")) return;
      list.querySelector("[aria-current]")?.removeAttribute("aria-current");
      item.setAttribute("aria-current", "step");
      if (!visit(step)) item.querySelector("a")?.click();
    },
  },
  h("span.badge", { "data-badge": step.badge, class: step.tone }),
  h("button.what", step.text, step.tone === "blamed" && tag("change this", "warn")),
  placeLink(m, step.place, fields, briefWhere(step.place)),
  snippet(m, step.place, step.tone))));
  return list;
}

// waysOf lists a site's ways, with visit(step, steps) for their stepLists.
function waysOf(m, diagnosis, visit) {
  const list = (way) => {
    const steps = stepsOf(diagnosis, way);
    return steps.length > 0 && stepList(m, steps, (step) => visit(step, steps), siteFields(diagnosis));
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
