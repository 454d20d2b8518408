// The question on show: its answer's statements and verdicts, and whose label stands.

const SHORT_ANSWER = 30; // Characters. On a phone, a longer one gets a line of its own.

let chosenStatement = null; // Its evidence is outlined, and its verdict explained.

function showQuestion(q, terms) {
  chosenStatement = q.statements.find((statement) => statement.support !== "supported") ?? null;
  const ids = [q.passage.id, q.id].map((id) => element("bdi", {}, highlighted(id, terms)));
  const where = q.passage.files ? ["Question ", ids[1]] : ["Document ", ids[0], ", question ", ids[1]];
  $("names").replaceChildren(
    element("span", {}, where),
    element("span", { id: "confidence" }, confidenceOf(q)),
  );
  $("question").replaceChildren(...highlighted(q.text, terms));
  $("answer").replaceChildren(...answerRows(q, terms));
  markAnswer(q);
  $("asked").scrollTop = $("answer").scrollTop = 0;
  revealChosenStatement();
  showPassage(q, terms);
}

// Confidence is a word for evidence that dpl chose. Elsewhere its figure would read as a verdict on the answer.
function confidenceOf(q) {
  if (q.gold) return "Given as gold";
  if (q.flag === "no_answer") return "No evidence was looked for";
  return q.evidence.length
    ? `Confidence in the evidence: ${q.confidence.toFixed(2)}`
    : "No evidence was found";
}

function answerRows(q, terms) {
  const title = q.text ? "Answer" : "Claim";
  if (!q.statements.length) {
    const text = element(
      "span",
      { className: "text", dir: "auto" },
      highlighted(q.answer || "(none)", terms),
    );
    return [element("div", { className: "statement" }, quiet(title), text)];
  }
  return q.statements.flatMap((statement, number) => {
    const isAlone = q.statements.length === 1;
    const text = element(
      "button",
      { className: "text", dir: "auto" },
      highlighted(isAlone ? q.answer : statement.text, terms),
    );
    text.classList.toggle("long", !isAlone || q.answer.length > SHORT_ANSWER);
    text.onclick = () => chooseStatement(q, statement);
    const verdict = element(
      "select",
      { ariaLabel: `Verdict on statement ${number + 1}` },
      VERDICTS.map((name) => new Option(name)),
    );
    verdict.dataset.number = number;
    return [
      element(
        "div",
        { className: "statement" },
        quiet(isAlone ? title : `Statement ${number + 1}`),
        text,
        verdict,
      ),
      element("p", { className: "verdict-reason" }),
    ];
  });
}

function chooseStatement(q, statement) {
  chosenStatement = statement === chosenStatement ? null : statement;
  markQuestion(q);
  revealChosenStatement();
  if (chosenStatement?.evidence.length) bringIntoSight(chosenStatement.evidence);
}

function revealChosenStatement() {
  const reason = $("answer").querySelector(".verdict-reason:not([hidden])");
  reveal($("answer"), reason?.previousElementSibling, reason);
}

function markQuestion(q) {
  markAnswer(q);
  markSentences(q);
  $("marked").textContent = `Evidence: ${evidenceOf(q).join(", ") || "none"}.`;
  $("reset").disabled = !checks.has(q.key);
}

function markAnswer(q) {
  const { verdicts } = labelOf(q);
  for (const select of $("answer").querySelectorAll("select")) {
    const [statement, verdict] = [q.statements[select.dataset.number], verdicts[select.dataset.number]];
    const reason = select.parentNode.nextElementSibling;
    select.value = select.className = verdict;
    select.previousElementSibling.ariaPressed = statement === chosenStatement;
    reason.hidden = statement !== chosenStatement;
    reason.replaceChildren(...(reason.hidden ? [] : verdictReason(q, statement, verdict)));
  }
  $("standing").replaceChildren(...standing(q));
  $("standing").hidden = !$("standing").hasChildNodes();
  $("standing").className = isSetAside(q) ? "warning" : "quiet";
}

// Says so where the user's check and the run disagree for a reason that the ticks do not show.
function standing(q) {
  const check = checks.get(q.key);
  if (isSetAside(q) && !fits(q, check))
    return ["Your earlier check is set aside: this run's search did not find all of its sentences."];
  if (isSetAside(q)) {
    return [
      "This run was given other gold, so your earlier check is set aside. ",
      `It had ${sentenceList(indicesOf(q, check.evidence))}`,
      check.verdicts.length ? ` (${check.verdicts.join(", ")}). ` : ". ",
      element("button", { id: "prefer", className: "link" }, "Use my check instead"),
    ];
  }
  if (!q.statements.length && q.flag === "unsupported" && !q.gold)
    return ["The document shares too little with this answer to support it."];
  return [];
}
