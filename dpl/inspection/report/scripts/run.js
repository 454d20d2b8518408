// The run, as page_data.py wrote it. Nothing here ever changes.

const data = JSON.parse(document.getElementById("data").textContent);

const signals = data.signals.map(([name, kind, weight, isOwn, description]) => ({
  name,
  kind,
  weight,
  isOwn,
  description,
}));

// A check refers to a sentence by its name. That is its number, except in a collection, where the next search
// may find other passages.
const passages = data.documents.map(([id, sentences, headings, checksum, sources]) => ({
  id,
  sentences,
  headings,
  checksum,
  files: sources?.map(([file]) => file),
  names: sources?.map(([, name]) => name) ?? [...sentences.keys()],
}));

const questions = data.questions.map(
  ([
    passage,
    id,
    text,
    answer,
    key,
    evidence,
    confidence,
    band,
    flag,
    gold,
    probabilities,
    statements,
    reasons,
  ]) => ({
    passage: passages[passage],
    id,
    text,
    answer,
    key,
    evidence,
    confidence,
    band,
    flag,
    gold,
    probabilities,
    statements: statements.map(([text, evidence, support, probability, missing, refuses]) => ({
      text,
      evidence,
      support,
      probability,
      missing,
      refuses,
    })),
    reasons: reasons && { strongest: reasons[0], ownVotes: reasons[1], mostTelling: reasons[2] },
  }),
);

const questionsByKey = new Map(questions.map((q) => [q.key, q]));
const VERDICTS = ["supported", "unsupported", "contradicted"];

const probabilityOf = (q, index) => q.probabilities[index] ?? 0;
const namesOf = (q, indices) => indices.map((index) => q.passage.names[index]);

function indicesOf(q, names) {
  const wanted = new Set(names);
  return [...q.passage.names.keys()].filter((index) => wanted.has(q.passage.names[index]));
}
