// Builds elements. Strings become text nodes, never markup.

// h("a.cause", {href}, child...) makes an element. The attributes are optional;
// "on..." adds a listener, and "style" takes an object of CSS properties.
function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return dress(document.createElement(tag || "div"), classes, rest);
}

function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

function dress(element, classes, children) {
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach(([key, v]) => element.style.setProperty(key, v));
    else element.setAttribute(name, value);
  }
  if (classes.length) element.classList.add(...classes);
  return fill(element, children);
}

// fill replaces an element's children, leaving out those of a failed condition.
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child);
  }
  return element;
}

// prose sets what unheap's sentences put in backticks as code.
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? h("code", part) : part));
}

// reveal scrolls the nearest scrolling box, and not the page, to an element. One
// that is in sight stays where it is, unless always is set.
function reveal(element, always) {
  const box = element?.closest(".scroll");
  if (!box) return;
  const [inner, outer] = [element.getBoundingClientRect(), box.getBoundingClientRect()];
  if (always || inner.top < outer.top + 40 || inner.bottom > outer.bottom - 10) {
    // A third of the way down, in whole lines of a listing below its heading.
    box.scrollTop += inner.top - outer.top - 8 - 20 * Math.floor(outer.height / 60);
  }
}

// onResize calls draw once an element is laid out, and when its width changes.
function onResize(element, draw) {
  let width = 0;
  new ResizeObserver(() => {
    if (element.clientWidth === width || element.clientWidth === 0) return;
    width = element.clientWidth;
    requestAnimationFrame(draw);
  }).observe(element);
}
