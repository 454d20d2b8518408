// The run, as page_data.py wrote it. Nothing here ever changes.

const data = JSON.parse(document.getElementById("data").textContent);

function named(fields, row) {
  return Object.fromEntries(fields.split(" ").map((field, n) => [field, row[n]]));
}

const signals = data.signals.map((row) => named("name kind weight isOwn description", row));

// A check refers to a sentence by its name. That is its number, except in a collection, where the next search
// may find other passages.
const passages = data.documents.map((row) => {
  const { sources, ...passage } = named("id sentences headings checksum sources", row);
  passage.files = sources?.map(([file]) => file);
  passage.spans = sources?.map(([, , span]) => span);
  passage.names = sources?.map(([, name]) => name) ?? [...passage.sentences.keys()];
  return passage;
});

const questions = data.questions.map((row) => {
  const fields =
    "passage id text answer key evidence confidence band flag gold probabilities statements reasons";
  const q = named(fields, row);
  q.passage = passages[q.passage];
  q.statements = q.statements.map((one) => named("text evidence support probability missing refuses", one));
  q.reasons &&= named("strongest ownVotes mostTelling", q.reasons);
  return q;
});

const questionsByKey = new Map(questions.map((q) => [q.key, q]));
const VERDICTS = ["supported", "unsupported", "contradicted"];

const probabilityOf = (q, index) => q.probabilities[index] ?? 0;
const namesOf = (q, indices) => indices.map((index) => q.passage.names[index]);

function indicesOf(q, names) {
  const wanted = new Set(names);
  return [...q.passage.names.keys()].filter((index) => wanted.has(q.passage.names[index]));
}
