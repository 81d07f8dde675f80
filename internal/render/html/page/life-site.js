// The part of a site's pane that says what becomes of its objects.

/** @type {Record<LifeKind, string>} */
const lifeLessons = {
  growing: "More and more of them stay alive. That is a leak, unless the program means it.",
  kept: "They stay alive in a number that levels off, as in a cache or a pool.",
  result: "The op's call hands them back, so only a change of API, or a slab, saves them.",
  scratch: "At most two are alive at a time, so one reusable object, or the stack, would do.",
  op: "Many are alive together and then die, so a slab, or state that is reused, would do.",
};

/**
 * A row may stand for several workloads and types, each with a life of its own.
 * @param {Scope} scope @param {Diagnosis} diagnosis
 */
function lifeSection({ m, sites: all, workloads }, diagnosis) {
  const sites = all.filter((site) => site.diagnosis.group === diagnosis.group && wasFollowed(site.workload));
  if (sites.length === 0) return null;
  const lived = largestFirst(largestFirst(sites.filter(hasLife), (site) => perOp(site.workload, site.count)), (site) => Number(grows(site)));
  const title = h("h3", "What becomes of the objects");
  if (lived.length === 0) {
    const setUp = sites.every((site) => !site.steady && hasOps(site.workload));
    return h("section.life-detail", title, h("p.note", setUp ? "The site is not steady, and was not seen to grow or to keep much." : "Unknown: the walks of the heap did not reach this site."));
  }
  /** @param {LivedSite} site */
  const part = (site) => unfolding(h("summary", workloads.length > 1 && `${site.workload.label} `, h("code", site.diagnosis.type), " ", lifeTags([site])),
    site === lived[0], () => lifeOfSite(m, site));
  return h("section.life-detail", title, sites.length === 1 ? lifeOfSite(m, lived[0]) : fewOf(lived, 5, part));
}

/** @param {Measurement} m @param {LivedSite} site @returns {Content} */
function lifeOfSite(m, site) {
  const { life, workload } = site;
  const split = { ...life.shares, unknown: 0 };
  const shares = sharesOf(split);
  const ops = workload.lives?.ops;
  /** @param {string} label @param {number | undefined} share @param {string} detail */
  const shareTile = (label, share, detail) => share !== undefined && tile(label, percent(share), detail);
  return [
    shares.length > 1 && [lifeBar(split), h("p.legend.life-keys", shares.map(({ part, share }) => h("span", lifeKey(part, percent(share)))))],
    grows(site)
      ? h("p.advice.leak", h("b", `${life.kind === "growing" ? "They pile up" : "Some pile up"}${ops ? `, over ${plural(ops, "op")}` : ""}. `), lifeLessons.growing)
      : h("p", h("b", `${shares.length > 1 ? "Mainly" : "All"} ${life.kind}. `), lifeLessons[life.kind]),
    h(".tiles",
      tile("Alive at once", number(life.max_alive), `${life.max_alive === 1 ? "object" : "objects"}, the most seen`),
      life.retained_bytes_per_op ? tile("Retained/op", size(life.retained_bytes_per_op), "more with each op") : null,
      shareTile("Never written", life.unused_share, "of bytes, an estimate"),
      shareTile("Duplicates", life.duplicate_share, "equal another"),
      shareTile("Pinned", life.pinned_share, "of bytes, in no slice or string")),
    isHeld(site) && holderTree(m, [site], false),
    life.sizes && sizesOf(life.sizes),
  ];
}

/** @param {Sizes} sizes */
function sizesOf(sizes) {
  const { unit, reserve, reserve_max: largest } = sizes;
  /** @param {number} ratio @param {string} noun @param {string} less */
  const effect = (ratio, noun, less) => {
    if (Math.abs(ratio - 1) < 0.005) return `the same ${noun}`;
    return ratio < 1 ? h("span.down", `${percent(1 - ratio)} ${less} ${noun}`) : h("span.up", `${number(ratio)} times the ${noun}`);
  };
  /** @param {Reservation} reservation */
  const line = ({ size: n, allocs_ratio: allocs, bytes_ratio: bytes }) => h("li", "Reserving ", h("b", `${number(n)} ${unit}`), n === sizes.max && ", the largest",
    ": ", effect(allocs, "allocations", "fewer"), ", ", effect(bytes, "bytes", "fewer"), " ", note("(an estimate)"));
  /** @type {[string, number][]} */
  const spread = [["smallest", sizes.min], ["median", sizes.median], ["90th percentile", sizes.p90], ["largest", sizes.max]];
  return h(".sizes",
    h("h3", `Final sizes in ${unit}, of ${number(sizes.samples)} followed`),
    h("ul.shares", (sizes.min === sizes.max ? [/** @type {const} */ (["all of them", sizes.max])] : spread).map(([name, n]) =>
      h("li", h("span.share", { style: { "--bar": n / (sizes.max || 1) } }, number(n)), h("span", name)))),
    h("ul.reservations",
      reserve ? line(reserve) : h("li", "No reservation saves allocations without costing bytes."),
      reserve?.size !== largest.size && line(largest)));
}
