// Draws the parts of a long list or a deep tree only when they are asked for.

/**
 * Draws the first few items, and a button for the next.
 * @template T
 * @param {T[]} items @param {number} few @param {(item: T) => Content} draw
 * @returns {Content}
 */
function fewOf(items, few, draw) {
  const showMore = () => more.replaceWith(...h("div", fewOf(items.slice(few), 4 * few, draw)).childNodes);
  const more = h("button.more", { onclick: showMore }, `Show more (${number(items.length - few)} left)`);
  return [items.slice(0, few).map(draw), items.length > few && more];
}

/**
 * Makes a details element, whose content is drawn when it first opens.
 * @param {HTMLElement} summary @param {boolean} open @param {() => Content} draw
 */
function unfolding(summary, open, draw) {
  const details = h("details", { open: open && "" }, summary, open && h("div", draw()));
  if (!open) details.addEventListener("toggle", () => details.append(h("div", draw())), { once: true });
  return details;
}
