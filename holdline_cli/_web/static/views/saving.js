// Saving what the page shows as a file.

import { find, html } from "./dom.js";
import { nameOf } from "./words.js";

const LONGER_SIDE = 1200; // in pixels, as are the next two
const LEAST_WIDTH = 900;
const CAPTION_HEIGHT = 70;
const LOOK = [
  "fill",
  "opacity",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "font-family",
  "font-size",
  "font-weight",
  "text-anchor",
  "dominant-baseline",
];

/**
 * The same bytes as `holdline review` gives, and a `note` on each row that the search has not
 * finished. No cell holds anything but the source's own words.
 * @type {(game: Variant, review: Review) => void}
 */
export function saveReview(game, { rows, open, inexact }) {
  const isPartial = open.length + inexact.length > 0;
  const noteOn = (/** @type {number} */ number) => {
    if (open.includes(number)) return "partial review: this move is not settled";
    return inexact.includes(number) ? "partial review: only the winner is proved" : "";
  };
  const records = isPartial ? rows.map((row) => ({ ...row, note: noteOn(row.number) })) : rows;
  const lines = [Object.keys(records[0]), ...records.map((record) => Object.values(record))];
  const text = lines.map((cells) => `${cells.join(",")}\n`).join("");
  const name = `holdline-${game.size}-${isPartial ? "partial-" : ""}review.csv`;
  save(new Blob([text], { type: "text/csv" }), name);
}

/**
 * @param {Variant} game
 * @param {string} state
 */
export async function savePicture(game, state) {
  const drawing = find("drawing", SVGSVGElement);
  const { width, height } = drawing.viewBox.baseVal;
  const scale = LONGER_SIDE / Math.max(width, height);
  const image = await imageOf(drawing, width * scale, height * scale);
  const canvas = document.createElement("canvas");
  canvas.width = Math.max(image.width, LEAST_WIDTH);
  canvas.height = image.height + CAPTION_HEIGHT;
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw a picture");
  const look = getComputedStyle(find("board", HTMLElement));
  pen.fillStyle = look.backgroundColor;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(image, (canvas.width - image.width) / 2, 0);
  Object.assign(pen, {
    fillStyle: look.color,
    font: `30px ${look.fontFamily}`,
    textAlign: "center",
  });
  pen.fillText(
    `${nameOf(game)}. ${state}.`,
    canvas.width / 2,
    image.height + CAPTION_HEIGHT / 3,
    canvas.width,
  );
  canvas.toBlob((blob) => blob && save(blob, `holdline-${game.size}.png`));
}

/**
 * An image sees no style sheet, so each element of the copy is given its look.
 * @param {SVGSVGElement} drawing
 * @param {number} width
 * @param {number} height
 */
async function imageOf(drawing, width, height) {
  const copy = /** @type {SVGSVGElement} */ (drawing.cloneNode(true));
  const originals = drawing.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((element, at) => {
    const look = getComputedStyle(originals[at]);
    for (const name of LOOK) element.setAttribute(name, look.getPropertyValue(name));
  });
  copy.setAttribute("width", String(Math.round(width)));
  copy.setAttribute("height", String(Math.round(height)));
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
  await image.decode();
  return image;
}

/**
 * @param {Blob} content
 * @param {string} name
 */
function save(content, name) {
  const address = URL.createObjectURL(content);
  html("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
