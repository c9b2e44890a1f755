// Sends forms to the JSON API, all by one rule: only what was edited goes (edits.js), a conflict is shown
// field by field, harm is asked about first, and the answer says what the cluster did.
//
//   form[data-api]    "METHOD PATH"; data-body holds fixed JSON, data-ask a question, and data-done the message for success
import { bodyOf, differences, dropVersions, forgetEdits, isPatch, noteInput, rebase, showRelevant, twinOf } from "./edits.js";
import { announce, fetchPage, refresh } from "./live.js";
import { ask, element, prose, sentence, toast } from "./messages.js";

export function startForms() {
  document.addEventListener("drawn", () => document.querySelectorAll("form[data-api]").forEach(showRelevant));
  document.addEventListener("input", ({ target }) => {
    if (!target.form?.dataset.api || !target.name) return;
    if ("view" in target.dataset) target.dataset.chosen = "";
    noteInput(target);
  });
  document.addEventListener("submit", (event) => {
    if (!event.target.dataset.api) return;
    event.preventDefault();
    if (!event.target.ariaBusy) submit(event.target);
  });
  document.addEventListener("reset", ({ target }) => {
    settle(target);
    refresh(target);
  });
  // A dialog that is dismissed forgets its edits and its errors, so that its region updates again.
  document.addEventListener("close", ({ target }) => target.querySelector("form[data-api]:is([data-dirty], :has([data-problem]))")?.reset(), true);
}

async function call(form, body) {
  const [method, path] = form.dataset.api.split(" ");
  form.ariaBusy = "true";
  try {
    const response = await fetch(path, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
    return await response.json();
  } catch {
    return { error: { message: "The console did not answer, so this may or may not be saved. Check that it is still running." } };
  } finally {
    form.ariaBusy = null;
  }
}

// questionOf leaves out the figures, since a reading of usage moves all the time.
const questionOf = ({ error }) => error?.code === "ConfirmationRequired" && JSON.stringify(error.details ?? []).replace(/[\d.]+[a-zA-Z]*/g, "");

async function submit(form) {
  if (isPatch(form) && !("dirty" in form.dataset)) return finish(form, { outcome: "Nothing was edited, so nothing was saved." }, "");
  if (form.dataset.ask && !(await ask(form.dataset.ask, []))) return;
  const body = bodyOf(form);
  let answer = await call(form, body);
  clearProblems(form);
  // A question may stay open for long, so a yes counts only if the server would still ask the same.
  while (questionOf(answer)) {
    const asked = questionOf(answer);
    if (!(await ask(answer.error.message, answer.error.details ?? []))) return;
    answer = await call(form, body);
    if (questionOf(answer) === asked) answer = await call(form, { ...body, confirm: true });
  }
  return answer.error ? showProblem(form, answer.error) : finish(form, answer, form.dataset.done);
}

async function finish(form, answer, done) {
  settle(form);
  form.closest("dialog")?.close();
  await refresh(form);
  const text = [done, answer.outcome].filter(Boolean).join(" ");
  if (text) toast(answer.incomplete ? "warning" : "good", text);
  for (const warning of answer.warnings ?? []) toast("warning", sentence(warning));
}

function settle(form) {
  clearProblems(form);
  forgetEdits(form);
}

function clearProblems(form) {
  for (const problem of form.querySelectorAll("[data-problem]")) problem.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.ariaInvalid = null;
}

// The field that an error names may be out of view, as the limit is behind one fixed size. Its sibling then takes the message.
function fieldFor(form, name) {
  const visible = [...form.elements].filter((field) => field.name && field.type !== "hidden" && !field.closest("[hidden]"));
  const parent = name.split(/[.[]/)[0];
  return visible.find((field) => field.name === name) ?? visible.find((field) => field.name === parent || field.name.startsWith(`${parent}.`));
}

async function showProblem(form, error) {
  const field = error.field && fieldFor(form, error.field);
  const slot = form.querySelector("[data-problems]");
  if (error.code === "Unauthorized") refresh();
  if (!field && !slot) {
    toast("critical", sentence(error.message));
    return refresh(form);
  }
  const problem = element(field ? "p" : "div", field ? "field-error" : "notice critical", prose(sentence(error.message)));
  Object.assign(problem, { role: "alert" }).dataset.problem = error.code ?? "";
  if (field) {
    field.ariaInvalid = "true";
    field.closest(".field, fieldset").append(problem);
    return field.focus();
  }
  if (error.code === "Conflict") offerResolution(form, problem, twinOf(form, await fetchPage()));
  slot.append(problem);
  // A tall dialog scrolls under its buttons.
  if (form.closest("dialog")) problem.scrollIntoView({ block: "center" });
}

// The twin is missing where the page no longer has this form, as after someone else's pause.
function offerResolution(form, problem, twin) {
  const choice = (text, action) => {
    const button = Object.assign(element("button", "button small", text), { type: "button" });
    button.addEventListener("click", () => {
      if (twin) rebase(form, twin);
      else dropVersions(form);
      action();
      announce();
    });
    return button;
  };
  const loadTheirs = () => (twin || !form.closest("dialog") ? form.reset() : form.closest("dialog").close());
  const row = (tag, ...texts) => element("tr", "", ...texts.map((text) => element(tag, "", text)));
  const rows = twin ? differences(form, twin).map((d) => row("td", d.label, d.was, d.now, d.yours)) : [];
  if (rows.length) problem.append(element("table", "conflict", row("th", "Field", "You saw", "Now", "Yours"), ...rows));
  problem.className = "notice warning stack tight";
  problem.append(element("div", "row", choice("Load theirs", loadTheirs), choice("Save mine anyway", () => submit(form))));
}
