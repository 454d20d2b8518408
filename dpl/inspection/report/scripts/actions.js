// Everything that changes a check is an action, and the last action can be undone, even after a reload.
//
// An action is { name, steps: [{ key, before: the earlier check, after: the time of the later one }], trail }.

const ACTIONS_KEPT = 200;
const ACTIONS_KEY = `dpl-actions-v2-${data.corpus}-${location.pathname}`;
let actions = [];

function readActions() {
  try {
    actions = JSON.parse(sessionStorage.getItem(ACTIONS_KEY)) ?? [];
  } catch {
    // Undo then lasts until the page is left.
  }
}

function storeActions() {
  actions = actions.slice(-ACTIONS_KEPT);
  try {
    sessionStorage.removeItem(ACTIONS_KEY); // If the new list is refused, the old one must not stand for it.
    sessionStorage.setItem(ACTIONS_KEY, JSON.stringify(actions));
  } catch {
    // As above.
  }
}

function replaceCheck(q, check) {
  storeCheck(q, check && withDownloaded(check, checks.get(q.key)?.downloaded ?? check.downloaded));
}

// `changes` pairs each question with its new check, or with null.
function act(name, changes, trail) {
  const steps = changes.map(([q, check]) => ({
    key: q.key,
    before: checks.get(q.key) ?? null,
    after: check?.at ?? null,
  }));
  for (const [q, check] of changes) replaceCheck(q, check);
  actions.push({ name, steps, trail });
  storeActions();
}

const stillStands = ({ key, after }) => (checks.get(key)?.at ?? null) === after;

// Work that another tab has done since is left alone.
function undo() {
  const { name, steps } = actions.pop();
  const undone = steps.filter(stillStands);
  for (const { key, before } of undone) replaceCheck(questionsByKey.get(key), before);
  storeActions();
  return {
    name,
    asked: undone.map(({ key }) => questionsByKey.get(key)),
    kept: steps.length - undone.length,
  };
}

function unseenAfter(q, shown) {
  const seen = new Set(shown);
  return unseenOf(q).filter((index) => !seen.has(index));
}

// How the question stood before each of the changes that were just made to it, the earliest first.
function trailOf(q) {
  const last = actions.at(-1);
  return last?.trail && last.steps[0].key === q.key && stillStands(last.steps[0]) ? last.trail : [];
}

// Clicks that end where they began say nothing of the question, so they leave whatever stood before them.
function change(q, label, shown) {
  const trail = [...trailOf(q), { label: labelOf(q), check: checks.get(q.key) ?? null }];
  const back = trail.findIndex((earlier) => sameLabel(earlier.label, label));
  if (back < 0) act("change", [[q, newCheck(q, label, unseenAfter(q, shown))]], trail);
  else act("change", [[q, trail[back].check]], trail.slice(0, back));
}

function toggleSentence(q, index, shown) {
  const evidence = new Set(evidenceOf(q));
  if (!evidence.delete(index)) evidence.add(index);
  const label = withEvidence(
    q,
    labelOf(q),
    [...evidence].sort((a, b) => a - b),
  );
  // Between two sentences there may be no evidence for a moment. The verdicts that this changed come back.
  const earlier = trailOf(q).at(-1)?.label;
  const wasEmptied = !evidenceOf(q).length && earlier?.evidence.length;
  change(q, wasEmptied ? { ...label, verdicts: earlier.verdicts } : label, shown);
}

function setVerdict(q, number, verdict, shown) {
  const label = labelOf(q);
  change(q, { ...label, verdicts: label.verdicts.with(number, verdict) }, shown);
}

function confirmLabel(q, shown) {
  act("confirmation", [[q, newCheck(q, labelOf(q), unseenAfter(q, shown))]]);
}

function preferCheck(q) {
  const check = checks.get(q.key);
  act("change", [[q, { ...check, replaces: distinct([...check.replaces, runLabel(q)]), at: Date.now() }]]);
}

function forget(name, asked) {
  act(
    name,
    asked.filter((q) => checks.has(q.key)).map((q) => [q, null]),
  );
}

// Unfolding sentences of a checked question is no action, but they have now been seen.
function noteSeen(q, shown) {
  if (checkOf(q)) storeCheck(q, { ...checkOf(q), seen: allBut(q, unseenAfter(q, shown)) });
}
