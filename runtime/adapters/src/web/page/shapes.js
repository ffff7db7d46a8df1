// What a small icon draws, as a short string that leaves out its size, position, padding and colour.
//
// The string is a grid of 16 by 16 cells, row by row, each with one of four levels of ink, three cells to a base64url
// digit. `runtime/matching/src/icons` reads it, with numbers that `scripts/icons` fitted to this module's output.

import { parentOf, styleOf } from "./dom.js";

/** @typedef {OffscreenCanvasRenderingContext2D} Pen */
/** @typedef {(pen: Pen) => void} Drawing Draws within the square from (0, 0) to (1, 1). */
/** @typedef {Record<string, string>} Look The values of the properties in `FIRST_LOOK`. */
/** @typedef {{outline: string, matrix: number[], look: Look, opacity: number}} Mark One path or basic shape. */

const SMALLEST = 7.5;
export const LARGEST = 64.5;
const CELLS = 16;
const PIXELS_PER_CELL = 4;
const PIXELS = CELLS * PIXELS_PER_CELL;
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
/** An SVG with more elements is a picture or a chart. The limit also ends a `<use>` that refers to itself. */
const MOST_PARTS = 80;
const LONGEST_SOURCE = 20_000;
const MOST_REMEMBERED = 2000;
/** How many ancestors may turn an icon. */
const WRAPPERS = 3;
/** The pale part of a two-tone icon has less than this share of the strongest part's contrast. */
const PALE = 0.36;

const SVG = "http://www.w3.org/2000/svg";
const GROUPS = new Set(["svg", "g", "a", "switch"]);
const PRIVATE_USE = /^\p{Co}\ufe0f?$/u;
const ICON_FONT = /icon|material symbols|awesome|glyph/i;

/** The inherited properties that decide what an SVG shape paints, with their initial values. @type {Look} */
const FIRST_LOOK = {
  color: "black",
  fill: "black",
  "fill-opacity": "1",
  "fill-rule": "nonzero",
  stroke: "none",
  "stroke-opacity": "1",
  "stroke-width": "1",
  "stroke-linecap": "butt",
  "stroke-linejoin": "miter",
  visibility: "visible",
};
const LOOK_NAMES = Object.keys(FIRST_LOOK);
/** The attributes kept from a data: SVG. None of them can run or load anything. */
const KEPT = new Set([
  ...LOOK_NAMES,
  ..."d points x y x1 y1 x2 y2 cx cy r rx ry width height viewBox transform opacity display".split(" "),
]);

/** By what is drawn. @type {Map<string, string | undefined>} */
const shapes = new Map();
/** @type {Map<string, {lightness: number, alpha: number}>} */
const colours = new Map();
/** @type {Pen | undefined} */
let sharedPen;

/**
 * The shape of an `svg` root or of an element with no child elements, or undefined if it is no icon.
 * @param {Element} element @param {CSSStyleDeclaration} style Its computed style. @returns {string | undefined}
 */
export function shapeOf(element, style) {
  try {
    if (element instanceof SVGElement && !(element instanceof SVGSVGElement)) return undefined;
    const { width, height } = element.getBoundingClientRect();
    const size = Math.max(width, height);
    if (size < SMALLEST || size > LARGEST || width === 0 || height === 0) return undefined;
    if (element instanceof SVGSVGElement) return shapeOfSvg(element, turnOf(element, style), element);
    if (element instanceof HTMLImageElement) return shapeOfImage(element, turnOf(element, style));
    return (
      shapeOfBox(element, style, element.textContent ?? "") ??
      shapeOfPseudo(element, "::before") ??
      shapeOfPseudo(element, "::after")
    );
  } catch {
    // Markup that cannot be drawn is no reason to fail the reading of a whole page.
    return undefined;
  }
}

/** @param {Element} element @param {string} pseudo */
function shapeOfPseudo(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const content = style.content;
  if (content === "none" || content === "normal" || style.display === "none") return undefined;
  return shapeOfBox(element, style, /^"([^"]*)"/.exec(content)?.[1] ?? "", true);
}

/**
 * The glyph or the CSS image of an element, or of one of its pseudo-elements.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {string} text
 */
