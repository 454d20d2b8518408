// In words: why a sentence was or was not chosen, and why a statement got its verdict.

const NEARLY_EQUAL = 0.03; // Two probabilities that a reader would expect to get the same label.
const WORDS_SHOWN = 8;
const FIRST_CODE = "0".charCodeAt(0); // As in sentence_reasons.py.

function sentenceReasons(q, index) {
  const parts = [element("p", {}, decision(q, index))];
  if (!q.reasons) return parts;
  const [own, builtIn] = [ownReasons(q, index), builtInReasons(q, index)];
  if (own.length) parts.push(element("h4", {}, "Your functions"), element("dl", {}, own));
  if (builtIn.length)
    parts.push(element("h4", {}, "The strongest built-in reasons"), element("dl", {}, builtIn));
  else parts.push(element("p", {}, "No built-in function sets it apart from the other sentences."));
  const scale = "The figures are log-odds: +0.7 doubles its odds, and −0.7 halves them.";
  if (parts.some((part) => part.querySelector("dt:not(:empty)"))) parts.push(element("p", {}, quiet(scale)));
  return parts;
}

function decision(q, index) {
  const isChosen = q.evidence.includes(index);
  const outcome = isChosen ? "Chosen" : "Not chosen";
  if (q.gold?.unseen.includes(index)) return "Whoever gave the gold never saw it, so it counts neither way.";
  if (q.gold) return `${outcome}, because the gold that this run was given says so.`;
  if (!q.reasons) return "Not chosen: the answer is empty, so no evidence was looked for.";
  if (!q.evidence.length) return "Not chosen: dpl judged that nothing here bears on the answer.";
  const chance = probabilityOf(q, index);
  const higher = Object.values(q.probabilities).filter((other) => other > chance).length;
  const odds = chance ? `${chance.toFixed(2)}, which ranks it number ${higher + 1}` : "under 0.01";
  const why = q.statements.length > 1 ? amongStatements : isChosen ? whyChosen : whyLeftOut;
  return `${outcome}. Its probability of being evidence is ${odds}. ${why(q, index, chance)}`;
}

function amongStatements(q, index) {
  const served = [...q.statements.keys()].filter((n) => q.statements[n].evidence.includes(index));
  const which = served.map((n) => `statement ${n + 1}`).join(" and ") || "none of them";
  return `Each statement gets its own evidence, and this sentence is among the best for ${which}.`;
}

function whyChosen(q, index, chance) {
  const leftOut = Object.keys(q.probabilities)
    .map(Number)
    .filter((i) => !q.evidence.includes(i));
  const rival = leftOut.find((i) => probabilityOf(q, i) >= chance - NEARLY_EQUAL);
  if (rival !== undefined) return closeCall(index, rival);
  if (chance >= 0.5) return "It is more likely to be evidence than not.";
  return (
    "There is no fixed bar: dpl takes the set of sentences that it expects to match the true evidence " +
    "best, and that set is better with this one than without."
  );
}

function whyLeftOut(q, index, chance) {
  const weakest = q.evidence.reduce((a, b) => (probabilityOf(q, b) < probabilityOf(q, a) ? b : a));
  const bar = probabilityOf(q, weakest);
  if (chance >= bar - NEARLY_EQUAL) return closeCall(weakest, index);
  return (
    `The least likely that was chosen is sentence ${weakest}, at ${bar.toFixed(2)}. ` +
    "dpl expects that adding this one would make the evidence worse."
  );
}

function closeCall(chosen, leftOut) {
  return (
    `It was a close call between sentences ${chosen} and ${leftOut}. dpl chooses whole sets of sentences, ` +
    `and expects the set with ${chosen} to match the true evidence at least as well as one with ${leftOut} ` +
    "instead, or with both."
  );
}

