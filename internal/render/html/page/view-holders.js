// The Holders view: what stays alive in each workload, and what keeps it so.

function holdersView() {
  const { m, workloads } = currentScope();
  const followed = workloads.filter(wasFollowed);
  const holding = followed.filter((w) => leaks(w) || w.sites.some(isHeld));
  const ordered = largestFirst(largestFirst(holding, (w) => w.retained_bytes_per_op ?? 0), (w) => Number(leaks(w)));
  const rest = followed.length - holding.length;
  return h(".column",
    h(".toolbar", workloadPicker(), sidePicker(), note("Each object counts once, on a shortest way to it.")),
    fewOf(ordered, 12, (w) => holdersCard(m, w)),
    followed.length === 0 && h(".card", empty("No lives were measured here.")),
    rest > 0 && h(".card", empty(`Nothing was seen to stay alive${holding.length ? ` in ${plural(rest, "other workload")}` : ""}.`)));
}

/** @param {Measurement} m @param {Followed} w */
function holdersCard(m, w) {
  const { ops = 0, goroutines = [], at_peak: peak, at_end: end } = w.lives;
  const sites = w.sites.filter(isHeld);
  /** @param {Amount} amount */
  const words = ({ objects, bytes }) => `${size(bytes)} in ${plural(objects, "object")}`;
  const when = hasOps(w)
    ? `Followed over ${plural(ops, "op")}.${sites.some(grows) ? " A cache that takes longer to fill looks the same as a leak." : ""}`
    : `${peak ? `At the peak: ${words(peak)}. ` : ""}${end ? `At the end: ${words(end)}.` : "The program's end was not seen."}`;
  return h("article.card.pane",
    h("header", h("h2", h("a", { href: linkTo("sites", { workload: w.id }) }, w.label)), h("p.facts", leakTags(w), note(when))),
    fewOf(goroutines, 5, (leak) => goroutineLeak(m, leak)),
    sites.length > 0 && holderTree(m, sites, true));
}
