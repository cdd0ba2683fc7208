// Drawing one row: its label, and its bars on an axis that is `width` pixels wide.

const FADE = 34;
const NARROWEST_BAR = 7;
const DEEPEST_INDENT = 6;

/** An event's bars, and the fractions of the width between which they lie. */
function bars(event, axis, width) {
  const [[earliestStart, latestStart], [earliestEnd, latestEnd]] = [event.start, event.end];
  const [first, last] = reach(event);
  const extent = (firstDay, lastDay) => {
    const [from, to] = [axis.at(firstDay), axis.at(lastDay + 1)];
    const padding = Math.max(0, NARROWEST_BAR / width - (to - from)) / 2;
    return [from - padding, to + padding];
  };
  let [from, to] = extent(first, last);
  const isCertain = latestStart !== null && earliestEnd !== null && latestStart <= earliestEnd;
  const hasRange = first < last || (earliestStart !== null && latestEnd !== null);
  const shapes = [hasRange && spanning(make("i.possible"), from, to)];
  if (isCertain && axis.at(latestStart) < axis.at(earliestEnd + 1)) {
    shapes.push(spanning(make("i.certain"), ...extent(latestStart, earliestEnd)));
  }
  // With a single limit, as in "before 3 May", the fade is all that there is to draw.
  const [left, right] = isCertain || hasRange ? [from, to] : [to, from];
  if (earliestStart === null)
    shapes.push(spanning(make("i.open-start"), (from = Math.max(0, from - FADE / width)), left));
  if (latestEnd === null) shapes.push(spanning(make("i.open-end"), right, (to = Math.min(1, to + FADE / width))));
  return { shapes, from, to };
}

/** Words after a bar, or else before it, or else on it if it is long enough to show on both sides of them. */
function caption(words, from, to, width) {
  const needed = (words.length * 6.1 + 12) / width;
  const element = Object.assign(make("span.when", words), { title: words });
  const room = Math.max(from, 1 - to);
  if (to + needed <= 1) return spanning(element, to);
  if (room < needed && to - from > needed + (2 * FADE) / width) return spanning(element, (from + to - needed) / 2);
  element.style.maxWidth = `${room * 100}%`;
  if (from < room) return spanning(element, to);
  element.style.right = `${(1 - from) * 100}%`;
  return element;
}

function track(row, axis, width) {
  const { item, note } = row;
  if (note) {
    const at = axis.at(note.day + 0.5);
    const words = row.size ? `${note.date} · ${count(row.size, "event")} current` : note.date;
    return make("div.track", spanning(make("i.written"), at), caption(words, at - 6 / width, at + 6 / width, width));
  }
  if (!item) {
    const dated = row.children.map((child) => child.item).filter((event) => event.start);
    const distinct = new Map(dated.map((event) => [`${event.start} ${event.end}`, event]));
    const drawn = Array.from(distinct.values(), (event) => bars(event, axis, width));
    const shapes = drawn.flatMap((bar) => bar.shapes).filter(Boolean);
    const [from, to] = drawn.reduce(([from, to], bar) => [Math.min(from, bar.from), Math.max(to, bar.to)], [1, 0]);
    const words = drawn.length ? row.first && `first: ${row.first}` : "no mention has a date";
    const isOnTop = (shape) => shape.classList.contains("certain");
    return make(
      "div.track",
      shapes.sort((a, b) => isOnTop(a) - isOnTop(b)),
      words && caption(words, from, to, width),
    );
  }
  if (item.start) {
    const { shapes, from, to } = bars(item, axis, width);
    return make("div.track", shapes, caption(item.when, from, to, width));
  }
  if (item.steps?.[2] > 1 && !row.isCopy) {
    const [first, last, total] = item.steps;
    const step = Math.min(64 / width, 1 / total);
    const words = item.when ?? (row.startsRun && `in ${item.note.id}`);
    const name = first + 1 === last ? `${last}` : `${first + 1}–${last}`;
    const shape = spanning(make("i.step", step * width > 18 && name), first * step, last * step);
    return make("div.track", shape, words && caption(words, first * step, last * step, width));
  }
  // The sentence starts near the event, or the words that matter could be cut off.
  const begin = Math.max(item.sentence[0], item.note.text.lastIndexOf(" ", item.label[0] - 45) + 1);
  const sentence = (begin > item.sentence[0] ? "… " : "") + item.note.text.slice(begin, item.sentence[1]);
  return make("div.track.quote", make("b", item.when ?? (item.note.date && `Note of ${item.note.date}`)), sentence);
}

/** It goes wherever an event that did not happen to the patient is named. */
function standingTag({ standing }) {
  return standing && standing !== "happened" && make("span.tag", standing === "other" ? "not the patient" : standing);
}

function label(row) {
  const { item, note } = row;
  if (row.heading) return [make("b", row.heading), make("bdi", make("span", row.about))];
  if (note) return make("bdi", make("b", "Note "), make("span", note.id));
  if (!item) return [make("bdi", make("b", row.concept)), make("span.tag.term", `${row.children.length}`)];
  return [
    item.conflicts && Object.assign(make("b.conflict", "!"), { role: "img", ariaLabel: "The evidence conflicts" }),
    Object.assign(labelOf(item), { title: item.words }),
    standingTag(item),
  ];
}

function drawRow(row, isOpen, axis, width) {
  const { item } = row;
  const indents = Array.from({ length: Math.min(row.depth - 1, DEEPEST_INDENT) }, () => make("span.indent"));
  const element = make("div.row", make("div.label", indents, make("span.toggle"), label(row)));
  if (!row.heading) element.append(track(row, axis, width));
  const classes = {
    heading: row.heading,
    note: row.note,
    time: item && !item.standing,
    term: item?.concepts ?? row.concept,
    undated: item && !item.start,
    apart: item?.standing && listOf(item) !== "timeline" && !row.isCopy,
    disputed: item?.conflicts,
    first: row.startsRun,
  };
  for (const [name, applies] of Object.entries(classes)) if (applies) element.classList.add(name);
  Object.assign(element, { role: "treeitem", ariaLevel: row.depth + 1 });
  if (row.children.length) element.ariaExpanded = isOpen;
  return element;
}
