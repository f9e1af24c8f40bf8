/** The tools, and the geometry of the edits that they make. Places are [x, y]. */

const AREA = "Drag a box, or click the corners and then the first again.";

export const TOOLS = {
  select: {
    key: "v",
    label: "Select",
    hint: "Click an edit to select it. Drag to pan, and scroll to zoom.",
  },
  outside: {
    key: "x",
    label: "Cut a view",
    shape: "point",
    colour: "#d4317a",
    hint: "Click a fan. It goes, back to its opening, which is sealed.",
  },
  restore: {
    key: "r",
    label: "Restore",
    hint: "Click a removed obstacle, lost floor or an added wall to take that change back.",
  },
  wall: {
    key: "w",
    label: "Wall",
    shape: "line",
    colour: "#1a62b3",
    hint: "Drag, or click both ends. They snap to walls unless you hold Shift.",
  },
  floor: {
    key: "f",
    label: "Floor",
    shape: "area",
    colour: "#0a8f5a",
    hint: `Erases what is there. ${AREA}`,
  },
  unknown: {
    key: "u",
    label: "Unknown",
    shape: "area",
    colour: "#a87b00",
    hint: `Cuts it away. ${AREA}`,
  },
  keep: {
    key: "k",
    label: "Keep",
    shape: "area",
    colour: "#7a4bc2",
    hint: `Stays as in the input. ${AREA}`,
  },
  keepout: {
    key: "o",
    label: "Keep-out",
    shape: "area",
    colour: "#e0461b",
    hint: `Nav2 stays out. ${AREA}`,
  },
  inside: {
    key: "i",
    label: "Inside",
    shape: "point",
    colour: "#008c99",
    hint: "Click a room that belongs to the building.",
  },
};

export function entryOf(kind, places) {
  const rounded = places.map((place) => place.map((metres) => Number(metres.toFixed(3))));
  return { [kind]: TOOLS[kind].shape === "point" ? rounded[0] : rounded };
}

export function shapeOf(entry) {
  const [[kind, value]] = Object.entries(entry);
  return { kind, places: TOOLS[kind].shape === "point" ? [value] : value };
}

export function distance([ax, ay], [bx, by]) {
  return Math.hypot(ax - bx, ay - by);
}

export function box([left, top], [right, bottom]) {
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}
