"use strict";
// Sentences reach the page through textContent alone, so whatever they hold stays text.
const $ = (id) => document.getElementById(id);
const { header, questions, blocks, words } = JSON.parse($("survey").textContent);
const STORE = `unslant-survey-${header.survey}`;
const OPENING = -1, CLOSING = blocks.length; // the steps between them are the blocks
const total = questions.length * blocks.flatMap((block) => block.items).length;
const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const eachQuestion = (make) => Object.fromEntries(questions.map((question) => [question, make(question)]));

let state = stored() || fresh();

function fresh() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(4))];
  const id = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return { id, name: "", step: OPENING, last: 0, scores: eachQuestion(() => ({})) };
}

function stored() {
  try {
    const found = JSON.parse(localStorage.getItem(STORE));
    return found.id && blocks[found.last] && questions.every((question) => found.scores[question]) && found;
  } catch {
    return null;
  }
}

function save() {
  try {
    localStorage.setItem(STORE, JSON.stringify(state));
  } catch {
    $("no-storage").hidden = false;
  }
}

function answers() {
  const rater = { rater_id: state.id, rater: state.name.trim(), saved: new Date().toISOString() };
  return JSON.stringify({ ...header, ...rater, ...state.scores }, null, 1) + "\n";
}

function showProgress() {
  const answered = questions.flatMap((question) => Object.keys(state.scores[question])).length;
  $("count").textContent = fill(words.progress, { answered, total });
  Object.assign($("progress"), { max: total, value: answered });
  $("partial").hidden = $("resume").hidden = answered === total;
}

function scale(question, { number, text }) {
  const fieldset = $(question).querySelector("template").content.firstElementChild.cloneNode(true);
  const inputs = [...fieldset.querySelectorAll("input")];
  const mark = (score) => {
    inputs.forEach((input, at) => (input.checked = at === score));
    fieldset.classList.toggle("answered", score !== undefined);
  };
  const choose = (score) => {
    if (score === undefined) delete state.scores[question][number];
    else state.scores[question][number] = score;
    mark(score);
    save();
    showProgress();
  };
  let typed = "";
  fieldset.querySelector("legend").textContent = text;
  inputs.forEach((input) => (input.name = `${question}-${number}`));
  fieldset.querySelector("button").onclick = () => choose(undefined);
  fieldset.onchange = (event) => choose(Number(event.target.value));
  fieldset.onkeydown = ({ key, ctrlKey, metaKey, altKey }) => {
    if (ctrlKey || metaKey || altKey || key === "Shift") return;
    if (key === "Delete" || key === "Backspace") choose(undefined);
    if (/^\d$/.test(key)) {
      const score = typed + key === "10" ? 10 : Number(key);
      choose(score);
      inputs[score].focus();
    }
    typed = key;
  };
  fieldset.addEventListener("focusin", (event) => event.target.matches(":focus-visible") && uncover(fieldset));
  mark(state.scores[question][number]);
  return fieldset;
}

// The bar and the original sentence stay on top, and must not hide the sentence that has the focus.
function uncover(fieldset) {
  const original = fieldset.closest("section").querySelector("blockquote");
  const cover = $("bar").offsetHeight + (original ? original.offsetHeight : 0);
  const { top, bottom } = fieldset.getBoundingClientRect();
  scrollBy(0, Math.max(Math.min(top - cover, 0), bottom - innerHeight));
}

function show() {
  const block = blocks[state.step];
  const shown = block ? "block" : state.step === CLOSING ? "closing" : "opening";
  for (const id of ["opening", "block", "closing"]) $(id).hidden = id !== shown;
  $("bar").hidden = shown === "opening";
  $("stop").hidden = shown === "closing";
  $("name").value = state.name;
  $("text").value = answers();
  $("downloaded").textContent = "";
  if (block) {
    $("block").querySelector("h1").textContent = fill(words.block, { number: state.step + 1, total: CLOSING });
    $("source").textContent = block.source;
    for (const question of questions) {
      $(question).querySelector(".items").replaceChildren(...block.items.map((item) => scale(question, item)));
    }
  }
  showProgress();
  return $(shown);
}

function go(step) {
  Object.assign(state, { step, last: blocks[step] ? step : state.last });
  save();
  show().querySelector("h1").focus();
  scrollTo(0, 0);
}

$("name").oninput = () => {
  state.name = $("name").value;
  save();
};
$("start").onclick = $("return").onclick = () => go(state.last);
$("next").onclick = () => go(state.step + 1);
$("back").onclick = () => go(state.step - 1);
$("stop").onclick = () => go(CLOSING);
$("resume").onclick = () => {
  const isOpen = ({ number }) => questions.some((question) => !(number in state.scores[question]));
  go(blocks.findIndex((block) => block.items.some(isOpen)));
  const fieldset = document.querySelector("#block fieldset:not(.answered)");
  fieldset.querySelector("input").focus();
  uncover(fieldset);
};
$("download").onclick = () => {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([answers()], { type: "application/json" }));
  link.download = `${words.file}-${header.survey}-${state.id}.json`;
  link.click();
  $("downloaded").textContent = fill(words.downloaded, { file: link.download });
};
$("text").onfocus = () => $("text").select();
$("erase").onclick = () => {
  if (!confirm(words.erase_sure)) return;
  state = fresh();
  go(OPENING);
};
// A second tab follows this one, or else its next click would overwrite what was answered here.
addEventListener("storage", ({ key }) => {
  if (key !== STORE) return;
  state = stored() || state;
  show();
});

save();
show();
