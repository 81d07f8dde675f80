// Merges the ways to live objects into a tree, from the roots down to the sites.

/**
 * A Moment is a time at which the live objects were counted.
 * @typedef {{title: string, alive: (life: Life) => Alive | undefined}} Moment
 *
 * A HolderNode has a link, or else is a leaf for sites that are shown as one.
 * It has an amount for each moment.
 * @typedef {{link?: Link, sites: Set<LivedSite>, amounts: Amount[], children: Map<string, HolderNode>}} HolderNode
 */

/** The holder of the objects that lie on none of their site's named ways. @type {Link} */
const unnamedHolder = { kind: "", name: "other or unknown holders" };

/** @param {Workload} w @returns {Moment[]} */
function momentsOf(w) {
  if (hasOps(w)) {
    return [{ title: "", alive: ({ holders = [] }) => ({ holders, objects: sum(holders, (one) => one.objects), bytes: sum(holders, (one) => one.bytes) }) }];
  }
  /** @type {Moment[]} */
  const both = [{ title: "Peak", alive: (life) => life.at_peak }, { title: "End", alive: (life) => life.at_end }];
  return both.slice(0, w.lives?.at_end ? 2 : 1);
}

/** @param {Site} site @returns {site is LivedSite} */
function isHeld(site) {
  return grows(site) || Boolean(site.life?.holders?.length || site.life?.at_peak || site.life?.at_end);
}

/** @param {LivedSite[]} sites @param {Moment[]} moments */
function holderRoot(sites, moments) {
  /** @param {Link} [link] @returns {HolderNode} */
  const newNode = (link) => ({ link, sites: new Set(), amounts: moments.map(() => ({ objects: 0, bytes: 0 })), children: new Map() });
  const root = newNode();
  /** @param {LivedSite} site @param {number} moment @param {Holder} holder */
  const add = (site, moment, { path, objects, bytes }) => {
    let node = root;
    for (const link of [...(path ?? [unnamedHolder]), undefined]) {
      node = cached(node.children, JSON.stringify(link ?? site.diagnosis.group), () => newNode(link));
      node.sites.add(site);
      node.amounts[moment].objects += objects;
      node.amounts[moment].bytes += bytes;
    }
  };
  for (const site of sites) {
    const counts = moments.map((moment) => moment.alive(site.life) ?? { objects: 0, bytes: 0 });
    counts.forEach(({ holders = [], objects, bytes }, moment) => {
      for (const holder of holders) add(site, moment, holder);
      const rest = { path: null, objects: objects - sum(holders, (one) => one.objects), bytes: bytes - sum(holders, (one) => one.bytes) };
      if (rest.objects > 0) add(site, moment, rest);
    });
    if (counts.every(({ objects }) => objects === 0)) add(site, 0, { path: null, objects: 0, bytes: 0 });
  }
  return root;
}

/** @param {HolderNode} node */
function holdsGrowth(node) {
  return [...node.sites].some(grows);
}

/** @param {HolderNode} node */
function mostBytes(node) {
  return Math.max(...node.amounts.map(({ bytes }) => bytes));
}

/** @param {Measurement} m @param {HolderNode} node @returns {Content} */
function holderLabel(m, { link, sites }) {
  if (link === unnamedHolder) return h("span", link.name);
  if (link) return [h("code", link.name), link.kind === "global" && tag("global"), link.type && h("code.note", link.type)];
  const [{ diagnosis, workload }] = sites;
  const rate = sum([...sites], ({ life }) => life.retained_bytes_per_op ?? 0);
  return [
    h("a", { href: siteLink(m, diagnosis, { workload: workload.id }) }, h("code", siteName(diagnosis))),
    lifeTags([...sites]), note(briefWhere(diagnosis) + (rate ? ` · the site retains ${size(rate)}/op` : "")),
  ];
}

/**
 * Draws the holders of some sites of one workload, what grows first.
 * @param {Measurement} m @param {LivedSite[]} sites @param {boolean} withSites
 */
function holderTree(m, sites, withSites) {
  const moments = momentsOf(sites[0].workload);
  const root = holderRoot(sites, moments);
  const top = Math.max(1, ...[...root.children.values()].map(mostBytes));
  let rowsToOpen = 60;

  /** @param {HolderNode} node */
  const below = (node) => largestFirst(largestFirst([...node.children.values()], mostBytes), (child) => Number(holdsGrowth(child)))
    .filter((child) => withSites || child.link);

  /** @param {HolderNode} node @param {number} depth @returns {Content} */
  function draw(node, depth) {
    const children = below(node);
    const row = h(children.length ? "summary.holder" : ".holder", { class: holdsGrowth(node) && "grows", style: { "--depth": Math.min(depth, 12) } },
      h("span.name", holderLabel(m, node)),
      node.amounts.map(({ objects, bytes }) => [
        h("span.amount", objects > 0 && number(objects)),
        h("span.amount", { style: { "--bar": bytes / top } }, objects > 0 && size(bytes)),
      ]));
    // Once the first rows are drawn, what is left opens a step at a time.
    const open = rowsToOpen-- > 0;
    return children.length ? unfolding(row, open, () => fewOf(children, 15, (child) => draw(child, depth + 1))) : row;
  }

  return h(".holders",
    h(".holder.heading", h("span.name", "Held by"), moments.map(({ title }) => [h("span.amount", title ? `${title} objects` : "Objects"), h("span.amount", title ? `${title} bytes` : "Bytes")])),
    fewOf(below(root), 15, (node) => draw(node, 0)));
}
