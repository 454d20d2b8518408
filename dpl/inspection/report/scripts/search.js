// Finding words, in any order, whatever their letter case and accents. Words in quotes are one term.

// The marks of Latin, Greek, Hebrew and Arabic letters, and the soft hyphen.
const ACCENTS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad]/g;
const SPELLINGS = { ß: "ss", ς: "σ", ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe", "’": "'" };
const SPELT_OTHERWISE = new RegExp(`[${Object.keys(SPELLINGS).join("")}]`, "g");
const BEFORE_HIT = 20; // Characters.

function folded(text) {
  return text
    .normalize("NFKD")
    .replace(ACCENTS, "")
    .toLowerCase()
    .replace(SPELT_OTHERWISE, (letter) => SPELLINGS[letter]);
}

function termsOf(query) {
  const terms = [...folded(query).matchAll(/["“”]([^"“”]+)["“”]|[^\s"“”]+/g)].map((match) =>
    (match[1] ?? match[0]).trim(),
  );
  return [...new Set(terms)].filter(Boolean);
}

const foldedSentences = (passage) => (passage.foldedSentences ??= passage.sentences.map(folded));
const foldedQuestion = (q) => (q.folded ??= folded([q.id, q.text, q.answer].join("\n")));

function foldedPassage(passage) {
  const names = () => folded([passage.id, ...passage.headings.map(([, heading]) => heading)].join("\n"));
  return (passage.folded ??= `${names()}\n${foldedSentences(passage).join(" ")}`);
}

// Those that hold every term, with the most terms in the question and answer themselves first.
function searched(asked, terms) {
  if (!terms.length) return asked;
  const inPassage = new Map(
    passages.map((passage) => [passage, terms.filter((term) => foldedPassage(passage).includes(term))]),
  );
  const lacking = new Map(asked.map((q) => [q, termsBeyond(q, terms)]));
  return asked
    .filter((q) => lacking.get(q).every((term) => inPassage.get(q.passage).includes(term)))
    .sort((a, b) => lacking.get(a).length - lacking.get(b).length);
}

const termsBeyond = (q, terms) => terms.filter((term) => !foldedQuestion(q).includes(term));

// For the terms that the question lacks: a few sentences that hold them all, and all that hold the most.
function hitsIn(q, terms) {
  const sentences = foldedSentences(q.passage);
  const needed = [];
  let best = [];
  for (let left = termsBeyond(q, terms); left.length;) {
    const counts = sentences.map((sentence) => left.filter((term) => sentence.includes(term)).length);
    const most = counts.reduce((a, b) => Math.max(a, b), 0);
    if (!most) break;
    if (!needed.length) best = [...counts.keys()].filter((index) => counts[index] === most);
    needed.push(q.evidence.find((index) => counts[index] === most) ?? counts.indexOf(most));
    left = left.filter((term) => !sentences[needed.at(-1)].includes(term));
  }
  return { needed, best };
}

// The text as nodes, with the terms marked. Folding changes lengths, so each character keeps its origin.
function highlighted(text, terms) {
  if (!terms.length) return [text];
  const letters = [...text];
  const pieces = letters.map(folded);
  const [whole, owners] = [pieces.join(""), pieces.flatMap((piece, n) => Array(piece.length).fill(n))];
  const isHit = letters.map(() => false);
  for (const term of terms) {
    for (let at = whole.indexOf(term); at >= 0; at = whole.indexOf(term, at + term.length)) {
      isHit.fill(true, owners[at], owners[at + term.length] ?? letters.length);
    }
  }
  const starts = [...letters.keys()].filter((n) => !n || isHit[n] !== isHit[n - 1]);
  return starts.map((start, n) => {
    const run = letters.slice(start, starts[n + 1]).join("");
    return isHit[start] ? element("mark", {}, run) : run;
  });
}

// Like `highlighted`, but starting just before the first hit, for a line that is cut short.
function excerpt(text, terms) {
  const [first, ...rest] = highlighted(text, terms);
  const isLate = rest.length && typeof first === "string" && first.length > BEFORE_HIT;
  return [isLate ? `…${[...first].slice(-BEFORE_HIT).join("")}` : (first ?? ""), ...rest];
}
