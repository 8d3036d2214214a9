// Calls to the server that gave us this page.

const TOKEN = "unslant.token";

export class Refusal extends Error {
  constructor(code, detail = "") {
    super(detail);
    this.code = code;
  }
}

let token = "";
try {
  token = localStorage.getItem(TOKEN) ?? "";
} catch {
  // Without storage, it is asked for on each visit.
}

export function setToken(value) {
  token = value.replace(/[^!-~]/g, "");
  try {
    if (token) localStorage.setItem(TOKEN, token);
    else localStorage.removeItem(TOKEN);
  } catch {
    // As above.
  }
}

export async function post(route, body, signal) {
  const isFile = body instanceof Blob;
  let response;
  try {
    response = await fetch(`api/${route}`, { method: "POST", headers: headers(isFile), signal, body: isFile ? body : JSON.stringify(body) });
  } catch {
    throw new Refusal("offline");
  }
  if (response.ok) return response;
  const { code = "offline", detail } = await response.json().catch(() => ({})); // a proxy's page is no JSON
  throw new Refusal(response.status === 413 ? "too_large" : code, detail);
}

export const ask = async (route, body, signal) => (await post(route, body, signal)).json();

// It holds up the page: only for an event that must be decided before it ends.
export function askAndWait(route, body) {
  const request = new XMLHttpRequest();
  try {
    request.open("POST", `api/${route}`, false);
    for (const header of Object.entries(headers(false))) request.setRequestHeader(...header);
    request.send(JSON.stringify(body));
    if (request.status === 200) return JSON.parse(request.responseText);
  } catch {
    // Whatever the cause, there is no answer.
  }
  throw new Refusal("offline");
}

function headers(isFile) {
  return { "Content-Type": isFile ? "application/octet-stream" : "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
}

// The server counts code points, of which an emoji is one; here it is two.
export const inCodePoints = ({ start, end }, text) => ({ start: [...text.slice(0, start)].length, end: [...text.slice(0, end)].length });

// For each of the server's offsets in a text, ours.
export function unitsOf(text) {
  const units = [0];
  for (const char of text) units.push(units.at(-1) + char.length);
  return units;
}
