// Keeps the server's check of the whole text in step with the draft and the card.

import { ask, askAndWait, inCodePoints, unitsOf } from "./api.js";
import { overlaps, remaining, textAt, whole } from "./draft.js";
import { answers, cardKey, filledCard, notify, state } from "./store.js";

const NOTHING = { text: "", problems: [], changes: [], conflicts: [], grounded: null, doubt: null, error: null };
const TYPING_MS = 300;

export const verification = { ...NOTHING, body: null };

let asked = null;
let timer;
let controller;

export function keepVerified({ force = false } = {}) {
  const { draft } = state;
  const body = bodyFor(draft);
  if (JSON.stringify(body) === asked && !force) return;
  asked = JSON.stringify(body);
  clearTimeout(timer);
  controller?.abort();
  const { signal } = (controller = new AbortController());
  const isTyping = document.activeElement?.matches("textarea, input:not([type])");
  timer = setTimeout(async () => {
    const result = await verify(draft, signal).catch((error) => ({ error }));
    if (signal.aborted) return;
    Object.assign(verification, result);
    if (!result.error) state.doubt = result.doubt;
    notify();
  }, isTyping ? TYPING_MS : 0);
}

export async function verify(draft, signal) {
  const body = bodyFor(draft);
  return read(whole(draft).trim() ? await ask("verify", body, signal) : NOTHING, draft, body);
}

export const isVerified = (draft = state.draft) =>
  !verification.error && JSON.stringify(verification.body) === JSON.stringify(bodyFor(draft));

// A copy or a print cannot be put off until an answer comes, so this one waits for it.
export function problemsNow(draft) {
  const body = bodyFor(draft);
  const { problems, text, doubt } = isVerified(draft) ? verification : read(askAndWait("verify", body), draft, body);
  if (doubt !== state.doubt) {
    state.doubt = doubt; // which may undo some answers
    return problemsNow(draft);
  }
  return problems.filter((problem) => isOpen(problem, text));
}

// Those of the last check, where they now stand.
export function problemsAt(span = { start: 0, end: Infinity }) {
  const open = verification.problems.filter((problem) => isOpen(problem, verification.text));
  return remaining(open, verification.text, whole(state.draft)).filter((problem) => overlaps(problem, span));
}

// A problem that was dismissed comes back with another card.
export const problemKey = (problem, text = whole(state.draft)) => `${problem.rule} ${cardKey()} ${text.slice(problem.start, problem.end)}`;

const isOpen = (problem, text) => !state.draft.dismissed.includes(problemKey(problem, text));

// The guard's verdict on a change, from the last check.
export function judgement(change, result = verification, draft = state.draft) {
  const judged = remaining(result.changes, result.text, whole(draft));
  return judged.find((each) => each.start === change.start && each.was === change.was && each.text === textAt(draft, change));
}

function bodyFor(draft) {
  const text = whole(draft);
  return {
    headline: draft.headline,
    text: draft.text,
    case: filledCard(),
    language: state.language,
    changes: draft.changes.map((change) => ({ ...inCodePoints(change, text), was: change.was })),
    confirm: answers(draft).filter((answer) => answer.isYes).map((answer) => inCodePoints(answer, text)),
    original: state.offered.original,
    offered: state.offered.wordings.map(({ was, text, card }) => ({ was, text, case: card })),
  };
}

function read(answer, draft, body) {
  const text = whole(draft);
  const units = unitsOf(text);
  const problems = answer.problems.map((problem) => ({ ...problem, start: units[problem.start], end: units[problem.end] }));
  const changes = answer.changes.map((verdict, at) => ({ ...verdict, ...draft.changes[at], text: textAt(draft, draft.changes[at]) }));
  return { ...answer, problems, changes, text, body, error: null };
}
