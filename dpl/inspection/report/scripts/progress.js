// How much the user has checked, and what that shows of the run.

const checkedQuestions = () => [...checks.keys()].map((key) => questionsByKey.get(key));
const HAS_GOLD = questions.some((q) => q.gold);

function showProgress() {
  const stored = checkedQuestions();
  const [checked, aside] = [stored.filter(checkOf), stored.filter(isSetAside)];
  const corrected = checked.filter((q) => stateOf(q) === "corrected").length;
  const waiting = checked.filter(awaitsDownload).length;
  $("progress").textContent = `${corrected} corrected, ${checked.length - corrected} confirmed`;
  $("waiting").textContent = waiting ? `${waiting} not yet downloaded` : "";
  $("set-aside").hidden = !aside.length;
  $("set-aside").firstChild.textContent =
    `This run sets aside your earlier check of ${counted(aside.length, "question")}.`;
  $("undo").disabled = !actions.length;
  $("clear").disabled = !stored.length;
  $("download").disabled = !checked.length && !HAS_GOLD;
  $("measured").textContent = measured(checked.filter((q) => q.band));
}

function measured(checked) {
  if (!checked.length) return "Once you check some questions, this page compares dpl's evidence with yours.";
  const mean = (value) => (checked.reduce((sum, q) => sum + value(q), 0) / checked.length).toFixed(2);
  const f1 = (q) =>
    (2 * evidenceOf(q).filter((i) => q.evidence.includes(i)).length) /
    (evidenceOf(q).length + q.evidence.length);
  const [count, expected] = [counted(checked.length, "question"), mean((q) => q.confidence)];
  return `On the ${count} that you checked, dpl expected ${expected} and scored ${mean(f1)}.`;
}
