"use strict";

const PAGE = 50; // Questions.
const WHOLE_DOCUMENT = 30; // Sentences. A longer document is folded around its likely ones.
const UNFOLDED_AT_ONCE = 100;

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const passages = data.documents.map(
  ([id, sentences, titles], number) => ({ id, sentences, titles, checksum: data.checksums[number] }),
);
const questions = data.questions.map(
  ([passage, id, text, answer, evidence, confidence, flag, percents, shares], number) =>
    ({ number, passage: passages[passage], id, text, answer, evidence, confidence, flag, percents, shares }),
);

// Users' text only ever enters the page through text nodes.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Corrections: the evidence of each checked question, by its number.

const STORAGE_KEY = `dpl-corrections-${data.corpus}`;
let corrections = new Map();
// The sentences that stayed folded away while a question was checked. They are neither evidence nor not.
let unseen = new Map();

function restore() {
  try {
    corrections = new Map(JSON.parse(localStorage.getItem(STORAGE_KEY)));
    unseen = new Map(JSON.parse(localStorage.getItem(`${STORAGE_KEY}-unseen`)));
  } catch {
    $("unsaved").hidden = false;
  }
}

function store() {
  try {
    unseen = new Map([...unseen].filter(([number]) => corrections.has(number)));
    localStorage.setItem(`${STORAGE_KEY}-unseen`, JSON.stringify([...unseen]));
    localStorage.setItem(STORAGE_KEY, JSON.stringify([...corrections]));
  } catch {
    $("unsaved").hidden = false;
  }
  showMarks();
}

const evidenceOf = (q) => corrections.get(q.number) ?? q.evidence;
const isGold = (q) => corrections.has(q.number) || q.flag === "gold";
const isCorrected = (q) => String(evidenceOf(q)) !== String(q.evidence);

function stateOf(q) {
  if (corrections.has(q.number)) return isCorrected(q) ? "corrected" : "confirmed";
  return q.flag?.replace("_", " ") ?? "";
}

function noteUnseen() {
  const q = current();
  const shown = new Set([...$("passage").querySelectorAll(".sentence")].map((row) => Number(row.dataset.index)));
  unseen.set(q.number, (unseen.get(q.number) ?? [...q.passage.sentences.keys()]).filter((i) => !shown.has(i)));
}

function toggle(index) {
  noteUnseen();
  const evidence = new Set(evidenceOf(current()));
  if (!evidence.delete(index)) evidence.add(index);
  corrections.set(current().number, [...evidence].sort((a, b) => a - b));
  // Taking a click back is not a verdict on the question.
  if (!isCorrected(current())) corrections.delete(current().number);
  store();
}

function confirmCurrent() {
  noteUnseen();
  corrections.set(current().number, evidenceOf(current()));
  store();
}

function undo() {
  corrections.delete(current().number);
  store();
}

