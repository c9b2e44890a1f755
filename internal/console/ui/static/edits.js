// Knows what a user has edited in a form, and turns that into a request's body.
//
//   name="a.b"        a field's place in the body; data-type is number, list or lines
//   [data-group]      its fields are one value, and are sent together
//   [data-suggested]  its fields show what is not stored, so typing the same again is an edit too
//   [data-when="a=b"] shown, and sent, only while the field a has the value b
//   [data-view]       a field that only chooses what is shown: edits in any view are sent
//   data-sets="a b"   a field that stands for others, and is not sent itself

const checkable = (field) => field.type === "radio" || field.type === "checkbox";
const controls = (form) => [...form.elements].filter((field) => field.name && !("view" in field.dataset));
const targetsOf = (field) => field.dataset.sets?.split(" ").map((name) => field.form.elements[name]) ?? [];
const current = (field) => (checkable(field) ? field.checked : field.value);
const isVersion = (field) => /(^|\.)version$/.test(field.name);

// served is the value with which the server drew a field.
function served(field) {
  if (field.options) return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0]).value;
  return checkable(field) ? field.defaultChecked : field.defaultValue;
}

function switchOf(field) {
  const part = field.closest("[data-when]");
  const switches = part ? controls(field.form).filter((other) => other.name === part.dataset.when.split("=")[0]) : [];
  return { switches, off: switches.length > 0 && part.hidden };
}

// edited includes the switch of an edited field, since the edit was meant for that position of the switch.
function edited(form) {
  const changed = (field) => current(field) !== served(field) || ("touched" in field.dataset && field.closest("[data-suggested]"));
  const found = controls(form).filter((field) => !field.dataset.sets && changed(field) && !switchOf(field).off);
  const radios = found.filter((field) => field.type === "radio").flatMap((radio) => controls(form).filter((field) => field.name === radio.name));
  return new Set([...found, ...radios, ...found.flatMap((field) => switchOf(field).switches)]);
}

export function showRelevant(form) {
  for (const part of form.querySelectorAll("[data-when]")) {
    const [name, values] = part.dataset.when.split("=");
    part.hidden = !values.split("|").includes(form.elements[name].value);
  }
  for (const button of form.querySelectorAll("[data-needs-edit]")) button.disabled = !("dirty" in form.dataset);
}

export function noteInput(input) {
  const form = input.form;
  for (const field of [input, ...targetsOf(input)]) field.dataset.touched = "";
  for (const target of targetsOf(input)) target.value = input.value;
  for (const proxy of controls(form).filter((field) => targetsOf(field).includes(input))) {
    const same = targetsOf(proxy).every((target) => target.value === input.value);
    Object.assign(proxy, { value: same ? input.value : "", placeholder: "advanced" });
  }
  showRelevant(form);
  if (!("view" in input.dataset)) markEdits(form);
}

function markEdits(form) {
  const fields = [...edited(form)];
  for (const part of [form, ...form.querySelectorAll("[data-group]")]) part.toggleAttribute("data-dirty", fields.some((field) => part.contains(field)));
  showRelevant(form);
}

export function forgetEdits(form) {
  for (const part of [form, ...form.querySelectorAll("[data-dirty], [data-touched]")]) {
    delete part.dataset.dirty;
    delete part.dataset.touched;
  }
}

function valueOf(field) {
  const text = field.type === "password" ? field.value : field.value.trim();
  if (field.type === "checkbox") return field.checked;
  switch (field.dataset.type) {
    case "list":
      return text.split(/[\s,]+/).filter(Boolean);
    case "lines":
      return text.split(/\s*\n\s*/).filter(Boolean);
    case "number":
      // What is not a number goes as typed, so that the server can say what is wrong with it.
      return text === "" ? null : /^-?\d+$/.test(text) ? Number(text) : text;
    default:
      return text;
  }
}

export const isPatch = (form) => form.dataset.api.startsWith("PATCH ") && controls(form).length > 0;

// bodyOf holds every field of a form that makes something, and only the edited ones of a form that changes something.
export function bodyOf(form) {
  const body = JSON.parse(form.dataset.body ?? "{}");
  const edits = edited(form);
  for (const field of controls(form)) {
    const group = field.closest("[data-group]");
    const wanted = group ? [...edits].some((other) => group.contains(other)) : !isPatch(form) || field.type === "hidden" || edits.has(field);
    if (!wanted || field.dataset.sets || switchOf(field).off || (field.type === "radio" && !field.checked)) continue;
    const path = field.name.split(".");
    const last = path.pop();
    path.reduce((parent, key) => (parent[key] ??= {}), body)[last] = valueOf(field);
  }
  return body;
}

// twinOf finds a form in a newer copy of the page.
export function twinOf(form, page) {
  const region = page?.getElementById(form.closest("[data-live]")?.id);
  return [...(region?.querySelectorAll("form[data-api]") ?? [])].find((other) => other.dataset.api === form.dataset.api);
}

function pairs(form, twin) {
  const key = (field) => `${field.id} ${field.name} ${field.type === "radio" ? field.value : ""}`;
  const fresh = new Map(controls(twin).map((field) => [key(field), field]));
  return controls(form).map((field) => [field, fresh.get(key(field))]).filter(([, other]) => other);
}

export const sameVersions = (form, twin) => pairs(form, twin).every(([field, fresh]) => !isVersion(field) || field.value === fresh.value);

// rebase puts a form's edits on top of its twin's values and versions. A spared field is left as it is.
export function rebase(form, twin, spared) {
  const edits = edited(form);
  const plan = pairs(form, twin).filter(([field]) => field !== spared || checkable(field)).map(([field, fresh]) => {
    const mine = field.type !== "hidden" && [field, ...targetsOf(field)].some((each) => edits.has(each));
    return { field, theirs: served(fresh), value: mine ? current(field) : served(fresh) };
  });
  for (const { field, theirs } of plan) {
    if (field.options) for (const option of field.options) option.defaultSelected = option.value === theirs;
    else field[checkable(field) ? "defaultChecked" : "defaultValue"] = theirs;
  }
  for (const { field, value } of plan) if (current(field) !== value) field[checkable(field) ? "checked" : "value"] = value;
  if ("dirty" in form.dataset) markEdits(form);
}

export function dropVersions(form) {
  for (const field of controls(form).filter(isVersion)) field.value = "";
}

// differences lists, in words, each field that someone else has changed: what it was, what it is now, and the user's edit.
export function differences(form, twin) {
  const edits = edited(form);
  const shown = (field, read) => {
    if (field.type === "radio") return controls(field.form).find((other) => other.name === field.name && read(other))?.labels[0].querySelector("b").textContent;
    if (field.type === "checkbox") return read(field) ? "on" : "off";
    return field.options ? [...field.options].find((option) => option.value === read(field))?.text : read(field);
  };
  return pairs(form, twin)
    .filter(([field, fresh]) => field.type !== "hidden" && !field.dataset.sets && served(field) !== served(fresh) && (field.type !== "radio" || served(fresh)))
    .map(([field, fresh]) => ({
      label: field.type === "radio" ? "Mode" : field.labels[0].textContent.trim(),
      was: shown(field, served) || "none",
      now: shown(fresh, served) || "none",
      yours: edits.has(field) ? shown(field, current) || "none" : "not edited",
    }));
}
