// What the user has checked, and how that stands to the run.
//
// A label is { evidence: sentence names, verdicts: one for each statement }. A check is a label with:
//   seen        the names of the sentences that were shown, or null for all. The others stay unknown
//   suggested   the label that the user first saw, so that "corrected" means the same in every later run
//   replaces    earlier labels that it is known to be newer than
//   downloaded  the label that was last saved to a file
//   at          when it was made
//
// Each check is stored by itself, under its question's content. So reports share the checks of the
// questions that they share, and one tab never writes over another's work on other questions.

const PREFIX = "dpl-check-v2-";
const checks = new Map();
const unstored = new Set(); // Keys whose check the browser refused.

function readChecks() {
  try {
    const stored = Object.keys(localStorage)
      .filter((name) => name.startsWith(PREFIX))
      .map((name) => name.slice(PREFIX.length));
    for (const key of new Set([...checks.keys(), ...stored])) readCheck(key);
    adoptFirstFormat();
  } catch {
    $("unsaved").hidden = false;
  }
}

function readCheck(key) {
  if (!questionsByKey.has(key) || unstored.has(key)) return;
  const check = JSON.parse(localStorage.getItem(PREFIX + key));
  if (check) checks.set(key, check);
  else checks.delete(key);
}

function storeCheck(q, check) {
  if (check) checks.set(q.key, check);
  else checks.delete(q.key);
  try {
    if (check) localStorage.setItem(PREFIX + q.key, JSON.stringify(check));
    else localStorage.removeItem(PREFIX + q.key);
    unstored.delete(q.key);
  } catch {
    unstored.add(q.key);
    $("unsaved").hidden = false;
  }
}

// The first format held [question's number, evidence] pairs for a whole input. They stay, for the reports that
// read them, and each is adopted once.
function adoptFirstFormat() {
  const name = `dpl-corrections-${data.corpus}`;
  const pairs = localStorage.getItem(name);
  if (!pairs) return;
  const adopted = new Set(JSON.parse(localStorage.getItem(`${name}-adopted`))?.map(String));
  for (const [number, evidence] of JSON.parse(pairs).filter((pair) => !adopted.has(String(pair)))) {
    const q = questions[number];
    const label = withEvidence(q, runLabel(q), evidence);
    if (!checks.has(q.key))
      storeCheck(q, { ...label, seen: null, suggested: runLabel(q), replaces: [], at: 0 });
  }
  if (!unstored.size) localStorage.setItem(`${name}-adopted`, pairs);
}

// Labels.

const runLabel = (q) => ({ evidence: namesOf(q, q.evidence), verdicts: q.statements.map((s) => s.support) });
const bare = ({ evidence, verdicts }) => ({ evidence, verdicts });
const sameEvidence = (a, b) => String(a.evidence.toSorted()) === String(b.evidence.toSorted());
const sameLabel = (a, b) =>
  Boolean(a && b) && sameEvidence(a, b) && String(a.verdicts) === String(b.verdicts);
const isRunsGold = (q, label) =>
  Boolean(label) && (q.gold.hasVerdicts ? sameLabel : sameEvidence)(label, runLabel(q));

// Nothing is supported without evidence. Whoever gives a lone statement its first evidence means that it is.
function withEvidence(q, label, indices) {
  let { verdicts } = label;
  if (!indices.length && label.evidence.length) verdicts = verdicts.map(() => "unsupported");
  if (indices.length && !label.evidence.length && String(verdicts) === "unsupported")
    verdicts = ["supported"];
  return { evidence: namesOf(q, indices), verdicts };
}

// Which label stands: the user's check, or the run's.

const fits = (q, check) => indicesOf(q, check.evidence).length === check.evidence.length;
// Gold that a check knows nothing of may be newer, so it wins.
const outranksGold = (q, check) =>
  !q.gold || [check, check.downloaded, ...check.replaces].some((label) => isRunsGold(q, label));

function checkOf(q) {
  const check = checks.get(q.key);
  return check && fits(q, check) && outranksGold(q, check) ? check : null;
}

function labelOf(q) {
  const check = checkOf(q);
  if (!check) return runLabel(q);
  // Another release may cut the answer into other statements.
  if (check.verdicts.length !== q.statements.length)
    return withEvidence(q, runLabel(q), indicesOf(q, check.evidence));
  return bare(check);
}

const evidenceOf = (q) => (checkOf(q) ? indicesOf(q, checkOf(q).evidence) : q.evidence);
const isSetAside = (q) => checks.has(q.key) && !checkOf(q);
const isGold = (q) => Boolean(q.gold || checkOf(q));
const isInRun = (q) => Boolean(q.gold) && sameLabel(labelOf(q), runLabel(q));
const awaitsDownload = (q) =>
  Boolean(checkOf(q)) && !sameLabel(checkOf(q), checkOf(q).downloaded) && !isInRun(q);

function stateOf(q) {
  const check = checkOf(q);
  if (check) return sameLabel(check, check.suggested) ? "confirmed" : "corrected";
  return q.gold ? "gold" : null;
}

function unseenOf(q) {
  const check = checkOf(q);
  const all = [...q.passage.sentences.keys()];
  const unseenInGold = q.gold?.unseen ?? all;
  if (!check) return unseenInGold;
  const seen = new Set(check.seen ? indicesOf(q, [...check.seen, ...check.evidence]) : all);
  return unseenInGold.filter((index) => !seen.has(index));
}

// The names of all but these sentences, as `seen` holds them.
function allBut(q, unseen) {
  const hidden = new Set(unseen);
  return hidden.size || q.passage.files ? q.passage.names.filter((_, index) => !hidden.has(index)) : null;
}

const distinct = (labels) =>
  labels.filter((label, n) => label && labels.findIndex((other) => sameLabel(label, other)) === n);

function newCheck(q, label, unseen) {
  return {
    ...bare(label),
    seen: allBut(q, unseen),
    suggested: checkOf(q) ? checkOf(q).suggested : runLabel(q),
    replaces: distinct([...(checks.get(q.key)?.replaces ?? []), q.gold && runLabel(q)]),
    at: Date.now(),
  };
}

// A file that was downloaded may come back as gold, and must then be known to be older.
function withDownloaded(check, label) {
  return {
    ...check,
    downloaded: label && bare(label),
    replaces: distinct([...check.replaces, check.downloaded]),
  };
}
