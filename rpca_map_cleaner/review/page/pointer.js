import { box, distance, TOOLS } from "./shapes.js";
import { GRIP } from "./viewport.js";

const DRAG = 4; // pixels that tell a drag from a click

/** Turns clicks and drags into shapes. `on` has `shape`, `click` and `move`. */
export class Pointer {
  #viewport;
  #on;
  #tool = "select";
  #corners = []; // of the shape that is being clicked together
  #press = null;
  #hover = null;

  constructor(canvas, viewport, on) {
    this.#viewport = viewport;
    this.#on = on;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      const draws = event.button === 0 && ["line", "area"].includes(this.#shape);
      this.#press = {
        pixel: pixelOf(event),
        last: pixelOf(event),
        place: this.#placeOf(event),
        draws,
        isDrag: false,
      };
    });
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", () => this.cancel());
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        viewport.zoom(2 ** (-event.deltaY / (event.deltaMode ? 10 : 300)), pixelOf(event));
        this.#move(event);
      },
      { passive: false },
    );
  }

  get tool() {
    return this.#tool;
  }

  set tool(name) {
    this.#tool = name;
    this.cancel();
  }

  /** The shape as it would be if it ended under the pointer, if one is being drawn. */
  get draft() {
    if (!this.#hover || !["line", "area"].includes(this.#shape)) return null;
    const isDragged = this.#press?.isDrag && this.#press.draws && !this.#corners.length;
    return {
      kind: this.#tool,
      places: isDragged ? this.#dragged() : [...this.#corners, this.#hover],
    };
  }

  get isDrawing() {
    return this.#corners.length > 0;
  }

  dropCorner() {
    this.#corners.pop();
  }

  cancel() {
    [this.#corners, this.#press] = [[], null];
  }

  /** End the area that is being clicked together, if it has corners enough. */
  close() {
    if (this.#corners.length > 2) this.#finish(this.#corners);
  }

  get #shape() {
    return TOOLS[this.#tool].shape;
  }

  #placeOf(event) {
    const place = this.#viewport.toWorld(pixelOf(event));
    return this.#shape === "line" && !event.shiftKey ? this.#viewport.snapped(place) : place;
  }

  #dragged() {
    return this.#shape === "line"
      ? [this.#press.place, this.#hover]
      : box(this.#press.place, this.#hover);
  }

  #move(event) {
    const [press, pixel] = [this.#press, pixelOf(event)];
    if (press) {
      press.isDrag ||= distance(pixel, press.pixel) > DRAG;
      if (press.isDrag && !press.draws) {
        this.#viewport.pan(pixel[0] - press.last[0], pixel[1] - press.last[1]);
        press.last = pixel;
      }
    }
    this.#hover = this.#placeOf(event);
    this.#on.move(this.#viewport.toWorld(pixel));
  }

  #release(event) {
    const press = this.#press;
    this.#move(event);
    if (press?.draws && press.isDrag && !this.#corners.length) this.#finish(this.#dragged());
    else if (press?.draws) this.#addCorner(this.#hover);
    else if (press && !press.isDrag && event.button === 0)
      this.#on.click(this.#hover, pixelOf(event));
    this.#press = null;
  }

  #addCorner(place) {
    const isAt = (corner) =>
      corner && distance(corner, place) * this.#viewport.pixelsPerMetre < GRIP / 2;
    if (isAt(this.#corners[0]) || isAt(this.#corners.at(-1))) this.close();
    else if (this.#corners.push(place) === 2 && this.#shape === "line") this.#finish(this.#corners);
  }

  #finish(places) {
    this.cancel();
    this.#on.shape(this.#tool, places);
  }
}

function pixelOf(event) {
  return [event.offsetX, event.offsetY];
}
