// Clicks and keys. Only a deliberate one makes a label: not the second of a double click, a held key or a drag.

const DRAG = 5; // Pixels.
const LABELLING_BUTTONS = "#confirm, #undo, #reset, #prefer";

let pressedAt = null; // Where the pointer last went down, or null if a key has been pressed since.
let justToggled = null; // The sentence that the first click of a possible double click changed.

function confirmAndGoOn() {
  confirmLabel(current(), shownSentences());
  turnTo(position + 1);
}

function undoLast() {
  if (!actions.length) return;
  const { name, asked, kept } = undo();
  if (asked.length === 1) turnToQuestion(asked[0]);
  else select(position);
  const spared = `Undo left ${counted(kept, "question")} alone, which you have changed since in another tab.`;
  say(kept ? spared : `Took back your last ${name}.`);
}

function toggle(box) {
  toggleSentence(current(), Number(box.dataset.index), shownSentences());
  showMarks();
}

// A double click selects a word, so its second half takes back the first.
function onSentenceClick(box, event) {
  const isDrag = pressedAt && Math.hypot(event.clientX - pressedAt.x, event.clientY - pressedAt.y) > DRAG;
  if (event.detail === 2 && justToggled) toggle(justToggled);
  justToggled = event.detail <= 1 && !isDrag && !event.shiftKey ? box : null;
  if (justToggled) toggle(box);
}

function download() {
  const { name, count } = downloadGold();
  for (const node of document.querySelectorAll(".gold-name")) node.textContent = name;
  say(
    `Saved ${counted(count, "question")}. Move the file to the folder where you run dpl, and run:`,
    element("code", {}, $("command").textContent),
    ...[...$("rerun").querySelectorAll(".quiet")].map((note) => note.cloneNode(true)),
  );
  showMarks();
}

async function load(file) {
  try {
    const { loaded, foreign, older } = loadGold(await file.text(), file.lastModified);
    say(
      `Loaded ${counted(loaded, "question")}.`,
      foreign ? ` Left out ${foreign} whose question, answer or sentences are not in this report.` : "",
      older ? ` Left out ${older} that you have checked again since.` : "",
    );
  } catch (error) {
    if (!(error instanceof BadGold)) throw error;
    const remedy = "This page reads the files that it downloads. Give other gold to dpl denoise --gold.";
    say(isolated(file.name), ` was not loaded: ${error.message}. ${remedy}`);
  }
  select(position);
}

function clearAll() {
  if (!confirm(`Discard your checks of ${counted(checks.size, "question")}? Undo brings them back.`)) return;
  forget("clearing", checkedQuestions());
  select(position);
}

// The pointer.

const BUTTONS = {
  confirm: confirmAndGoOn,
  undo: undoLast,
  reset: () => {
    forget("reset", [current()]);
    showMarks();
  },
  prefer: () => {
    preferCheck(current());
    select(position);
  },
  download,
  load: () => $("file").click(),
  clear: clearAll,
};

// A control that was clicked does not keep the focus, or the next Space or arrow would work it again.
function releaseFocus() {
  if (pressedAt) $("detail").focus({ preventScroll: true });
}

document.addEventListener("pointerdown", (event) => {
  pressedAt = { x: event.clientX, y: event.clientY };
});

document.addEventListener("click", (event) => {
  const [box, button] = [event.target.closest(".sentence"), event.target.closest("button")];
  if (box) onSentenceClick(box, event);
  else justToggled = null;
  if (button && event.detail <= 1) BUTTONS[button.id]?.();
  if (box || button) releaseFocus();
});

$("answer").onchange = ({ target }) => {
  setVerdict(current(), Number(target.dataset.number), target.value, shownSentences());
  showMarks();
  releaseFocus();
};
for (const name of ["filter", "sort"]) {
  $(name).onchange = () => {
    go({ [name]: $(name).value, question: "" });
    releaseFocus();
  };
}
$("search").oninput = () => go({ search: $("search").value, question: "" });
$("previous").onclick = () => select(pageStart() - PAGE);
$("next").onclick = () => select(pageStart() + PAGE);
$("back").onclick = () => turnTo(position - 1);
$("on").onclick = () => turnTo(position + 1);
$("file").onchange = async ({ target }) => {
  if (target.files.length) await load(target.files[0]);
  target.value = "";
};
$("to-terms").onclick = () => $("terms").scrollIntoView();

// A link to a view keeps the search and the question. A link to a filter starts afresh.
for (const link of document.querySelectorAll("a[href^='#']")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const changes = Object.fromEntries(new URLSearchParams(link.hash.slice(1)));
    if (changes.view === place.view) return;
    scrollTo(0, 0);
    go(changes.view ? changes : { ...START, ...changes });
  });
}

// The keyboard. The list and the passage are one tab stop each.

const focusedSentence = () => document.activeElement.closest(".sentence");
const MOVING_KEYS = {
  j: () => turnTo(position + 1),
  k: () => turnTo(position - 1),
  ArrowDown: () => moveInPassage(1),
  ArrowUp: () => moveInPassage(-1),
};
const ONCE_KEYS = {
  c: confirmAndGoOn,
  u: undoLast,
  w: () =>
    (focusedSentence() ?? $("passage").querySelector(".sentence[tabindex='0']"))?.nextElementSibling.click(),
};

// What a key does here, or undefined to leave it to the browser.
function commandFor({ key, target, repeat }) {
  const nothing = () => {};
  if (target === $("search")) return ["Enter", "Escape"].includes(key) ? () => moveInPassage(0) : undefined;
  if (key === "/") return () => $("search").select();
  if (key === " " && target.matches(".sentence")) return repeat ? nothing : () => toggle(target);
  // Space is the key for sentences, so on these buttons it is likely a slip. Enter presses them.
  if (target.matches(LABELLING_BUTTONS) && (key === " " || (key === "Enter" && repeat))) return nothing;
  if (target.matches("select") && key.startsWith("Arrow")) return undefined;
  if (Object.hasOwn(ONCE_KEYS, key)) return repeat || !(current() || key === "u") ? nothing : ONCE_KEYS[key];
  return Object.hasOwn(MOVING_KEYS, key) ? MOVING_KEYS[key] : undefined;
}

document.addEventListener("keydown", (event) => {
  pressedAt = null;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || place.view !== "questions")
    return;
  const command = commandFor(event);
  if (!command) return;
  event.preventDefault();
  command();
});
// Firefox presses a button when Space comes up, whatever became of its going down.
document.addEventListener("keyup", (event) => {
  if (event.key === " " && event.target.matches(LABELLING_BUTTONS)) event.preventDefault();
});

$("passage").addEventListener("focusin", ({ target }) => {
  if (!target.matches(".sentence, .gap")) return;
  for (const stop of $("passage").querySelectorAll(".sentence, .gap"))
    stop.tabIndex = stop === target ? 0 : -1;
});

// The window.

// Another tab may have checked the same questions, and may have ticked a sentence that is folded away here.
function catchUp() {
  readChecks();
  if (current() && !evidenceOf(current()).every(sentenceBox)) select(position);
  else showMarks();
}

let catchingUp; // One action can bring thousands of events.
window.addEventListener("storage", () => {
  clearTimeout(catchingUp);
  catchingUp = setTimeout(catchUp);
});
window.addEventListener("pageshow", catchUp);
window.addEventListener("popstate", readAddress);
window.addEventListener("beforeunload", (event) => {
  if ([...unstored].some((key) => awaitsDownload(questionsByKey.get(key)))) event.preventDefault();
});

history.scrollRestoration = "manual";
readChecks();
readActions();
readAddress();