function ownReasons(q, index) {
  const lifts = new Map(q.reasons.strongest[index]?.map(([place, lift]) => [place, lift]));
  const [rows, silent] = [[], []];
  for (const [place, signal] of signals.entries()) {
    if (!signal.isOwn || signal.kind === "verifier") continue;
    const sign = q.reasons.ownVotes[place]?.[index];
    const vote = { "+": 1, "-": -1 }[sign];
    if (signal.kind === "vote" && vote)
      rows.push(reasonRow(signal, vote * signal.weight, voted(signal, vote)));
    else if (signal.kind !== "vote" && lifts.has(place))
      rows.push(reasonRow(signal, lifts.get(place), leaned(signal, lifts.get(place))));
    else if (vote)
      rows.push(reasonRow(signal, null, `scores it ${vote > 0 ? "above" : "below"} the average sentence`));
    else if (sign === "?") rows.push(reasonRow(signal, null, "was not asked about it"));
    else silent.push(signal.name);
  }
  if (silent.length)
    rows.push([element("dt"), element("dd", {}, "Nothing for or against it from ", listed(silent), ".")]);
  return rows.flat();
}

function builtInReasons(q, index) {
  const strongest = q.reasons.strongest[index]?.filter(([place]) => !signals[place].isOwn);
  if (strongest) {
    return strongest.flatMap(([place, lift, vote]) => {
      const signal = signals[place];
      return reasonRow(signal, lift, vote === undefined ? leaned(signal, lift) : voted(signal, vote, lift));
    });
  }
  const signal = signals[q.reasons.mostTelling.charCodeAt(index) - FIRST_CODE];
  const others = q.evidence.length ? "the chosen sentences" : "the nearest sentence";
  return signal
    ? reasonRow(
        signal,
        null,
        q.evidence.includes(index) ? "prefers it to the other sentences" : `prefers ${others} to it`,
      )
    : [];
}

const reversal = (signal) => (signal.weight < 0 ? ", which counts in reverse" : "");

// A built-in vote counts beside the other sentences' votes, so even an abstention can tell.
function voted(signal, vote, lift) {
  if (!vote) return `votes ${lift * signal.weight > 0 ? "against" : "for"} other sentences, and not this one`;
  return `votes ${vote > 0 ? "for" : "against"} it${reversal(signal)}`;
}

function leaned(signal, lift) {
  if (signal.kind.endsWith("factor")) return `prefers the sets ${lift > 0 ? "with" : "without"} it`;
  return `scores it ${lift * signal.weight > 0 ? "high" : "low"}${reversal(signal)}`;
}

function reasonRow(signal, lift, words) {
  const figure = lift === null ? "" : `${lift < 0 ? "−" : "+"}${Math.abs(lift).toFixed(2)}`;
  return [
    element("dt", { className: lift < 0 ? "against" : "for" }, figure),
    element(
      "dd",
      {},
      element("bdi", { className: "name" }, signal.name),
      ` ${words}. `,
      quiet(isolated(signal.description)),
    ),
  ];
}

function listed(words) {
  const more = words.length - WORDS_SHOWN;
  return [
    ...words.slice(0, WORDS_SHOWN).flatMap((word, n) => [n ? ", " : "", isolated(word)]),
    more > 0 ? ` and ${more} more` : "",
  ];
}

function verdictReason(q, statement, verdict) {
  const { support, evidence, probability } = statement;
  const earlier = verdict === support ? [] : [`The run had judged it ${support}. `];
  if (q.gold) return [...earlier, `That follows from the gold, which gives it ${sentenceList(evidence)}.`];
  const verifiers = signals.filter((signal) => signal.kind === "verifier").map((signal) => signal.name);
  return [
    ...earlier,
    ...grounds(q, statement),
    ` Its probability of being supported is ${probability ? probability.toFixed(2) : "under 0.01"}.`,
    ...naming(" Your verifiers may have had a say: ", verifiers),
  ];
}

function grounds(q, { support, evidence, missing, refuses }) {
  if (!evidence.length && refuses) return ["It declines to answer, so there is nothing to support."];
  if (!evidence.length) {
    const absent = missing.filter((word) => !foldedPassage(q.passage).includes(folded(word)));
    return ["No sentence comes near it.", ...naming(" The text never has: ", absent)];
  }
  const where = sentenceList(evidence);
  const openings = {
    supported: `It rests on ${where}.`,
    unsupported: `The nearest text is ${where}, which does not seem to say all of it.`,
    contradicted: `It seems to clash with ${where}.`,
  };
  return [openings[support], ...naming(" The evidence lacks: ", missing)];
}

const naming = (opening, words) => (words.length ? [opening, ...listed(words), "."] : []);
