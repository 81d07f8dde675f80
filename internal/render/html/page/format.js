// Words figures and names.

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const smallNumbers = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });
const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

// number keeps the fractions that can matter, as the terminal does.
function number(x) {
  return (Math.abs(x) < 0.1 ? smallNumbers : wholeNumbers).format(x);
}

// columnNumber and columnSize keep a stray allocation from widening a column.
function columnNumber(x) {
  return x > 0 && x < 0.01 ? "<0.01" : number(x);
}

function columnSize(bytes) {
  return bytes > 0 && bytes < 1 ? "<1 B" : size(bytes);
}

// short fits a margin.
function short(x) {
  return x < 0.1 ? columnNumber(x) : scaled(x, 1000, ["", "k", "M", "G"]);
}

function scaled(x, step, units) {
  let i = 0;
  for (; Math.abs(x) >= step - 0.5 && i < units.length - 1; i++) x /= step;
  return (Math.abs(x) < 100 ? threeDigits.format(x) : number(Math.round(x))) + units[i];
}

function size(bytes) {
  if (Math.abs(bytes) >= 10000) return scaled(bytes, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
  return number(Math.abs(bytes) < 1 ? bytes : Math.round(bytes)) + " B";
}

function duration(ns) {
  return scaled(ns, 1000, [" ns", " µs", " ms", " s"]);
}

function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share >= 0.995 && share < 0.99999) return ">99%";
  return (100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0) + "%";
}

function signed(x, format) {
  return x === 0 ? "0" : (x > 0 ? "+" : "−") + format(Math.abs(x));
}

function plural(n, noun) {
  return `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
}

// shortName leaves out a function's import path, but not its package's name.
function shortName(name) {
  if (name.includes("._Cfunc_")) return "C." + name.split("._Cfunc_")[1];
  return name.slice(name.split("[")[0].lastIndexOf("/") + 1);
}

function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

function oneLine(text) {
  return text.replace(/\s+/g, " ").trim();
}
