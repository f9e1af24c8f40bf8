import { distance, TOOLS } from "./shapes.js";

const MOST_PIXELS = 64; // for a cell
export const GRIP = 10; // pixels within which a click finds something

/** The canvas: it draws the cells and the edits, and turns pixels into metres and back. */
export class Viewport {
  #canvas;
  #map;
  #cellsToWorld;
  #worldToScreen = new DOMMatrix();
  #picture = document.createElement("canvas");
  #codes = null;

  constructor(canvas, map) {
    this.#canvas = canvas;
    this.#map = map;
    const { x, y, yaw } = map.origin;
    this.#cellsToWorld = new DOMMatrix()
      .translate(x, y)
      .rotate((yaw * 180) / Math.PI)
      .scale(map.resolution);
    Object.assign(this.#picture, { width: map.width, height: map.height });
  }

  get pixelsPerMetre() {
    return this.#worldToScreen.a;
  }

  toScreen(place) {
    return apply(this.#worldToScreen, place);
  }

  toWorld(pixel) {
    return apply(this.#worldToScreen.inverse(), pixel);
  }

  /** Show a code for each cell in the colours of one view. */
  paint(view, codes = this.#codes) {
    this.#codes = codes;
    if (!codes) return;
    const colours = new Uint32Array(
      Uint8Array.from(this.#map.palettes[view].flatMap((rgb) => [...rgb, 255])).buffer,
    );
    const image = new ImageData(this.#map.width, this.#map.height);
    const pixels = new Uint32Array(image.data.buffer);
    for (let cell = 0; cell < codes.length; cell++) pixels[cell] = colours[codes[cell]];
    this.#picture.getContext("2d").putImageData(image, 0, 0);
  }

  /** Bring all that is known into view. */
  fit() {
    const corners = this.#map.known.map((corner) => apply(this.#cellsToWorld, corner));
    const [[left, right], [bottom, top]] = [0, 1].map((axis) => {
      const values = corners.map((corner) => corner[axis]);
      return [Math.min(...values), Math.max(...values)];
    });
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const scale = 0.95 * Math.min(width / (right - left), height / (top - bottom));
    this.#worldToScreen = new DOMMatrix()
      .translate(width / 2, height / 2)
      .scale(scale, -scale)
      .translate(-(left + right) / 2, -(bottom + top) / 2);
  }

  pan(right, down) {
    this.#worldToScreen.preMultiplySelf(new DOMMatrix().translate(right, down));
  }

  zoom(wanted, [x, y] = [this.#canvas.clientWidth / 2, this.#canvas.clientHeight / 2]) {
    const cell = this.pixelsPerMetre * this.#map.resolution;
    const least = MOST_PIXELS / Math.max(this.#map.width, this.#map.height);
    const factor = Math.min(Math.max(cell * wanted, least), MOST_PIXELS) / cell;
    this.#worldToScreen.preMultiplySelf(new DOMMatrix().scale(factor, factor, 1, x, y));
  }

  /** Return the centre of the nearest wall cell within reach of `place`, or else `place`. */
  snapped(place) {
    const { width, height, resolution, isWall } = this.#map;
    const [x, y] = apply(this.#cellsToWorld.inverse(), place);
    const reach = GRIP / this.pixelsPerMetre / resolution + 1;
    let [best, least] = [null, reach];
    for (let row = Math.max(0, Math.floor(y - reach)); row < Math.min(height, y + reach); row++) {
      for (
        let column = Math.max(0, Math.floor(x - reach));
        column < Math.min(width, x + reach);
        column++
      ) {
        if (!isWall[this.#codes?.[row * width + column]]) continue;
        const centre = [column + 0.5, row + 0.5];
        if (distance(centre, [x, y]) < least) [best, least] = [centre, distance(centre, [x, y])];
      }
    }
    return best ? apply(this.#cellsToWorld, best) : place;
  }

  /** Return the index of the last of `shapes` whose line is at `pixel`, or else whose area is. */
  shapeAt(shapes, pixel) {
    const context = this.#canvas.getContext("2d");
    context.resetTransform();
    context.lineWidth = GRIP;
    const paths = shapes.map((shape) => this.#path(shape));
    const onLine = paths.findLastIndex((path) => context.isPointInStroke(path, ...pixel));
    return onLine >= 0
      ? onLine
      : paths.findLastIndex((path) => context.isPointInPath(path, ...pixel));
  }

  draw(shapes, selected) {
    const canvas = this.#canvas;
    const context = canvas.getContext("2d");
    const screen = new DOMMatrix().scale(devicePixelRatio);
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    context.setTransform(screen.multiply(this.#worldToScreen).multiply(this.#cellsToWorld));
    // From afar, picking one cell of many would break the walls.
    context.imageSmoothingEnabled =
      this.pixelsPerMetre * this.#map.resolution * devicePixelRatio < 1;
    context.imageSmoothingQuality = "high";
    context.drawImage(this.#picture, 0, 0);
    context.setTransform(screen);
    context.lineCap = context.lineJoin = "round";
    for (const [index, shape] of shapes.entries()) {
      const [path, tool] = [this.#path(shape), TOOLS[shape.kind]];
      context.strokeStyle = tool.colour;
      context.fillStyle = `${tool.colour}${tool.shape === "point" ? "99" : "22"}`;
      context.lineWidth = index === selected ? 5 : 2;
      if (tool.shape !== "line") context.fill(path);
      context.stroke(path);
    }
  }

  #path({ kind, places }) {
    const path = new Path2D();
    for (const pixel of places.map((place) => this.toScreen(place))) {
      if (places.length === 1) path.arc(...pixel, GRIP / 2, 0, 2 * Math.PI);
      else path.lineTo(...pixel);
    }
    if (TOOLS[kind].shape === "area") path.closePath();
    return path;
  }
}

function apply(matrix, [x, y]) {
  return [matrix.a * x + matrix.c * y + matrix.e, matrix.b * x + matrix.d * y + matrix.f];
}
