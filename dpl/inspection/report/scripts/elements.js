// Making and placing elements. Users' text only ever enters the page through text nodes.

const $ = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat());
  return node;
}

const quiet = (...children) => element("span", { className: "quiet" }, ...children);
const isolated = (text) => element("bdi", {}, text); // It keeps its own direction inside a sentence of ours.
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const sentenceList = (indices) =>
  indices.length ? `sentence${indices.length > 1 ? "s" : ""} ${indices.join(", ")}` : "no sentence";

// Scrolls a pane to show the rows from first to last, or their start, above a floor that may cover part of it.
// Unlike scrollIntoView, this leaves the page where it is.
function reveal(pane, first, last = first, floor = Infinity) {
  if (!first) return;
  const [outer, { top }, { bottom }] = [pane, first, last].map((node) => node.getBoundingClientRect());
  const end = Math.min(outer.bottom, floor);
  const slack = Math.max(0, end - outer.top - (bottom - top));
  if (top < outer.top || bottom > end) pane.scrollTop += top - outer.top - slack / 2;
}

function say(...message) {
  $("message").replaceChildren(...message);
  $("message").hidden = !message.length;
}
