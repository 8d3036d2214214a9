// What the page has to say: lasting notices above the article, and passing ones below.

import { select } from "./actions.js";
import { $, el, fillIfNew } from "./dom.js";
import { isFresh, refresh, review } from "./reviewing.js";
import { notify, state, step, storage } from "./store.js";
import { keepVerified, problemsAt, verification } from "./verifying.js";
import { knows, t } from "./words.js";

const TOAST_MS = 5000;
const WITH_DETAIL = ["file", "card", "engine", "other"];
const PASSING = ["offline", "token", "internal"];

let failure = null; // of the last thing that was asked for, other than a review
let toastTimer;
let retried = 0;

export const retries = () => retried;

export function toast(key) {
  $("toast").textContent = t(key);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").textContent = ""), TOAST_MS);
}

export async function attempt(work) {
  failure = null;
  try {
    await work();
  } catch (error) {
    failure = error;
  }
  notify();
  if (failure) $("notices").scrollIntoView({ block: "nearest" });
  if (failure?.code === "token") $("token-box").showModal();
}

export function retry() {
  failure = null;
  retried++;
  refresh({ force: true });
  keepVerified({ force: true });
  notify();
}

export function drawNotices() {
  const isReviewing = state.mode === "review";
  const problems = [failure, review.error, isReviewing && verification.error, ...(state.draft.warnings ?? []), ...(isReviewing && isFresh() ? review.warnings : [])];
  if (!storage.works) problems.push({ code: "storage" });
  const distinct = new Map(problems.filter(Boolean).map((problem) => [problem.code, problem]));
  const count = new Set(problemsAt().map((problem) => problem.start)).size;
  fillIfNew(
    $("notices"),
    [...distinct.values()].map(notice),
    state.setAside &&
      el("p", { class: "notice" },
        t("notice.anotherArticle"), " ",
        el("button", { class: "link", onclick: () => step({ ...state.setAside, setAside: null }) }, t("notice.sameCase"))),
    count > 0 &&
      el("p", { class: "notice grave" },
        t("notice.recheck", { count }), " ",
        el("button", { class: "link", onclick: () => select(problemsAt()[0].start) }, t("notice.show"))),
  );
}

function notice({ code, message }) {
  const kind = knows(`notice.${code}`) ? code : "other";
  const action = code === "token" ? () => $("token-box").showModal() : retry;
  return el("p", { class: "notice" },
    t(`notice.${kind}`), " ",
    PASSING.includes(code) && el("button", { class: "link", onclick: action }, t(code === "token" ? "token.ok" : "retry")),
    WITH_DETAIL.includes(kind) && el("small", { lang: "en" }, message));
}
