// Writing checks to a file for --gold, and reading such a file back.

function goldLine(q) {
  const [check, evidence, unseen, { verdicts }] = [checkOf(q), evidenceOf(q), unseenOf(q), labelOf(q)];
  const { files, sentences, spans } = q.passage;
  const hasVerdicts = verdicts.length && (check || q.gold.hasVerdicts);
  return {
    document_id: q.passage.id,
    question_id: q.id,
    question: q.text,
    answer: q.answer,
    evidence,
    sentences_checksum: q.passage.checksum,
    ...(unseen.length && { gold_unseen: unseen }),
    ...(hasVerdicts && {
      gold_statements: q.statements.map(({ text }, n) => ({ text, support: verdicts[n] })),
    }),
    ...(files && {
      sentences: evidence.map((i) => sentences[i]),
      spans: evidence.map((i) => spans[i]),
      sources: evidence.map((i) => ({ id: files[i] })),
    }),
    ...(check && { state: stateOf(q), checked_at: new Date(check.at).toISOString() }),
  };
}

// The run's own gold is included, so that the file can take the place of the last one. Each file has its
// own name, since a browser would number a second gold.jsonl, and the command would go on reading the first.
function downloadGold() {
  const asked = questions.filter(isGold);
  const name = `gold-${new Date().toLocaleString("sv").replace(/[-:]/g, "").replace(" ", "-")}.jsonl`;
  const lines = asked.map((q) => `${JSON.stringify(goldLine(q))}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  for (const q of asked.filter(checkOf)) storeCheck(q, withDownloaded(checkOf(q), checkOf(q)));
  return { name, count: asked.length };
}

class BadGold extends Error {}

// The whole file is read before anything changes. A check that is newer than the file's line stays.
function loadGold(text, savedAt) {
  const byText = Map.groupBy(questions, (q) => plain(q.text));
  const byId = Map.groupBy(questions, (q) => q.id);
  const changes = new Map();
  const counts = { loaded: 0, foreign: 0, older: 0 };
  for (const line of parsedLines(text)) {
    const rivals =
      line.question === undefined ? byId.get(String(line.question_id)) : byText.get(plain(line.question));
    const q = ownerOf(line, rivals ?? [], changes);
    const check = q && checkFrom(q, line, Date.parse(line.checked_at) || savedAt);
    if (!check) counts.foreign++;
    else if (checkOf(q)?.at > check.at && !sameLabel(checkOf(q), check)) counts.older++;
    else {
      counts.loaded++;
      const isKnown = isGold(q) && sameLabel(labelOf(q), check) && (checkOf(q) || !line.state);
      changes.set(q, isKnown ? null : check);
    }
  }
  const news = [...changes].filter(([, check]) => check);
  if (news.length) act("loading", news);
  return counts;
}

function parsedLines(text) {
  const areNumbers = (list) =>
    Array.isArray(list) && list.every((index) => Number.isInteger(index) && index >= 0);
  const areVerdicts = (list) =>
    Array.isArray(list) && list.every((s) => VERDICTS.includes(plain(s?.support)));
  const lines = text.split(/\r\n?|\n/).flatMap((source, n) => {
    if (!source.trim()) return [];
    const refusal = (cause) => new BadGold(`line ${n + 1} ${cause}`);
    let line;
    try {
      line = JSON.parse(source);
    } catch {
      throw refusal("is not JSON");
    }
    if (line?.question_id === undefined) throw refusal("has no question_id");
    if (line.suggested) throw refusal("belongs to a review sheet");
    if (!areNumbers(line.evidence) || !areNumbers(line.gold_unseen ?? []))
      throw refusal("does not list sentences by number");
    if (!areVerdicts(line.gold_statements ?? []))
      throw refusal(`has a verdict that is none of ${VERDICTS.join(", ")}`);
    return [line];
  });
  if (!lines.length) throw new BadGold("it is empty");
  return lines;
}

const plain = (text) => [text ?? ""].flat().join("; ").trim().replace(/\s+/g, " ").toLowerCase();

// Ids get handed out again, so they decide only among questions that the line's content fits.
function ownerOf(line, rivals, taken) {
  const hasIds = (q) =>
    q.id === String(line.question_id) && q.passage.id === String(line.document_id ?? q.passage.id);
  const fitting = rivals.filter(
    (q) => !taken.has(q) && (line.answer === undefined || plain(line.answer) === plain(q.answer)),
  );
  if (!line.sentences_checksum) return fitting.filter(hasIds).length === 1 ? fitting.find(hasIds) : null;
  const found = fitting.filter(
    (q) => q.passage.checksum === line.sentences_checksum || (q.passage.files && line.sources),
  );
  return found.find(hasIds) ?? found[0];
}

// Null if this report lacks any of the line's evidence.
function checkFrom(q, line, at) {
  const { sentences, files, checksum } = q.passage;
  const all = [...sentences.keys()];
  const isMoved = files && line.sources && line.sentences_checksum !== checksum;
  const place = (n) =>
    all.find((i) => files[i] === line.sources[n]?.id && sentences[i] === line.sentences?.[n]);
  const evidence = [...new Set(isMoved ? line.evidence.map((_, n) => place(n)) : line.evidence)].sort(
    (a, b) => a - b,
  );
  if (!evidence.every((index) => index < sentences.length)) return null;
  const label = withEvidence(q, runLabel(q), evidence);
  const given = new Map(line.gold_statements?.map(({ text, support }) => [plain(text), plain(support)]));
  label.verdicts = q.statements.map(({ text }, n) => given.get(plain(text)) ?? label.verdicts[n]);
  const check = { ...newCheck(q, label, isMoved ? all : (line.gold_unseen ?? [])), at, downloaded: label };
  if (line.state === "confirmed") return { ...check, suggested: label };
  return line.state === "corrected" && sameLabel(label, check.suggested)
    ? { ...check, suggested: null }
    : check;
}