function shapeOfBox(element, style, text, isPseudo = false) {
  const turn = () => turnOf(element, isPseudo ? styleOf(element) : style, isPseudo ? style : undefined);
  const glyph = text.trim();
  if (PRIVATE_USE.test(glyph) || (/^\S{1,40}$/.test(glyph) && ICON_FONT.test(style.fontFamily.split(",")[0])))
    return shapeOfGlyph(glyph, style, turn());
  const url = [style.maskImage, style.backgroundImage].find((image) => image?.startsWith('url("data:image/svg+xml'));
  if (!url || url.length > LONGEST_SOURCE) return undefined;
  const matrix = turn();
  return remembered(`${matrix} ${url}`, () => {
    const root = parseSvg(sourceOf(url));
    return root && shapeOfSvg(root, matrix, element);
  });
}

/** @param {string} key @param {() => string | undefined} compute */
function remembered(key, compute) {
  if (shapes.has(key)) return shapes.get(key);
  if (shapes.size >= MOST_REMEMBERED) shapes.clear();
  const shape = compute();
  shapes.set(key, shape);
  return shape;
}

/** Rounding keeps the noise of layout arithmetic out of cache keys. @param {number} number */
const rounded = (number) => Math.round(number * 1e6) / 1e6;

/**
 * How CSS rotates and flips the icon, as a matrix that neither moves nor enlarges it.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {CSSStyleDeclaration} [pseudoStyle]
 */
function turnOf(element, style, pseudoStyle) {
  const styles = pseudoStyle ? [pseudoStyle, style] : [style];
  let wrapper = parentOf(element);
  for (let count = 0; wrapper && count < WRAPPERS; count++, wrapper = parentOf(wrapper)) styles.push(styleOf(wrapper));
  const steps = styles.reverse().flatMap((each, index) => {
    const own = transformsOf(each);
    // CSS does not transform an inline box, unless it holds an image.
    const isImage = index === styles.length - 1 && (element instanceof SVGElement || element.localName === "img");
    return own.length > 0 && (isImage || each.display !== "inline") ? own : [];
  });
  if (steps.length === 0) return [1, 0, 0, 1, 0, 0];
  const { a, b, c, d } = new DOMMatrix(steps.join(" "));
  const scale = Math.max(Math.hypot(a, b), Math.hypot(c, d)) || 1;
  return [a, b, c, d, 0, 0].map((number) => rounded(number / scale));
}

/** The `rotate`, `scale` and `transform` properties as transform functions. @param {CSSStyleDeclaration} style */
function transformsOf({ rotate, scale, transform }) {
  const steps = [];
  if (rotate && rotate !== "none") {
    const words = rotate.split(" ");
    if (words.length === 1) steps.push(`rotate(${rotate})`);
    else if (words.length === 2) steps.push(`rotate${words[0]}(${words[1]})`);
    else steps.push(`rotate3d(${words.join()})`);
  }
  if (scale && scale !== "none") steps.push(`scale(${scale.split(" ").slice(0, 2).join()})`);
  if (transform && transform !== "none") steps.push(transform);
  return steps;
}

// Icon fonts and images

/** @param {string} glyph One character, or the name of a ligature. @param {CSSStyleDeclaration} style @param {number[]} turn */
function shapeOfGlyph(glyph, style, turn) {
  const font = `${style.fontStyle} ${style.fontWeight} 100px ${style.fontFamily}`;
  const key = `${turn} ${font} ${glyph}`;
  // The stand-in for a font that is still loading must not be remembered.
  if (!shapes.has(key) && !document.fonts.check(font, glyph)) return undefined;
  return remembered(key, () => {
    const shape = shapeOfText(glyph, font, turn);
    // A glyph that the font lacks is drawn as in any other font, often as a crossed box.
    return shape === shapeOfText(glyph, "100px serif", turn) ? undefined : shape;
  });
}

/** @param {string} text @param {string} font At 100px. @param {number[]} turn */
function shapeOfText(text, font, turn) {
  return trace(turn, (pen) => {
    pen.font = font;
    const { width } = pen.measureText(text);
    // A name that the font has no ligature for stays a row of letters.
    if (width > 150) return;
    pen.scale(1 / 150, 1 / 150);
    pen.fillText(text, 75 - width / 2, 112);
  });
}

/** @param {HTMLImageElement} image @param {number[]} turn */
function shapeOfImage(image, turn) {
  if (!image.complete || image.naturalWidth === 0 || image.currentSrc.length > LONGEST_SOURCE) return undefined;
  return remembered(`${turn} ${image.currentSrc}`, () => {
    const stencil = stencilOf(image);
    return stencil && trace(turn, (pen) => pen.drawImage(stencil, 0, 0, 1, 1));
  });
}

