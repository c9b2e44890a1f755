// The server draws every page. These modules add saving, live updates and pointers on charts.
import { startCharts } from "./charts.js";
import { startForms } from "./forms.js";
import { refresh, startLive } from "./live.js";
import { startSliders } from "./sliders.js";

function remember(name, value) {
  const changed = !document.cookie.split("; ").includes(`${name}=${value}`);
  document.cookie = `${name}=${value}; path=/; max-age=31536000; samesite=lax`;
  return changed;
}

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  remember("trimtab_theme", root.dataset.theme === system ? "system" : root.dataset.theme);
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-switch-theme]")) switchTheme();
  document.getElementById(target.closest("[data-open]")?.dataset.open)?.showModal();
  target.closest("[data-close]")?.closest("dialog").close();
  if (!target.closest(".bell")) document.querySelector(".bell")?.removeAttribute("open");
});

document.addEventListener("keydown", (event) => {
  const bell = document.querySelector(".bell[open]");
  if (event.key === "Escape" && bell) {
    bell.open = false;
    bell.querySelector("summary").focus();
  }
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, select, textarea")) {
    event.preventDefault();
    search.select();
  }
});

startForms();
startSliders();
startCharts();
startLive();
if (remember("trimtab_zone", Intl.DateTimeFormat().resolvedOptions().timeZone)) refresh();
document.documentElement.dataset.ready = "";
