// What no reader may miss: growth, goroutines that pile up, and lives that are missing.

/** The lines above every view. @returns {Content} */
function lifeMessages() {
  const { workloads } = doc.after;
  const missing = groupBy(workloads.filter((w) => w.lives?.missing), (w) => w.lives?.missing);
  return [leakMessage(workloads.filter(leaks)), missing.map((same) => {
    const text = [h("b", "Lives are missing "), `for ${namesOf(same)}: `, prose(same[0].lives?.missing ?? "")];
    return same.length === 1 ? h("p.message.warn", text) : h("details.message.warn", h("summary", text), same.map((w) => w.label).join(", "));
  })];
}

/** @param {Workload[]} workloads */
function namesOf(workloads) {
  return workloads.length === 1 ? workloads[0].label : plural(workloads.length, "workload");
}

/** @param {Workload[]} leaking */
function leakMessage(leaking) {
  if (leaking.length === 0) return null;
  const sites = groupBy(leaking.flatMap((w) => w.sites.filter(grows)), (site) => site.diagnosis.group).length;
  const goroutines = leaking.some((w) => w.lives?.goroutines?.length);
  const what = [goroutines && "goroutines", sites > 0 && `the objects of ${plural(sites, "site")}`].filter(Boolean).join(" and ");
  // A comparison has its own verdict, which growth on both sides does not fail.
  return h("p.message", { class: doc.comparison ? "warn" : "bad" }, h("b", "Growing: "), `${what} pile up in ${namesOf(leaking)}. `,
    h("a", { href: hashOf({ view: "holders" }) }, "See what holds them"));
}

/** @param {Workload} w */
function leakTags(w) {
  const rate = w.retained_bytes_per_op;
  return [
    w.sites.some(grows) && h("span.tag.life", { "data-life": "growing" }, rate ? `grows ${size(rate)}/op` : "grows"),
    Boolean(w.lives?.goroutines?.length) && h("span.tag.life", { "data-life": "growing" }, "goroutines pile up"),
  ];
}

/** @param {Measurement} m @param {GoroutineLeak} leak */
function goroutineLeak(m, leak) {
  /** @param {Frame} frame */
  const at = (frame) => [h("code", shortName(frame.function)), " ", placeLink(m, frame)];
  return h(".advice.leak",
    h("b", `${plural(leak.count, "goroutine")} piled up`), " ",
    note(`${leak.per_op ? `${number(leak.per_op)} more with each op, ` : ""}with ${size(leak.stack_bytes)} of stacks`),
    h("p", "Started in ", at(leak.started_at), ", and waiting on ", h("code", leak.state), " in ", at(leak.waits_at)));
}
