// A question's sentences, folded as far as it takes to have all of the evidence in sight.

const WHOLE_DOCUMENT = 60; // Sentences. A longer document is always folded around its likely ones.
const UNFOLDED_AT_ONCE = 100;
const HITS_SHOWN = 20;
const LIKELY = 0.03;
const RIVAL = 0.15;

const sentenceBoxes = () => [...$("passage").querySelectorAll(".sentence")];
const shownSentences = () => sentenceBoxes().map((box) => Number(box.dataset.index));
const sentenceBox = (index) => $("passage").querySelector(`[data-index="${index}"]`);

function showPassage(q, terms) {
  const hits = hitsIn(q, terms);
  const evidence = [...new Set([...evidenceOf(q), ...q.evidence])];
  const wanted = [...evidence, ...hits.needed].sort((a, b) => a - b);
  const above = (least) =>
    Object.keys(q.probabilities)
      .map(Number)
      .filter((index) => probabilityOf(q, index) >= least);
  const beside = (index) => [index - 1, index + 1].filter((i) => sectionOf(q, i) === sectionOf(q, index));
  const near = [...evidence.flatMap(beside), ...above(LIKELY), ...hits.best.slice(0, HITS_SHOWN)];
  const { sentences } = q.passage;
  // With nothing to show first, a long document starts at its beginning.
  const widest = new Set(
    sentences.length <= WHOLE_DOCUMENT ? sentences.keys() : wanted.length ? near : [...near, 0, 1, 2],
  );
  for (const context of [widest, near, above(RIVAL), []]) {
    const shown = new Set([...wanted, ...context]);
    // What follows the last of them pushes nothing out of sight.
    const isShown = (index) => shown.has(index) || (index > (wanted.at(-1) ?? -1) && widest.has(index));
    $("passage").replaceChildren(...passageRows(q, terms, 0, sentences.length, isShown));
    $("passage").scrollTop = 0;
    if (!wanted.length || bringIntoSight(wanted)) break;
  }
  const first = sentenceBox(evidenceOf(q)[0]) ?? $("passage").querySelector(".sentence, .gap");
  if (first) first.tabIndex = 0;
}

// Whether these sentences, in reading order, can all be seen at once.
function bringIntoSight(indices) {
  const [first, last] = [indices[0], indices.at(-1)].map((index) => sentenceBox(index).parentNode);
  const heading = first.previousElementSibling?.matches("h3") ? first.previousElementSibling : first;
  const floor = $("deciding").getBoundingClientRect().top;
  reveal($("passage"), heading, last, floor);
  return last.getBoundingClientRect().bottom <= floor;
}

function passageRows(q, terms, start, end, isShown) {
  const rows = [];
  let section;
  for (let i = start; i < end; i++) {
    if (!isShown(i)) {
      const from = i;
      while (i + 1 < end && !isShown(i + 1)) i++;
      rows.push(gapRow(q, terms, from, i + 1));
      continue;
    }
    const own = sectionOf(q, i);
    if (own !== section && own[1]) rows.push(headingRow(own, terms));
    section = own;
    rows.push(sentenceRow(q, terms, i));
  }
  return rows;
}

const sectionOf = (q, index) => q.passage.headings.findLast(([first]) => first <= index);

function headingRow([start, text], terms) {
  const row = element("h3", { dir: "auto" }, highlighted(text, terms));
  row.dataset.start = start;
  return row;
}

// Not a button, since some browsers let no one select the text of one.
function sentenceRow(q, terms, index) {
  const probability = probabilityOf(q, index);
  const box = element(
    "div",
    { className: "sentence", role: "checkbox", tabIndex: -1 },
    element("span", { className: "index quiet" }, index),
    element("span", { className: "text", dir: "auto" }, highlighted(q.passage.sentences[index], terms)),
  );
  box.dataset.index = index;
  const why = element(
    "button",
    {
      className: "why",
      tabIndex: -1,
      ariaExpanded: false,
      title: "Its probability of being evidence, and the reasons",
    },
    element("meter", { value: probability, ariaHidden: true }),
    element("span", {}, probability.toFixed(2)),
    element("u", {}, "Why?"),
  );
  why.onclick = () => toggleReasons(q, index);
  return element("div", { className: "row" }, box, why);
}

function toggleReasons(q, index) {
  const row = sentenceBox(index).parentNode;
  const isOpen = Boolean(row.nextElementSibling?.matches(".reasons"));
  row.querySelector(".why").ariaExpanded = !isOpen;
  if (isOpen) return row.nextElementSibling.remove();
  row.after(element("div", { className: "reasons", role: "note" }, sentenceReasons(q, index)));
  reveal($("passage"), row, row.nextElementSibling);
}

function gapRow(q, terms, start, end) {
  const likeliest = Math.max(
    0,
    ...Object.keys(q.probabilities)
      .filter((i) => i >= start && i < end)
      .map((i) => q.probabilities[i]),
  );
  const rival = likeliest >= RIVAL ? `, one at ${likeliest.toFixed(2)}` : "";
  const row = element(
    "button",
    { className: "gap", tabIndex: -1 },
    `Show ${counted(end - start, "more sentence")}${rival}`,
  );
  row.onclick = () => {
    const isShown = (i) => i < start + UNFOLDED_AT_ONCE / 2 || i >= end - UNFOLDED_AT_ONCE / 2;
    row.replaceWith(...passageRows(q, terms, start, end, isShown));
    const headings = [...$("passage").querySelectorAll("h3")];
    headings.filter((h, n) => h.dataset.start === headings[n - 1]?.dataset.start).forEach((h) => h.remove());
    noteSeen(q, shownSentences());
    markSentences(q);
    sentenceBox(start).focus({ preventScroll: true });
  };
  return row;
}

// Redrawn in place, so that focus and scrolling stay put.
function markSentences(q) {
  const [evidence, marked] = [evidenceOf(q), chosenStatement?.evidence ?? []];
  for (const box of sentenceBoxes()) {
    const index = Number(box.dataset.index);
    box.ariaChecked = evidence.includes(index);
    box.parentNode.classList.toggle("changed", evidence.includes(index) !== q.evidence.includes(index));
    box.parentNode.classList.toggle("marked", marked.includes(index));
  }
}

function moveInPassage(step) {
  const stops = [...$("passage").querySelectorAll(".sentence, .gap")];
  const at = stops.indexOf(document.activeElement);
  (at < 0 ? (stops.find((stop) => stop.tabIndex === 0) ?? stops[0]) : stops[at + step])?.focus();
}
