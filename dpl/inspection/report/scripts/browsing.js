// Which view, questions and question are on show. The address holds all of it, so reload and Back restore it.

const PAGE = 50; // Questions.
const VIEWS = ["summary", "questions", "weights"];
const START = { view: "questions", search: "", filter: "all", sort: "doubt", question: "" };

// A run of the first format has no statements, and only flags a question.
const verdictsOf = (q) =>
  q.statements.length ? labelOf(q).verdicts : q.flag === "unsupported" ? ["unsupported"] : [];
const FILTERS = {
  all: () => true,
  unchecked: (q) => !isGold(q),
  checked: isGold,
  corrected: (q) => stateOf(q) === "corrected",
  gold: (q) => q.gold,
  set_aside: isSetAside,
  disputed: (q) => verdictsOf(q).some((verdict) => verdict !== "supported"),
  unsupported: (q) => verdictsOf(q).includes("unsupported"),
  contradicted: (q) => verdictsOf(q).includes("contradicted"),
  doubtful: (q) => q.band === "doubtful",
  fair: (q) => q.band === "fair",
  sure: (q) => q.band === "sure",
  several: (q) => evidenceOf(q).length > 1,
  no_evidence: (q) => !evidenceOf(q).length && q.flag !== "no_answer",
  no_answer: (q) => !q.answer,
};
// A question with no answer has a confidence of 0, but there is nothing doubtful about it.
const unansweredLast = (a, b) => (a.flag === "no_answer") - (b.flag === "no_answer");
const ORDERS = {
  doubt: (a, b) => unansweredLast(a, b) || a.confidence - b.confidence,
  confidence: (a, b) => b.confidence - a.confidence,
  input: () => 0,
};

let place = { ...START };
let terms = [];
let matches = [];
let position = 0;
const current = () => matches[position];
const pageStart = () => position - (position % PAGE);

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const choices = { view: VIEWS, filter: Object.keys(FILTERS), sort: Object.keys(ORDERS) };
  const valueOf = (name) =>
    (choices[name]?.includes(given.get(name)) ?? given.has(name)) ? given.get(name) : START[name];
  place = Object.fromEntries(Object.keys(START).map((name) => [name, valueOf(name)]));
  showPlace();
}

function writeAddress(method) {
  try {
    history[method](
      null,
      "",
      `#${new URLSearchParams(Object.entries(place).filter(([name, value]) => value !== START[name]))}`,
    );
  } catch {
    // Browsers refuse more than a few changes a second, as when j is held down.
  }
}

// Back returns from each choice, but not letter by letter from a search.
function go(changes) {
  const isTyping = place.search && "search" in changes;
  place = { ...place, ...changes };
  writeAddress(isTyping ? "replaceState" : "pushState");
  showPlace();
}

function showPlace() {
  for (const view of VIEWS) $(view).hidden = view !== place.view;
  for (const link of document.querySelectorAll("nav a"))
    link.ariaCurrent = link.hash === `#view=${place.view}`;
  for (const name of ["search", "filter", "sort"])
    if ($(name).value !== place[name]) $(name).value = place[name];
  terms = termsOf(place.search);
  matches = searched(questions.filter(FILTERS[place.filter]).sort(ORDERS[place.sort]), terms);
  select(matches.findIndex((q) => q.key === place.question));
}

function select(wanted) {
  const focused = ["list", "passage", "asked"].find((id) => $(id).contains(document.activeElement));
  position = Math.max(0, Math.min(wanted, matches.length - 1));
  place.question = current()?.key ?? "";
  writeAddress("replaceState");
  showList();
  $("detail").hidden = !current();
  if (current()) showQuestion(current(), terms);
  showMarks();
  if (focused) ($(focused).querySelector("[tabindex='0']") ?? $("detail")).focus({ preventScroll: true });
}

// On a phone the question has the screen to itself. Elsewhere it is in sight already.
function turnTo(wanted) {
  say();
  if (getComputedStyle($("deciding")).position === "sticky") $("detail").scrollIntoView();
  select(wanted);
}

// Even if the filter has let go of it since.
function turnToQuestion(q) {
  if (!matches.includes(q)) matches.splice(position, 0, q);
  turnTo(matches.indexOf(q));
}

function showList() {
  const start = pageStart();
  const rows = matches.slice(start, start + PAGE).map((q, row) =>
    element(
      "button",
      {
        onclick: () => turnTo(start + row),
        ariaCurrent: q === current(),
        tabIndex: q === current() ? 0 : -1,
      },
      element("span", { className: "text", dir: "auto" }, excerpt(q.text || q.answer, terms)),
      element("span", { className: "state" }),
      quiet(q.band ? q.confidence.toFixed(2) : "–"),
      hitLine(q),
    ),
  );
  $("list").replaceChildren(...rows.map((row) => element("li", {}, row)));
  reveal($("list"), rows[position - start]);
  const [first, last, total] = [start + 1, start + rows.length, matches.length].map((n) =>
    n.toLocaleString("en"),
  );
  $("range").textContent = matches.length ? `${first}–${last} of ${total}` : "No question matches";
  $("previous").disabled = start === 0;
  $("next").disabled = start + PAGE >= matches.length;
  $("back").disabled = position === 0;
  $("on").disabled = position >= matches.length - 1;
}

// Where the search hit, unless the row's own text shows that.
function hitLine(q) {
  const left = terms.filter((term) => !folded(q.text || q.answer).includes(term));
  if (!left.length) return [];
  const sentences = hitsIn(q, terms).needed.map((index) => q.passage.sentences[index]);
  const texts = [
    q.answer,
    ...sentences,
    ...q.passage.headings.map(([, heading]) => heading),
    q.id,
    q.passage.id,
  ];
  const text = texts.find((one) => left.some((term) => folded(one).includes(term)));
  return text ? element("span", { className: "hit quiet", dir: "auto" }, excerpt(text, left)) : [];
}

// Everything that a check changes.
function showMarks() {
  $("list")
    .querySelectorAll(".state")
    .forEach((node, row) => {
      const q = matches[pageStart() + row];
      const verdict = ["contradicted", "unsupported"].find((name) => verdictsOf(q).includes(name));
      const count =
        q.statements.length > 1 ? `${verdictsOf(q).filter((one) => one === verdict).length} ` : "";
      node.textContent = stateOf(q) ?? (verdict ? count + verdict : q.answer ? "" : "no answer");
      node.className = `state ${stateOf(q) ?? verdict ?? "quiet"}`;
    });
  if (current()) markQuestion(current());
  showProgress();
}
