// Paints a drawing: its rasters on a canvas, and its marks as SVG over that.

import { typed } from "./dom.js";

/**
 * The elements of the last frame are used again, since a drag changes few of them.
 * @param {SVGSVGElement} svg
 * @param {Mark[]} marks
 */
function paintMarks(svg, marks) {
  const old = [...svg.children];
  marks.forEach((mark, i) => {
    let element = old[i];
    if (element?.localName !== mark.kind) {
      element = document.createElementNS("http://www.w3.org/2000/svg", mark.kind);
      if (old[i]) old[i].replaceWith(element);
      else svg.append(element);
    }
    for (const [name, value] of Object.entries(mark.attributes)) {
      if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
    }
    if (mark.kind === "text" && element.textContent !== mark.words) element.textContent = mark.words;
  });
  for (const spare of old.slice(marks.length)) spare.remove();
}

/**
 * @param {Drawing} drawing
 * @param {{width: number, height: number, density: number}} sheet
 * @param {import("./engine.js").Engine} engine
 */
export function paint(drawing, { width, height, density }, engine) {
  const svg = typed("marks", SVGSVGElement);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  paintMarks(svg, drawing.marks);

  // One pixel of the canvas is one of the screen, so the browser resamples nothing.
  const canvas = typed("rasters", HTMLCanvasElement);
  canvas.hidden = !drawing.rasters.length;
  if (canvas.hidden) return;
  for (const [side, length] of /** @type {const} */ ([["width", width], ["height", height]])) {
    const pixels = Math.round(length * density);
    if (canvas[side] !== pixels) canvas[side] = pixels;
    canvas.style[side] = `${pixels / devicePixelRatio}px`;
  }
  const context = canvas.getContext("2d");
  context?.clearRect(0, 0, canvas.width, canvas.height);
  for (const raster of drawing.rasters) {
    const bytes = engine.memory(raster.address, 4 * raster.width * raster.height);
    const image = new ImageData(new Uint8ClampedArray(bytes.buffer, bytes.byteOffset, bytes.length), raster.width);
    context?.putImageData(image, Math.round(raster.area.x * density), Math.round(raster.area.y * density));
  }
}
