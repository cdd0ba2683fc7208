// Making elements and short phrases. Strings only ever become text nodes, so a note cannot become markup.

const byId = (id) => document.getElementById(id);

/** `make("b.conflict", "!")`. A child that is false, null or undefined is left out. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  return fill(element, children);
}

/** Replaces an element's children. It takes an array, since a spread of many thousands overflows the stack. */
function fill(element, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

/** Places an element between two fractions of its parent's width. */
function spanning(element, from, to) {
  element.style.left = `${from * 100}%`;
  if (to !== undefined) element.style.width = `${(to - from) * 100}%`;
  return element;
}

/** `scrollIntoView` would also scroll a notebook that holds the page in a frame. */
function bringIntoView(pane, top, height) {
  if (top < pane.scrollTop || top + height > pane.scrollTop + pane.clientHeight) {
    const isNear = Math.abs(top - pane.scrollTop - pane.clientHeight / 2) < pane.clientHeight / 2 + 2 * height;
    if (!isNear) pane.scrollTop = top - pane.clientHeight / 2;
    else pane.scrollTop = top < pane.scrollTop ? top : top + height - pane.clientHeight;
  }
}

const count = (number, noun) => `${number.toLocaleString("en-GB")} ${noun}${number === 1 ? "" : "s"}`;
const percent = (score) => `${Math.floor(score * 100 + 1e-4)}%`;

/** A stretch of an item's note, with the item's own words in a `tag` element. */
function excerpt(item, [begin, end], tag) {
  const words = (from, to) => item.note.text.slice(from, to).replace(/\s+/g, " ");
  const plain = (from, to) => from < to && make("span", words(from, to));
  const parts = [];
  for (const span of item.spans) {
    const [from, to] = [Math.max(span[0], begin), Math.min(span[1], end)];
    if (from >= to) continue;
    parts.push(plain(begin, from), make(tag, words(from, to)));
    begin = to;
  }
  return [...parts, plain(begin, end)];
}

const labelOf = (item) => make("bdi", item.spans.length ? excerpt(item, item.label, "b") : "(no words in the note)");

const unaccented = (text) => text.normalize("NFD").replace(/\p{M}/gu, "");

/** For each plain character, all that a note may have in its place. */
const LOOK_ALIKES = new Map([["'", "'’‘ʼ´`"], ['"', '"“”'], ["-", "\\-‐‑–—"]]);
for (let code = 0xe0; code < 0x180; code++) {
  const letter = String.fromCodePoint(code);
  const plain = unaccented(letter).toLowerCase();
  if (/^[a-z]$/.test(plain)) LOOK_ALIKES.set(plain, (LOOK_ALIKES.get(plain) ?? plain) + letter);
}

/** Matches the words of a search literally, whatever their case, accents, quotes, dashes and the spaces between them. */
function searchPattern(query) {
  const plain = unaccented(query.trim().toLowerCase()).replace(/[’‘ʼ´`]/g, "'").replace(/[“”]/g, '"').replace(/[‐‑–—]/g, "-");
  const part = (character) => {
    if (character === " ") return "\\s+";
    const alike = LOOK_ALIKES.get(character);
    return `${alike ? `[${alike}]` : character.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")}[\\p{M}\\u00ad]*`;
  };
  return plain ? new RegExp(Array.from(plain.replace(/\s+/g, " "), part).join(""), "iu") : null;
}
