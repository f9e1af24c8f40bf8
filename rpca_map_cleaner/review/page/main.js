/** Wires the page together: each change goes into the history, and Python cleans the map anew. */

import { ask } from "./api.js";
import { History } from "./history.js";
import { addChoices, byId, listEdits, markChoice, showLegend, showScale, tell } from "./panels.js";
import { Pointer } from "./pointer.js";
import { entryOf, shapeOf, TOOLS } from "./shapes.js";
import { GRIP, Viewport } from "./viewport.js";

const VIEWS = {
  input: { key: "1", label: "Input" },
  result: { key: "2", label: "Result" },
  changes: { key: "3", label: "Changes" },
  reach: { key: "4", label: "Robot" },
};
const PAN_STEP = 80; // pixels

const map = await ask("describe").catch((error) => {
  tell(error.message, true);
  throw error;
});
const history = new History({ edits: map.edits, settings: map.settings });
const viewport = new Viewport(byId("map"), map);
const pointer = new Pointer(byId("map"), viewport, { shape: addShape, click, move });
let view = "result";
let selected = -1;
let revision = map.revision; // of the edits file
let shown = null; // the state whose result is on the canvas
let queue = Promise.resolve();

const shapes = () => history.state.edits.map(shapeOf);

/** Run the requests one after another, so that their answers cannot overtake each other. */
function inTurn(work) {
  const turn = queue.then(work).catch((error) => tell(error.message, true));
  queue = turn;
  byId("map").ariaBusy = true;
  turn.then(() => {
    byId("map").ariaBusy = queue !== turn;
  });
}

async function recompute() {
  const state = history.state;
  if (state === shown) return;
  tell("Cleaning…");
  viewport.paint(view, await ask("cells", state));
  shown = state;
  draw();
  tell((await ask("summarise", state)).join("; "));
}

function draw() {
  viewport.draw([...shapes(), pointer.draft].filter(Boolean), selected);
  showScale(viewport.pixelsPerMetre);
}

function refresh() {
  const { finish, robot_radius: radius } = history.state.settings;
  byId("finish").checked = finish;
  byId("radius").value = radius;
  byId("undo").disabled = !history.canStep(-1);
  byId("redo").disabled = !history.canStep(1);
  byId("save").classList.toggle("unsaved", !history.isSaved);
  listEdits(shapes(), select);
  select(-1);
  inTurn(recompute);
}

function change(parts) {
  history.change(parts);
  refresh();
}

function step(steps) {
  history.step(steps);
  refresh();
}

function add(entry) {
  change({ edits: [...history.state.edits, entry] });
}

function addShape(kind, places) {
  const entry = entryOf(kind, places);
  // Snapping or a flat box can put two corners in one place.
  const isFlat = new Set(shapeOf(entry).places.map(String)).size < Math.min(places.length, 3);
  if (!isFlat) add(entry);
}

function click(place, pixel) {
  const reach = GRIP / viewport.pixelsPerMetre;
  if (pointer.tool === "select") select(viewport.shapeAt(shapes(), pixel));
  else if (pointer.tool !== "restore") addShape(pointer.tool, [place]);
  else inTurn(async () => add(await ask("restore", { ...history.state, place, reach })));
}

function move([x, y]) {
  byId("cursor").textContent = `x ${x.toFixed(2)} m, y ${y.toFixed(2)} m`;
  draw();
}

function select(index) {
  selected = index;
  markChoice("edits", index);
  byId("delete").disabled = index < 0;
  draw();
}

function remove() {
  if (selected >= 0)
    change({ edits: history.state.edits.filter((_, index) => index !== selected) });
}

function setSetting(name, value) {
  change({ settings: { ...history.state.settings, [name]: value } });
}

function chooseView(name) {
  view = name;
  markChoice("views", name);
  showLegend(map.legends[name]);
  viewport.paint(name);
  draw();
}

function chooseTool(name) {
  pointer.tool = name;
  markChoice("tools", name);
  byId("hint").textContent = TOOLS[name].hint;
  if (name === "restore") chooseView("changes");
  draw();
}

function save() {
  document.activeElement.blur(); // a radius that is still being typed counts too
  inTurn(async () => {
    const state = history.state;
    const saved = await ask("save", { ...state, revision });
    revision = saved.revision;
    tell(saved.words);
    history.markSaved(state);
    byId("save").classList.toggle("unsaved", !history.isSaved);
  });
}

const BUTTONS = {
  undo: () => step(-1),
  redo: () => step(1),
  save,
  delete: remove,
  closer: () => viewport.zoom(1.5),
  further: () => viewport.zoom(1 / 1.5),
  fit: () => viewport.fit(),
};
const KEYS = {
  "ctrl+z": () => (pointer.isDrawing ? pointer.dropCorner() : step(-1)),
  "ctrl+shift+z": BUTTONS.redo,
  "ctrl+y": BUTTONS.redo,
  "ctrl+s": save,
  delete: remove,
  backspace: remove,
  enter: () => pointer.close(),
  escape: () => pointer.cancel(),
  "+": BUTTONS.closer,
  "=": BUTTONS.closer,
  "-": BUTTONS.further,
  0: BUTTONS.fit,
  arrowleft: () => viewport.pan(PAN_STEP, 0),
  arrowright: () => viewport.pan(-PAN_STEP, 0),
  arrowup: () => viewport.pan(0, PAN_STEP),
  arrowdown: () => viewport.pan(0, -PAN_STEP),
};
for (const [name, { key }] of Object.entries(VIEWS)) KEYS[key] = () => chooseView(name);
for (const [name, { key }] of Object.entries(TOOLS)) KEYS[key] = () => chooseTool(name);

addEventListener("keydown", (event) => {
  const modifiers = event.ctrlKey || event.metaKey ? `ctrl+${event.shiftKey ? "shift+" : ""}` : "";
  const name = modifiers + event.key.toLowerCase();
  const isTyping = event.target === byId("radius") && name !== "ctrl+s";
  const pressesButton = event.target.type === "button" && name === "enter" && !pointer.isDrawing;
  if (isTyping && name === "enter") event.target.blur();
  if (!KEYS[name] || event.altKey || isTyping || pressesButton) return;
  event.preventDefault();
  KEYS[name]();
  draw();
});
addEventListener("beforeunload", (event) => {
  if (!history.isSaved) event.preventDefault();
});
for (const [id, act] of Object.entries(BUTTONS)) {
  byId(id).onclick = () => {
    act();
    draw();
  };
}
byId("finish").onchange = ({ target }) => setSetting("finish", target.checked);
byId("radius").onchange = ({ target }) => {
  if (target.checkValidity()) return setSetting("robot_radius", target.valueAsNumber);
  tell(`The radius must be from ${target.min} to ${target.max} m.`, true);
  target.value = history.state.settings.robot_radius;
};
[byId("radius").min, byId("radius").max] = map.radiusLimits;
byId("name").textContent = document.title = map.name;
addChoices("views", VIEWS, chooseView);
addChoices("tools", TOOLS, chooseTool);
viewport.fit();
chooseView(view);
chooseTool("select");
refresh();
new ResizeObserver(draw).observe(byId("map"));
