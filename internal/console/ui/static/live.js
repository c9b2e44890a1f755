// Keeps the page current: fetches it again, and swaps the regions marked data-live that changed.
import { rebase, sameVersions, twinOf } from "./edits.js";

const INTERVAL = 5000;
const served = new WeakMap();
const outdated = new WeakMap();
let latestRequest = 0;
let latestShown = 0;

export function startLive() {
  for (const region of document.querySelectorAll("[data-live]")) served.set(region, region.outerHTML);
  announce();
  if (!document.querySelector("[data-live]")) return;
  const poll = async () => {
    if (!document.hidden) await refresh();
    setTimeout(poll, document.querySelector("[data-loading]") ? 700 : INTERVAL);
  };
  setTimeout(poll, document.querySelector("[data-loading]") ? 300 : INTERVAL);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());

  let typing;
  document.addEventListener("input", ({ target }) => {
    if (!target.form?.matches("[data-filter]")) return;
    clearTimeout(typing);
    typing = setTimeout(() => filter(target.form), target.type === "search" ? 150 : 0);
  });
  document.addEventListener("submit", (event) => {
    if (!event.target.matches("[data-filter]")) return;
    event.preventDefault();
    filter(event.target);
  });
}

function filter(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", location.pathname + (query.size ? `?${query}` : ""));
  refresh();
}

// fetchPage returns the page as it is now, or nothing after saying why not.
export async function fetchPage() {
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(30000) });
    showSignedOut(response.status === 401);
    if (response.status === 401) return showPulse("critical", "Signed out");
    if (!response.ok) return showPulse("warning", "Not updating");
    return new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return showPulse("warning", "Offline");
  }
}

// Loading the page again leads to the sign-in and back. Unsaved edits would be lost, so they get a link to another tab.
function showSignedOut(is) {
  const notice = document.getElementById("signed-out");
  if (!notice) return;
  notice.hidden = !is;
  if (is && !document.querySelector("form[data-dirty], dialog[open]")) location.reload();
}

// refresh leaves alone what the user is working in, but for the region around `finished`.
export async function refresh(finished) {
  const request = ++latestRequest;
  // The mark outlives a fetch that fails, or a saved form would keep its old version and conflict with itself.
  if (finished) outdated.set(finished.closest("[data-live]") ?? finished, request);
  const address = location.href;
  const page = await fetchPage();
  if (!page || request < latestShown || location.href !== address) return;
  latestShown = request;
  showPulse("good", "Live");
  const ids = (root) => [...root.querySelectorAll("[data-live]")].map((region) => region.id).join();
  if (ids(page) !== ids(document) && !inUse(document.body)) return location.reload();
  for (const region of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(region.id);
    // What the user has begun since then is never thrown away.
    const forced = outdated.get(region) <= request && !region.querySelector("form[data-dirty], form[aria-busy], dialog[open]");
    if (!fresh || (!forced && served.get(region) === fresh.outerHTML)) continue;
    if (forced || !inUse(region)) swap(region, fresh);
    else for (const form of region.querySelectorAll("form[data-api]")) follow(form, twinOf(form, page));
  }
  announce();
}

// follow keeps the untouched fields of a form in use current. Someone else's edit is left to show as a conflict.
function follow(form, twin) {
  if (twin && !form.ariaBusy && sameVersions(form, twin)) rebase(form, twin, document.activeElement);
}

function inUse(region) {
  const selection = getSelection();
  return (
    region.querySelector("form[data-dirty], form[aria-busy], dialog[open], .tooltip, [data-problem], :is(input:not([type=radio], [type=checkbox]), select, textarea):focus") ||
    (!selection.isCollapsed && region.contains(selection.anchorNode))
  );
}

const FOCUSABLE = "a, button, input, select, textarea, summary, [tabindex]";

// swap carries over what the server cannot know: the focus, the caret, open sections and chosen views.
function swap(region, fresh) {
  served.set(fresh, fresh.outerHTML);
  const focused = [...region.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  const { selectionStart, selectionEnd } = document.activeElement ?? {};
  const twin = (element) => fresh.querySelector(`#${CSS.escape(element.id)}`);
  for (const details of region.querySelectorAll("details[id][open]")) twin(details)?.setAttribute("open", "");
  const views = [...region.querySelectorAll("[data-view][data-chosen]:checked")].map(twin).filter(Boolean);
  region.replaceWith(fresh);
  for (const view of views) Object.assign(view, { checked: true }).dataset.chosen = "";
  if (focused < 0) return;
  announce(); // A field of a chosen view is hidden until then, and cannot take the focus.
  const field = fresh.querySelectorAll(FOCUSABLE)[focused];
  field?.focus({ preventScroll: true });
  if (selectionStart != null && field?.selectionStart != null) field.setSelectionRange(selectionStart, selectionEnd);
}

export function announce() {
  document.dispatchEvent(new Event("drawn"));
}

function showPulse(tone, text) {
  const pulse = document.getElementById("pulse");
  if (pulse && pulse.textContent !== text) Object.assign(pulse, { className: `pulse ${tone}`, textContent: text });
}
