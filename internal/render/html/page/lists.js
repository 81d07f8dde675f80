// Helpers for lists and maps.

function sum(items, value) {
  return items.reduce((total, item) => total + value(item), 0);
}

function most(items, value) {
  return items.reduce((top, item) => Math.max(top, value(item)), 0);
}

function largestFirst(items, value) {
  return [...items].sort((a, b) => value(b) - value(a));
}

// cached returns a map's entry, and makes it first if it is missing.
function cached(map, key, make) {
  let entry = map.get(key);
  if (entry === undefined) map.set(key, (entry = make()));
  return entry;
}

// groupBy returns the lists of items that share a key.
function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) cached(groups, key(item), () => []).push(item);
  return [...groups.values()];
}
