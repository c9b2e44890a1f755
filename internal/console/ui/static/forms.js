// Sends forms to the JSON API.
//
//   form[data-api]    "METHOD PATH"; data-body holds fixed JSON, and data-done the message for success
//   name="a.b"        a field's place in the body; data-type is number or list
//   [data-group]      its fields are sent only if one of them was edited
//   [data-when="a=b"] shown, and sent, only while the field a has the value b
import { refresh } from "./live.js";

export function startForms() {
  document.addEventListener("drawn", () => document.querySelectorAll("form[data-api]").forEach(showRelevant));
  document.addEventListener("input", ({ target }) => {
    const form = target.form;
    if (!form?.dataset.api) return;
    if ("view" in target.dataset) target.dataset.chosen = "";
    else for (const edited of [form, target.closest("[data-group]")]) edited?.setAttribute("data-dirty", "");
    showRelevant(form);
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
  // A dialog that is dismissed forgets its edits, so that its region updates again.
  document.addEventListener("close", ({ target }) => target.querySelector("form[data-api][data-dirty]")?.reset(), true);
}

function showRelevant(form) {
  for (const part of form.querySelectorAll("[data-when]")) {
    const [name, values] = part.dataset.when.split("=");
    part.hidden = !values.split("|").includes(form.elements[name].value);
  }
  for (const button of form.querySelectorAll("[data-needs-edit]")) button.disabled = !("dirty" in form.dataset);
}

function fields(form) {
  return [...form.elements].filter((field) => field.name && !("view" in field.dataset) && !field.closest("[data-when][hidden]"));
}

function valueOf(field) {
  const text = field.type === "password" ? field.value : field.value.trim();
  if (field.type === "checkbox") return field.checked;
  switch (field.dataset.type) {
    case "list":
      return text.split(/[\s,]+/).filter(Boolean);
    case "number":
      // What is not a number goes as typed, so that the server can say what is wrong with it.
      return text === "" ? null : /^-?\d+$/.test(text) ? Number(text) : text;
    default:
      return text;
  }
}

function bodyOf(form) {
  const body = JSON.parse(form.dataset.body ?? "{}");
  for (const field of fields(form)) {
    if ((field.type === "radio" && !field.checked) || field.closest("[data-group]:not([data-dirty])")) continue;
    const path = field.name.split(".");
    const last = path.pop();
    path.reduce((parent, key) => (parent[key] ??= {}), body)[last] = valueOf(field);
  }
  return body;
}

async function call(form, body) {
  const [method, path] = form.dataset.api.split(" ");
  form.ariaBusy = "true";
  try {
    const response = await fetch(path, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
    return await response.json();
  } catch {
    return { error: { message: "The console did not answer. Check that it is still running, and try again." } };
  } finally {
    form.ariaBusy = null;
  }
}

async function submit(form, body = bodyOf(form)) {
  if (form.dataset.ask && !(await ask(form.dataset.ask, []))) return;
  let answer = await call(form, body);
  if (answer.error?.code === "ConfirmationRequired") {
    if (!(await ask(answer.error.message, answer.error.details ?? []))) return;
    answer = await call(form, { ...body, confirm: true });
  }
  clearProblems(form);
  if (answer.error) return showProblem(form, answer.error);
  settle(form);
  form.closest("dialog")?.close();
  await refresh(form);
  if (form.dataset.done) toast("good", form.dataset.done);
  for (const warning of answer.warnings ?? []) toast("warning", sentence(warning));
}

function settle(form) {
  clearProblems(form);
  for (const edited of [form, ...form.querySelectorAll("[data-dirty]")]) edited.removeAttribute("data-dirty");
}

function ask(question, details) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = sentence(question);
  dialog.querySelector("ul").replaceChildren(...details.map((detail) => element("li", "", detail)));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

function clearProblems(form) {
  for (const problem of form.querySelectorAll("[data-problem]")) problem.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.ariaInvalid = null;
}

// The field that an error names may be out of view, as the limit is behind one fixed size. Its sibling then takes the message.
function fieldFor(form, name) {
  const visible = fields(form).filter((field) => field.type !== "hidden");
  const parent = name.split(".")[0];
  return visible.find((field) => field.name === name) ?? visible.find((field) => field.name.startsWith(`${parent}.`));
}

function showProblem(form, error) {
  const field = error.field && fieldFor(form, error.field);
  const slot = form.querySelector("[data-problems]");
  if (!field && !slot) {
    toast("critical", sentence(error.message));
    return refresh(form);
  }
  const problem = element(field ? "p" : "div", field ? "field-error" : "notice critical", sentence(error.message));
  Object.assign(problem, { role: "alert" }).dataset.problem = error.code ?? "";
  if (field) {
    field.ariaInvalid = "true";
    field.closest(".field, fieldset").append(problem);
    return field.focus();
  }
  if (error.code === "Conflict") offerResolution(form, problem);
  slot.append(problem);
}

function offerResolution(form, problem) {
  const choice = (text, action) => {
    const button = Object.assign(element("button", "button small", text), { type: "button" });
    button.addEventListener("click", action);
    return button;
  };
  const withoutVersions = () => JSON.parse(JSON.stringify(bodyOf(form), (key, value) => (key === "version" ? undefined : value)));
  const choices = element("div", "row", "");
  choices.append(choice("Load theirs", () => form.reset()), choice("Save mine anyway", () => submit(form, withoutVersions())));
  problem.className = "notice warning stack tight";
  problem.append(choices);
}

function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}

function element(tag, className, textContent) {
  return Object.assign(document.createElement(tag), { className, textContent });
}

function toast(tone, text) {
  const message = element("div", `card toast ${tone}`, text);
  document.getElementById("toasts").append(message);
  setTimeout(() => message.remove(), tone === "good" ? 4000 : 12000);
}
