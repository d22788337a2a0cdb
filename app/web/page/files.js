// Takes a student's own picture or lesson. Neither leaves the browser.

import { tell, typed } from "./dom.js";

const mostBytes = 64 << 20;
const mostPixels = 64e6;

/** @param {string} accept */
export function askForFile(accept) {
  Object.assign(typed("file", HTMLInputElement), { accept, value: "" }).click();
}

/** @param {File} file */
async function pixelsOf(file) {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error("this is not a picture that your browser can read; use a JPEG or a PNG");
  });
  const { width, height } = bitmap;
  if (width * height > mostPixels) throw new Error(`it has ${width} × ${height} pixels; use at most 64 million`);
  const context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
  if (!context) throw new Error(`your browser has no room for ${width} × ${height} pixels; use a smaller picture`);
  // What is transparent becomes black.
  context.fillRect(0, 0, width, height);
  context.drawImage(bitmap, 0, 0);
  return context.getImageData(0, 0, width, height);
}

/**
 * Each handler returns why it refuses the file, if it does.
 * @param {(bytes: Uint8Array) => string | undefined} onLesson
 * @param {(image: ImageData) => string | undefined} onPicture
 */
export function takeFiles(onLesson, onPicture) {
  async function take(/** @type {File | undefined} */ file) {
    if (!file) return;
    try {
      if (file.size > mostBytes) throw new Error("it is larger than 64 MB; use a smaller file");
      const refusal = /\.json$/i.test(file.name)
        ? onLesson(new Uint8Array(await file.arrayBuffer()))
        : onPicture(await pixelsOf(file));
      tell(refusal ? `${file.name}: ${refusal}` : "");
    } catch (error) {
      tell(`${file.name}: ${error instanceof Error ? error.message : error}`);
    }
  }
  const chooser = typed("file", HTMLInputElement);
  chooser.onchange = () => take(chooser.files?.[0]);
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    take(event.dataTransfer.files[0]);
  };
}
