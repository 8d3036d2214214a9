// The journalist's work, its history, and its copy in the browser's storage.

import { newDraft, textAt, unchanged, whole } from "./draft.js";

const KEY = "unslant.editor";
const VERSION = 2;
const MAX_STEPS = 100;
const MAX_OFFERED = 300;
const MAX_SAVED_CHARS = 1_500_000; // browsers allow a few million

export const newCard = () => ({ status: "unknown" });

// Every wording that a card gave words to, as {was, text, card, isAccepted}, and the article before the first of them.
// Undo leaves it alone: what was once shown may have been copied or retyped anywhere.
const nothingOffered = () => ({ original: "", wordings: [] });

export const isSomebody = (person) => Boolean(person.perpetrator?.trim() || person.relationship?.trim());

const blank = () => ({
  draft: newDraft(),
  card: newCard(),
  mode: "write",
  selected: null, // an offset in the chosen sentence
  own: null, // a wording in progress: {start, end, text}
  unfinished: [], // wordings in progress that were left, as {source, text}
  basis: { headline: "", text: "" }, // the article that the card is for
  setAside: null, // the last article's {card, offered}, in case this is the same case after all
  offered: nothingOffered(),
  doubt: null, // a sentence after which the card may no longer hold, and which each question then quotes
  past: [],
  future: [],
});

export const state = { language: "it", ...blank(), ...restored() };
export const storage = { works: true };

const listeners = [];

export const onChange = (listener) => listeners.push(listener);

export const notify = () => listeners.forEach((listener) => listener());

export function update(changes) {
  Object.assign(state, changes);
  save();
  notify();
}

// The card without the further people whose fields are still empty.
export function filledCard() {
  const { co_perpetrators: further = [], ...card } = state.card;
  return further.some(isSomebody) ? { ...card, co_perpetrators: further.filter(isSomebody) } : card;
}

export const cardKey = () => JSON.stringify(Object.entries(filledCard()).sort());

// Undo may bring back an answer that was about another card. And a yes does not cover a doubt that was written after it.
export const answers = (draft = state.draft) =>
  draft.answers.filter(({ card, doubt, isYes }) => card === cardKey() && (!isYes || !state.doubt || doubt === state.doubt));

export const answerTo = (span) =>
  answers().find((answer) => answer.start === span.start && answer.end === span.end && answer.text === textAt(state.draft, span));

export function remember(wordings, { isAccepted = false } = {}) {
  const card = filledCard();
  const { original, wordings: known } = state.offered;
  const isSame = (one, other) => one.text === other.text && one.was === other.was && JSON.stringify(one.card) === JSON.stringify(other.card);
  const fresh = wordings.map((each) => ({ ...each, card, isAccepted }))
    .filter((each) => !known.some((old) => isSame(old, each) && old.isAccepted >= isAccepted));
  if (!fresh.length) return;
  const all = [...known.filter((old) => !fresh.some((each) => isSame(old, each))), ...fresh];
  state.offered = {
    original: original || whole(unchanged(state.draft)),
    wordings: all.sort((one, other) => one.isAccepted - other.isAccepted).slice(-MAX_OFFERED),
  };
  save();
}

// The step by which a draft takes the place of another article: it has none of that one's card or answers.
export function anotherArticle(draft) {
  const { card, offered, setAside } = state;
  const lingers = ({ was, text }) => whole(draft).includes(text.replace(was, "").trim());
  const wordings = offered.wordings.filter(lingers);
  return {
    draft: { ...draft, answers: [], dismissed: [], loose: [] },
    card: newCard(),
    basis: unchanged(draft),
    unfinished: [],
    offered: wordings.length ? { original: whole(unchanged(draft)), wordings } : nothingOffered(),
    setAside: Object.keys(filledCard()).length > 1 || card.status !== "unknown" ? { card, offered } : setAside,
  };
}

// A step that can be undone. It takes the card back only if it replaced the card.
export function step(changes) {
  const past = [...state.past, snapshot("card" in changes)].slice(-MAX_STEPS);
  update({ own: null, ...changes, past, future: [] });
}

export const undo = () => travel("past", "future");

export const redo = () => travel("future", "past");

// Another open tab would write its copy back.
const tabs = new BroadcastChannel(KEY);
tabs.onmessage = () => update(blank());

export function forget() {
  update(blank());
  tabs.postMessage("forget");
}

function travel(from, to) {
  const target = state[from].at(-1);
  if (!target) return false;
  update({ ...target, own: null, [from]: state[from].slice(0, -1), [to]: [...state[to], snapshot("card" in target)] });
  return true;
}

function snapshot(withCard) {
  const { draft, selected, card, mode, basis, offered, setAside, unfinished } = state;
  return withCard ? { draft, selected, card, mode, basis, offered, setAside, unfinished } : { draft, selected };
}

// Each tab reloads its own work. A new tab starts from the work that was saved last.
function restored() {
  for (const area of ["sessionStorage", "localStorage"]) {
    try {
      const saved = JSON.parse(window[area].getItem(KEY));
      if (typeof saved?.work.draft.text !== "string") continue;
      if (saved.format_version === 1) return fromVersion1(saved.work);
      if (saved.format_version === VERSION) return saved.work;
    } catch {
      // Blocked or damaged: the other area may serve.
    }
  }
  return {};
}

// Version 1 had no answers and no record of what was offered. Its history tells what was accepted.
function fromVersion1(work) {
  const withAnswers = (each) => ({ ...each, draft: { ...each.draft, answers: [] } });
  const withRecord = (each, earlier) => {
    const drafts = [...earlier.slice(earlier.findLastIndex((one) => "card" in one) + 1), each].map((one) => one.draft);
    const accepted = drafts.flatMap((draft) => [
      ...draft.changes.map((change) => ({ was: change.was, text: textAt(draft, change) })),
      ...(draft.loose ?? []),
    ]);
    const wordings = [...new Map(accepted.map((one) => [one.text, { ...one, card: each.card, isAccepted: true }])).values()];
    const original = wordings.length ? whole(unchanged(drafts.find((draft) => draft.changes.length) ?? each.draft)) : "";
    return { ...each, basis: unchanged(each.draft), setAside: null, offered: { original, wordings: wordings.slice(-MAX_OFFERED) } };
  };
  const migrated = (each, earlier) => withAnswers("card" in each ? withRecord(each, earlier) : each);
  return {
    ...migrated(work, work.past),
    past: work.past.map((each, at) => migrated(each, work.past.slice(0, at))),
    future: work.future.map((each) => migrated(each, [])),
  };
}

function save() {
  const size = whole(state.draft).length + 1;
  const steps = Math.max(1, Math.floor(MAX_SAVED_CHARS / size / 2));
  const work = { ...state, past: state.past.slice(-steps), future: state.future.slice(-steps) };
  const areas = ["sessionStorage", "localStorage"];
  storage.works = areas.filter((area) => write(area, work) || write(area, { ...work, past: [], future: [] })).length > 0;
}

function write(area, work) {
  try {
    window[area].setItem(KEY, JSON.stringify({ format: KEY, format_version: VERSION, work }));
    return true;
  } catch {
    return false;
  }
}
