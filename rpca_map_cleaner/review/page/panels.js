/** Fill the parts of the page around the map. Whatever a user has named goes in as text. */

import { TOOLS } from "./shapes.js";

export const byId = (id) => document.getElementById(id);

function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

export function addChoices(id, choices, choose) {
  for (const [value, { label, key }] of Object.entries(choices)) {
    const button = element("button", label, {
      type: "button",
      value,
      onclick: () => choose(value),
    });
    button.append(element("kbd", key.toUpperCase()));
    byId(id).append(button);
  }
}

export function markChoice(id, value) {
  for (const button of byId(id).querySelectorAll("button")) {
    button.setAttribute("aria-pressed", button.value === String(value));
  }
}

export function listEdits(shapes, select) {
  byId("edits").replaceChildren(
    ...shapes.map(({ kind }, value) => {
      const item = element("li", "");
      item.style.setProperty("--colour", TOOLS[kind].colour);
      item.append(
        element("button", `${value + 1}. ${kind}`, {
          type: "button",
          value,
          onclick: () => select(value),
        }),
      );
      return item;
    }),
  );
}

export function showLegend(entries = []) {
  byId("legend").replaceChildren(
    ...entries.map(([label, rgb]) => {
      const item = element("li", label);
      item.style.setProperty("--colour", `rgb(${rgb})`);
      return item;
    }),
  );
}

/** Show a bar of 1, 2 or 5 times a power of ten metres. */
export function showScale(pixelsPerMetre) {
  const longest = 160 / pixelsPerMetre;
  const power = 10 ** Math.floor(Math.log10(longest));
  const metres = power * [5, 2, 1].find((factor) => factor * power <= longest);
  byId("scale").textContent = `${Number(metres.toPrecision(1))} m`;
  byId("scale").style.width = `${metres * pixelsPerMetre}px`;
}

export function tell(text, isError = false) {
  byId("status").textContent = text;
  byId("status").classList.toggle("error", isError);
}