// The run's own gold is included, so that the file can take the place of the last one.
function download() {
  const lines = questions.filter(isGold).map((q) => JSON.stringify({
    document_id: q.passage.id,
    question_id: q.id,
    question: q.text,
    answer: q.answer,
    evidence: evidenceOf(q),
    gold_unseen: unseen.get(q.number)?.length ? unseen.get(q.number) : undefined,
    sentences_checksum: q.passage.checksum,
  }) + "\n");
  const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  element("a", { href, download: "gold.jsonl" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Finding questions.

const FILTERS = {
  all: () => true,
  unchecked: (q) => !isGold(q),
  checked: isGold,
  corrected: isCorrected,
  doubtful: (q) => q.confidence < 0.5 && q.flag !== "no_answer",
  several: (q) => evidenceOf(q).length > 1,
  unsupported: (q) => q.flag === "unsupported" || (q.flag === "gold" && !q.evidence.length),
  no_answer: (q) => !q.answer,
  gold: (q) => q.flag === "gold",
};
// A question with no answer has a confidence of 0, but there is nothing doubtful about it.
const unansweredLast = (a, b) => (a.flag === "no_answer") - (b.flag === "no_answer");
const ORDERS = {
  doubt: (a, b) => unansweredLast(a, b) || a.confidence - b.confidence,
  confidence: (a, b) => b.confidence - a.confidence,
  input: () => 0,
};

let matches = [];
let position = 0;
const current = () => matches[position];
const pageStart = () => position - (position % PAGE);
const searched = () => $("search").value.trim().toLowerCase();

function find() {
  const wanted = searched();
  const inQuestion = (q) => (q.lower ??= [q.id, q.text, q.answer].join("\n").toLowerCase()).includes(wanted);
  const inPassage = (p) =>
    (p.lower ??= [p.id, ...p.titles.map(([, title]) => title), p.sentences.join(" ")].join("\n").toLowerCase())
      .includes(wanted);
  matches = questions.filter(FILTERS[$("filter").value]).sort(ORDERS[$("sort").value]);
  if (wanted) {
    const found = new Set(passages.filter(inPassage));
    matches = [...matches.filter(inQuestion), ...matches.filter((q) => found.has(q.passage) && !inQuestion(q))];
  }
  select(0);
}

// Drawing: one page of the list, and one question.

function select(wanted) {
  const focused = ["list", "passage"].find((id) => $(id).contains(document.activeElement));
  position = Math.max(0, Math.min(wanted, matches.length - 1));
  showList();
  $("detail").hidden = !current();
  if (current()) showQuestion(current());
  showMarks();
  if (focused) $(focused).querySelector("[tabindex='0']")?.focus({ preventScroll: true });
}

function showList() {
  const start = pageStart();
  const page = matches.slice(start, start + PAGE);
  const rows = page.map((q, row) => element(
    "button",
    { onclick: () => select(start + row), ariaCurrent: q === current(), tabIndex: q === current() ? 0 : -1 },
    element("span", { className: "text", dir: "auto" }, q.text),
    element("span", { className: "state" }),
    element("span", { className: "quiet", title: "Confidence" }, q.confidence.toFixed(2)),
  ));
  $("list").replaceChildren(...rows.map((row) => element("li", {}, row)));
  reveal(rows[position - start], $("list"));
  const [first, last, total] = [start + 1, start + page.length, matches.length].map((n) => n.toLocaleString("en"));
  $("range").textContent = matches.length ? `${first}–${last} of ${total}` : "No question matches";
  $("previous").disabled = start === 0;
  $("next").disabled = start + PAGE >= matches.length;
}

function showQuestion(q) {
  $("names").textContent = `Document ${q.passage.id} · question ${q.id} · confidence ${q.confidence.toFixed(2)}`;
  $("question").textContent = q.text;
  $("answer").replaceChildren(element("span", { className: "quiet" }, "Answer: "), q.answer || "(none)");
  const shares = q.shares.map(([k, share]) => `${data.names[k]} ${share > 0 ? "+" : ""}${share.toFixed(2)}`);
  $("shares").textContent = shares.length ? `Largest shares: ${shares.join(", ")}` : "";
  $("passage").replaceChildren(...sentenceRows(q, 0, q.passage.sentences.length, relevant(q)));
  $("passage").scrollTop = 0;
  const first = $("passage").querySelector(`[data-index="${evidenceOf(q)[0]}"]`) ?? $("passage").querySelector("button");
  if (first) first.tabIndex = 0;
  reveal($("passage").querySelector(`[data-index="${evidenceOf(q).at(-1)}"]`), $("passage"));
  reveal(first, $("passage"));
}

// A test for the sentences to show at first: the likely ones with their neighbours, and what was searched for.
function relevant(q) {
  const { sentences } = q.passage;
  if (sentences.length <= WHOLE_DOCUMENT) return () => true;
  const wanted = searched();
  const found = wanted ? [...sentences.keys()].filter((i) => sentences[i].toLowerCase().includes(wanted)) : [];
  const likely = q.percents.filter(([, percent]) => percent >= 3).map(([i]) => i);
  const around = [...q.evidence, ...evidenceOf(q)].flatMap((i) => [i - 1, i, i + 1]);
  const shown = new Set([...around, ...likely, ...found.slice(0, UNFOLDED_AT_ONCE)]);
  return (i) => shown.has(i);
}

function sentenceRows(q, start, end, isShown) {
  const percents = new Map(q.percents);
  const rows = [];
  let paragraph;
  for (let i = start; i < end; i++) {
    if (!isShown(i)) {
      const from = i;
      while (i + 1 < end && !isShown(i + 1)) i++;
      rows.push(gapRow(q, from, i + 1));
      continue;
    }
    const own = q.passage.titles.findLast(([first]) => first <= i);
    if (own !== paragraph && own[1]) rows.push(element("h3", { dir: "auto" }, own[1]));
    paragraph = own;
    rows.push(sentenceRow(i, q.passage.sentences[i], (percents.get(i) ?? 0) / 100));
  }
  return rows;
}

function sentenceRow(index, text, probability) {
  const row = element(
    "button",
    { className: "sentence", role: "checkbox", tabIndex: -1, onclick: () => toggle(index) },
    element("span", { className: "index quiet" }, index),
    element("span", { className: "text", dir: "auto" }, text),
    element("meter", { value: probability, ariaHidden: true }),
    element("span", { className: "quiet", title: "Probability" }, probability.toFixed(2)),
  );
  row.dataset.index = index;
  return row;
}

function gapRow(q, start, end) {
  const count = end - start;
  const row = element("button", { className: "gap", tabIndex: -1 }, `${count.toLocaleString("en")} more sentence${count > 1 ? "s" : ""}`);
  row.onclick = () => {
    const rows = sentenceRows(q, start, end, (i) => i < start + UNFOLDED_AT_ONCE / 2 || i >= end - UNFOLDED_AT_ONCE / 2);
    row.replaceWith(...rows);
    if (corrections.has(q.number)) {
      noteUnseen();
      store();
    }
    showMarks();
    rows.find((shown) => shown.matches("button")).focus();
  };
  return row;
}

// Everything that a correction changes is redrawn in place, so that focus and scrolling stay put.
function showMarks() {
  const q = current();
  $("list").querySelectorAll(".state").forEach((state, row) => {
    state.textContent = stateOf(matches[pageStart() + row]);
  });
  for (const row of q ? $("passage").querySelectorAll(".sentence") : []) {
    const index = Number(row.dataset.index);
    row.ariaChecked = evidenceOf(q).includes(index);
    row.classList.toggle("changed", evidenceOf(q).includes(index) !== q.evidence.includes(index));
  }
  // Some of the evidence may be scrolled out of sight.
  $("marked").textContent = q ? `Evidence: ${evidenceOf(q).join(", ") || "none"}.` : "";
  const corrected = [...corrections.keys()].filter((number) => isCorrected(questions[number])).length;
  $("progress").textContent = `${corrected} corrected, ${corrections.size - corrected} confirmed`;
  $("undo").disabled = !corrections.has(q?.number);
  $("clear").disabled = !corrections.size;
  $("download").disabled = !questions.some(isGold);
}

// Unlike scrollIntoView, this leaves the page itself where it is.
function reveal(row, pane) {
  if (!row) return;
  const [inner, outer] = [row, pane].map((node) => node.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 3;
}

// The keyboard. The list and the passage are one tab stop each.

function moveInPassage(step) {
  const rows = [...$("passage").querySelectorAll("button")];
  const at = rows.indexOf(document.activeElement);
  (at < 0 ? rows.find((row) => row.tabIndex === 0) : rows[at + step])?.focus();
}

const KEYS = {
  j: () => select(position + 1),
  k: () => select(position - 1),
  c: () => { confirmCurrent(); select(position + 1); },
  u: undo,
  ArrowDown: () => moveInPassage(1),
  ArrowUp: () => moveInPassage(-1),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target.matches("input, select");
  // Arrows still scroll the page once the passage is out of sight.
  const inSight = $("passage").getBoundingClientRect().bottom > 0;
  if (event.target === $("search") && ["Enter", "Escape"].includes(event.key)) moveInPassage(0);
  else if (!typing && event.key === "/") $("search").select();
  else if (!typing && inSight && current() && Object.hasOwn(KEYS, event.key)) KEYS[event.key]();
  else return;
  event.preventDefault();
});

$("passage").addEventListener("focusin", ({ target }) => {
  for (const row of $("passage").querySelectorAll("button")) row.tabIndex = row === target ? 0 : -1;
});
for (const id of ["search", "filter", "sort"]) $(id).oninput = find;
$("previous").onclick = () => select(pageStart() - PAGE);
$("next").onclick = () => select(pageStart() + PAGE);
$("confirm").onclick = KEYS.c;
$("undo").onclick = undo;
$("download").onclick = download;
$("clear").onclick = () => {
  if (!confirm("Discard every correction and confirmation made in this browser?")) return;
  corrections.clear();
  store();
};
// Another tab may be correcting the same corpus.
window.addEventListener("storage", () => { restore(); showMarks(); });

restore();
find();