/** A copy of the image that is opaque only where it has ink. @param {HTMLImageElement} image */
function stencilOf(image) {
  // An image from another origin makes its canvas unreadable for good, so each image has its own.
  const pen = newPen();
  const scale = PIXELS / Math.max(image.naturalWidth, image.naturalHeight);
  const width = Math.ceil(image.naturalWidth * scale);
  const height = Math.ceil(image.naturalHeight * scale);
  pen.drawImage(image, 0, 0, width, height);
  let pixels;
  try {
    pixels = pen.getImageData(0, 0, width, height);
  } catch {
    return undefined;
  }
  const { data } = pixels;
  const corners = [0, width - 1, width * (height - 1), width * height - 1].map((pixel) => pixel * 4);
  if (corners.every((at) => data[at + 3] === 255)) {
    const contrast = (/** @type {number} */ at) => Math.abs(lightnessAt(data, at) - lightnessAt(data, 0));
    // An opaque icon has a plain background, which a photograph lacks.
    if (corners.some((at) => contrast(at) > 0.03)) return undefined;
    for (let at = 0; at < data.length; at += 4) data[at + 3] = contrast(at) * 255;
  }
  pen.putImageData(pixels, 0, 0);
  return pen.canvas;
}

/** The markup in a computed `url("data:image/svg+xml…")`. @param {string} url */
function sourceOf(url) {
  const comma = url.indexOf(",");
  const body = (/^(?:[^"\\]|\\.)*/.exec(url.slice(comma + 1))?.[0] ?? "").replace(/\\(.)/g, "$1");
  const text = body.replace(/%([\da-f]{2})/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));
  return url.slice(0, comma).endsWith(";base64") ? atob(text) : text;
}

/**
 * Builds a detached tree tag by tag, because Trusted Types forbid `DOMParser`.
 * @param {string} source @returns {SVGSVGElement | undefined}
 */
function parseSvg(source) {
  const top = document.createElementNS(SVG, "g");
  /** @type {Element} */
  let open = top;
  for (const [, closing, name, rest] of source.matchAll(/<(\/?)([a-z]\w*)\b([^<>]*)>/gi)) {
    if (closing) {
      open = open.parentElement ?? top;
      continue;
    }
    const part = document.createElementNS(SVG, name === "script" || name === "style" ? "defs" : name);
    for (const [, attribute, , value] of rest.matchAll(/\s([\w:-]+)\s*=\s*(["'])(.*?)\2/gs)) {
      const pairs = attribute === "style" ? value.split(";").map((rule) => rule.split(":")) : [[attribute, value]];
      for (const [key, setting = ""] of pairs) if (KEPT.has(key.trim())) part.setAttribute(key.trim(), setting.trim());
    }
    open.append(part);
    if (!rest.endsWith("/")) open = part;
  }
  return top.firstChild instanceof SVGSVGElement ? top.firstChild : undefined;
}

// SVG

/** @param {SVGSVGElement} root @param {number[]} turn @param {Element} host The element that shows it on the page. */
function shapeOfSvg(root, turn, host) {
  const marks = marksOf(root);
  if (marks.length === 0) return undefined;
  const inks = inksOf(marks, host);
  const parts = marks.map(({ outline, matrix, look }) =>
    [outline, matrix, look["fill-rule"], look["stroke-width"], look["stroke-linecap"], look["stroke-linejoin"]].join(),
  );
  return remembered(`${turn} ${inks} ${parts}`, () =>
    trace(turn, (pen) => marks.forEach((mark, index) => drawMark(pen, mark, inks[index]))),
  );
}

/** The shapes that an SVG paints, in order, or none if it holds more than an icon does. @param {SVGSVGElement} root */
function marksOf(root) {
  /** @type {Mark[]} */
  const marks = [];
  const view = viewOf(root);
  const side = Math.max(view.width, view.height);
  const toSquare = new DOMMatrix().scale(1 / side).translate(-view.x, -view.y);
  const screen = root.isConnected ? root.getScreenCTM() : null;
  const fromScreen = screen && toSquare.multiply(DOMMatrix.fromMatrix(screen).inverse());
  let partsLeft = MOST_PARTS;

  /**
   * A copy is a part that a `<use>` or a data: URL shows. The browser tells nothing of its place or inherited style.
   * @param {Element} part @param {DOMMatrix} outer @param {Look} inherited @param {number} opacity @param {boolean} isCopy
   */
  function visit(part, outer, inherited, opacity, isCopy) {
    if (--partsLeft < 0) return;
    const name = part.localName;
    if (name === "text" || name === "image" || name === "foreignObject") partsLeft = -1;
    const isSymbol = name === "symbol" && isCopy;
    const outline = outlineOf(part, view);
    if (!outline && !isSymbol && !GROUPS.has(name) && name !== "use") return;

    const style = styleOf(part);
    if (part !== root && !isSymbol && (style.display || part.getAttribute("display")) === "none") return;
    // An icon that is transparent as a whole, until its row is hovered for example, keeps its shape.
    if (part !== root) opacity *= Number(style.opacity || (part.getAttribute("opacity") ?? 1));
    const needsLook = isCopy || outline || name === "use";
    const look = needsLook ? lookOf(part, style, isCopy ? inherited : undefined) : inherited;
    let matrix = outer;
    if (isCopy && part !== root) matrix = outer.multiply(placementOf(part, view));
    else if (needsLook && fromScreen && part instanceof SVGGraphicsElement)
      matrix = fromScreen.multiply(part.getScreenCTM() ?? undefined);

    if (outline) {
      const { a, b, c, d, e, f } = matrix;
      // Likewise, a part counts as hidden only if the icon around it is not.
      if (look.visibility === "visible" || styleOf(root).visibility === "hidden")
        marks.push({ outline, matrix: [a, b, c, d, e, f].map(rounded), look, opacity });
    } else if (part instanceof SVGUseElement) {
      const target = targetOf(part);
      const moved = matrix.translate(part.x.baseVal.value, part.y.baseVal.value);
      if (target) visit(target, moved, look, opacity, true);
    } else {
      for (const child of part.children) if (child.localName !== "symbol") visit(child, matrix, look, opacity, isCopy);
    }
  }

  visit(root, toSquare, FIRST_LOOK, 1, !root.isConnected);
  return partsLeft < 0 ? [] : marks;
}

/** The part of its own coordinates that an SVG shows. @param {SVGSVGElement} root @returns {DOMRect} */
function viewOf(root) {
  const box = root.viewBox.baseVal;
  if (box?.width > 0 && box.height > 0) return box;
  const length = (/** @type {string} */ name) => parseFloat(root.getAttribute(name) ?? "") || LARGEST;
  return new DOMRect(0, 0, root.clientWidth || length("width"), root.clientHeight || length("height"));
}

/** A sprite in another file cannot be read without waiting. @param {SVGUseElement} use */
function targetOf(use) {
  const address = use.href.baseVal;
  const tree = /** @type {Document | ShadowRoot} */ (use.getRootNode());
  return address.startsWith("#") ? tree.getElementById(address.slice(1)) : null;
}

/** Where a copy's attributes put it within its parent. @param {Element} part @param {DOMRect} view */
function placementOf(part, view) {
  const matrix = new DOMMatrix();
  if (part instanceof SVGSymbolElement || part instanceof SVGSVGElement) {
    const box = part.viewBox.baseVal;
    if (!box?.width || !box.height) return matrix;
    return matrix.scale(Math.min(view.width / box.width, view.height / box.height)).translate(-box.x, -box.y);
  }
  if (part instanceof SVGGraphicsElement) for (const step of part.transform.baseVal) matrix.multiplySelf(step.matrix);
  return matrix;
}

/** @param {Element} part @param {CSSStyleDeclaration} style @param {Look} [inherited] Given for a copy only. */
function lookOf(part, style, inherited) {
  /** @type {Look} */
  const look = {};
  const around = inherited && part.parentElement && getComputedStyle(part.parentElement);
  for (const name of LOOK_NAMES) {
    look[name] = style.getPropertyValue(name);
    if (!inherited) continue;
    // A copy inherits from its `<use>`, so only what the original sets for itself counts.
    const written = /** @type {SVGElement} */ (part).style?.getPropertyValue(name) || part.getAttribute(name);
    if (written && written !== "inherit") look[name] = written;
    else if (!around || look[name] === around.getPropertyValue(name)) look[name] = inherited[name];
  }
  return look;
}

/** A path or basic shape as path data, or "" for any other element. @param {Element} part @param {DOMRect} view */
function outlineOf(part, view) {
  const read = (/** @type {string} */ name) => {
    const text = part.getAttribute(name) ?? "";
    const whole = /y|height/.test(name) ? view.height : view.width;
    return (parseFloat(text) || 0) * (text.endsWith("%") ? whole / 100 : 1);
  };
  switch (part.localName) {
    case "path":
      return part.getAttribute("d") ?? "";
    case "line":
      return `M${read("x1")} ${read("y1")}L${read("x2")} ${read("y2")}`;
    case "polyline":
      return `M${part.getAttribute("points")}`;
    case "polygon":
      return `M${part.getAttribute("points")}Z`;
    case "circle":
    case "ellipse": {
      const rx = read("r") || read("rx");
      const ry = read("r") || read("ry");
      return roundedBox(read("cx") - rx, read("cy") - ry, 2 * rx, 2 * ry, rx, ry);
    }
    case "rect": {
      const [width, height] = [read("width"), read("height")];
      const rx = Math.min(read("rx") || read("ry"), width / 2);
      const ry = Math.min(read("ry") || read("rx"), height / 2);
      return roundedBox(read("x"), read("y"), width, height, rx, ry);
    }
    default:
      return "";
  }
}

/** @param {number} x @param {number} y @param {number} width @param {number} height @param {number} rx @param {number} ry */
function roundedBox(x, y, width, height, rx, ry) {
  if (width <= 0 || height <= 0) return "";
  const arc = `A${rx} ${ry} 0 0 1`;
  const [right, bottom] = [x + width, y + height];
  return (
    `M${x + rx} ${y}H${right - rx}${arc} ${right} ${y + ry}V${bottom - ry}${arc} ${right - rx} ${bottom}` +
    `H${x + rx}${arc} ${x} ${bottom - ry}V${y + ry}${arc} ${x + rx} ${y}Z`
  );
}

/**
 * What the fill and the stroke of each mark do: "ink", "erase" (a white tick on a green disc) or "none".
 * @param {Mark[]} marks @param {Element} host @returns {string[][]}
 */
function inksOf(marks, host) {
  const paints = marks.map((mark) => [paintOf(mark, "fill"), paintOf(mark, "stroke")]);
  const seen = paints.flat().filter(({ alpha }) => alpha > 0);
  const isOneColour = seen.every(({ lightness }) => Math.abs(lightness - seen[0].lightness) < 0.1);
  const backdrop = isOneColour ? undefined : backdropOf(host);
  const contrastOf = (/** @type {{lightness: number, alpha: number}} */ { lightness, alpha }) =>
    backdrop === undefined ? alpha : alpha * Math.abs(lightness - backdrop);
  const strongest = Math.max(0, ...seen.map(contrastOf));
  return paints.map((pair) =>
    pair.map((paint) => {
      if (contrastOf(paint) > PALE * strongest) return "ink";
      return paint.alpha > 0.9 ? "erase" : "none";
    }),
  );
}

/** @param {Mark} mark @param {"fill" | "stroke"} kind */
function paintOf({ look, opacity }, kind) {
  const paint = look[kind];
  if (paint === "none" || (kind === "stroke" && !parseFloat(look["stroke-width"]))) return { lightness: 0, alpha: 0 };
  const { lightness, alpha } = colourOf(/^currentcolor$/i.test(paint) ? look.color : paint);
  return { lightness, alpha: alpha * opacity * parseFloat(look[`${kind}-opacity`]) };
}

/** The lightness of what lies behind an element. @param {Element | null} element */
function backdropOf(element) {
  for (; element; element = parentOf(element)) {
    const { lightness, alpha } = colourOf(styleOf(element).backgroundColor);
    if (alpha > 0.5) return lightness;
  }
  return 1;
}

/** Painting a pixel reads every notation of CSS. A gradient counts as black. @param {string} text */
function colourOf(text) {
  let colour = colours.get(text);
  if (colour) return colour;
  const pen = cleanPen();
  pen.fillStyle = text;
  pen.fillRect(0, 0, 1, 1);
  const { data } = pen.getImageData(0, 0, 1, 1);
  colour = { lightness: lightnessAt(data, 0), alpha: data[3] / 255 };
  if (colours.size >= MOST_REMEMBERED) colours.clear();
  colours.set(text, colour);
  return colour;
}

/** From 0 to 1. @param {Uint8ClampedArray} data @param {number} at */
const lightnessAt = (data, at) => (0.3 * data[at] + 0.59 * data[at + 1] + 0.11 * data[at + 2]) / 255;

/** @param {Pen} pen @param {Mark} mark @param {string[]} inks */
function drawMark(pen, { outline, matrix: [a, b, c, d, e, f], look }, [fill, stroke]) {
  const path = new Path2D(outline);
  pen.save();
  pen.transform(a, b, c, d, e, f);
  pen.globalCompositeOperation = fill === "erase" ? "destination-out" : "source-over";
  if (fill !== "none") pen.fill(path, look["fill-rule"] === "evenodd" ? "evenodd" : "nonzero");
  pen.globalCompositeOperation = stroke === "erase" ? "destination-out" : "source-over";
  pen.lineWidth = parseFloat(look["stroke-width"]);
  pen.lineCap = /** @type {CanvasLineCap} */ (look["stroke-linecap"]);
  pen.lineJoin = /** @type {CanvasLineJoin} */ (look["stroke-linejoin"]);
  pen.miterLimit = 4;
  if (stroke !== "none") pen.stroke(path);
  pen.restore();
}

// From a drawing to its string

function newPen() {
  return /** @type {Pen} */ (new OffscreenCanvas(PIXELS, PIXELS).getContext("2d", { willReadFrequently: true }));
}

function cleanPen() {
  sharedPen ??= newPen();
  sharedPen.reset();
  return sharedPen;
}

/** Draws once to find the ink, and again with the ink filling the canvas. @param {number[]} turn @param {Drawing} draw */
function trace(turn, draw) {
  // The margin leaves room for ink that overflows its box or is turned out of it.
  const loose = new DOMMatrix()
    .translate(PIXELS / 2, PIXELS / 2)
    .scale(PIXELS * 0.8)
    .multiply(new DOMMatrix(turn))
    .translate(-0.5, -0.5);
  const ink = boundsOf(pixelsOf(loose, draw));
  if (!ink) return undefined;
  const tight = new DOMMatrix()
    .translate(PIXELS / 2, PIXELS / 2)
    .scale(PIXELS / Math.max(ink.width, ink.height))
    .translate(-ink.x - ink.width / 2, -ink.y - ink.height / 2)
    .multiply(loose);
  return encode(pixelsOf(tight, draw));
}

/** @param {DOMMatrix} matrix @param {Drawing} draw */
function pixelsOf(matrix, draw) {
  const pen = cleanPen();
  pen.setTransform(matrix);
  draw(pen);
  return pen.getImageData(0, 0, PIXELS, PIXELS).data;
}

/** The box around the ink. A partly covered pixel moves an edge by that part only. @param {Uint8ClampedArray} data */
function boundsOf(data) {
  const columns = new Uint8Array(PIXELS);
  const rows = new Uint8Array(PIXELS);
  for (let y = 0; y < PIXELS; y++) {
    for (let x = 0; x < PIXELS; x++) {
      const alpha = data[(y * PIXELS + x) * 4 + 3];
      if (alpha > columns[x]) columns[x] = alpha;
      if (alpha > rows[y]) rows[y] = alpha;
    }
  }
  const strongest = Math.max(...rows);
  if (strongest < 32) return undefined;
  const hasInk = (/** @type {number} */ alpha) => alpha > strongest / 8;
  const [[left, right], [top, bottom]] = [columns, rows].map((line) => {
    const first = line.findIndex(hasInk);
    const last = line.findLastIndex(hasInk);
    return [first + 1 - line[first] / strongest, last + line[last] / strongest];
  });
  const box = new DOMRect(left, top, right - left, bottom - top);
  return Math.max(box.width, box.height) < 3 ? undefined : box;
}

/** @param {Uint8ClampedArray} data */
function encode(data) {
  const cells = new Uint16Array(CELLS * CELLS);
  for (let y = 0; y < PIXELS; y++) {
    const row = Math.floor(y / PIXELS_PER_CELL) * CELLS;
    for (let x = 0; x < PIXELS; x++) cells[row + Math.floor(x / PIXELS_PER_CELL)] += data[(y * PIXELS + x) * 4 + 3];
  }
  const fullest = Math.max(...cells);
  const level = (/** @type {number} */ at) => Math.round((3 * (cells[at] ?? 0)) / fullest);
  let shape = "";
  for (let at = 0; at < cells.length; at += 3) shape += DIGITS[level(at) * 16 + level(at + 1) * 4 + level(at + 2)];
  return shape;
}
