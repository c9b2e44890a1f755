// Ties each slider to the text field beside it. The slider's positions are the stops in its data-stops.
const UNITS = { "": 1, m: 1e-3, k: 1e3, M: 1e6, G: 1e9, T: 1e12, Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40 };

function amount(text) {
  const [, number, unit] = /^\s*([\d.]+)([a-zA-Z]*)\s*$/.exec(text) ?? [];
  return number * UNITS[unit];
}

function parts(slider) {
  const range = slider.querySelector("[type=range]");
  return { range, field: slider.querySelector("[type=text]"), stops: range.dataset.stops.split(" ") };
}

function follow(slider) {
  const { range, field, stops } = parts(slider);
  const wanted = amount(field.value || field.placeholder) || 0;
  const above = stops.findIndex((stop) => amount(stop) >= wanted);
  range.value = above < 0 ? range.max : above;
  range.ariaValueText = field.value || field.placeholder;
  range.style.setProperty("--filled", `${(100 * range.value) / range.max}%`);
}

export function startSliders() {
  document.addEventListener("drawn", () => document.querySelectorAll(".slider").forEach(follow));
  document.addEventListener("input", ({ target }) => {
    if (target.type === "range") {
      const { range, field, stops } = parts(target.closest(".slider"));
      field.value = stops[range.value];
      field.dispatchEvent(new Event("input", { bubbles: true }));
    } else {
      // One field may have set others.
      target.form?.querySelectorAll(".slider").forEach(follow);
    }
  });
}
