// Questions, and short messages that go away.

export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// prose shows what a text has between backticks as code.
export function prose(text) {
  const parts = text.split("`");
  return parts.length % 2 ? element("span", "", ...parts.map((part, i) => (i % 2 ? element("code", "", part) : part))) : text;
}

export function ask(question, details) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("p").textContent = sentence(question);
  dialog.querySelector("ul").replaceChildren(...details.map((detail) => element("li", "", prose(detail))));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

export function toast(tone, text) {
  const message = element("div", `card toast ${tone}`, prose(text));
  document.getElementById("toasts").append(message);
  setTimeout(() => message.remove(), tone === "good" ? 6000 : 15000);
}
