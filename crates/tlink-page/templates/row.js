// Drawing one row: its label, and its bars on an axis that is `width` pixels wide.

const FADE = 34;
const NARROWEST_BAR = 7;
const DEEPEST_INDENT = 6;
const narrow = matchMedia("screen and (max-width: 560px)");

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
  // Where there is little room, the words go on the line above the bar.
  if (narrow.matches) return element;
  if (to + needed <= 1) return spanning(element, to);
  if (room < needed && to - from > needed + (2 * FADE) / width) return spanning(element, (from + to - needed) / 2);
  element.style.maxWidth = `${room * 100}%`;
  if (from < room) return spanning(element, to);
  element.style.right = `${(1 - from) * 100}%`;
  return element;
}

function track(row, axis, width) {
  const { item, note, episode } = row;
  if (note) {
    const at = axis.at(note.day + 0.5);
    const words = row.size ? `${note.date} · ${count(row.size, "event")} current` : note.date;
    return make("div.track", spanning(make("i.written"), at), caption(words, at - 6 / width, at + 6 / width, width));
  }
  if (episode && !episode.start) {
    return make("div.track.quote", row.children.find(({ item }) => item.note.day === null)?.item.when ?? episode.when);
  }
  if (episode || (item.start && !item.pasted)) {
    const { shapes, from, to } = bars(episode ?? item, axis, width);
    return make("div.track", shapes, caption((episode ?? item).when, from, to, width));
  }
  if (item.steps?.[2] > 1 && !row.isCopy) {
    const [first, last, total] = item.steps;
    const step = Math.min(64 / width, 1 / total);
    const words = item.when ?? (row.startsRun && item.note.day !== null && `in ${item.note.id}`);
    const name = first + 1 === last ? `${last}` : `${first + 1}–${last}`;
    const shape = spanning(make("i.step", step * width > 18 && name), first * step, last * step);
    return make("div.track", shape, words && caption(words, first * step, last * step, width));
  }
  // The sentence starts near the event, or the words that matter could be cut off.
  const begin = Math.max(item.sentence[0], item.note.text.lastIndexOf(" ", item.label[0] - 45) + 1);
  const sentence = (begin > item.sentence[0] ? "… " : "") + item.note.text.slice(begin, item.sentence[1]);
  const written = item.note.date && `${item.pasted ? "Pasted into the note" : "Note"} of ${item.note.date}`;
  const reason = item.reason && make("span.tag", "“", make("bdi", item.reason), "”");
  return make("div.track.quote", reason, make("b", (!item.pasted && item.when) || written), sentence);
}

/** It goes wherever an event that did not happen to the patient is named. */
function standingTag({ standing }) {
  return standing && standing !== "happened" && make("span.tag", standing === "other" ? "not the patient" : standing);
}

function label(row) {
  const { item, note, episode } = row;
  if (row.heading) return [make("b", row.heading), make("bdi", make("span", row.about))];
  if (note) return make("bdi", make("b", "Note "), make("span", note.id));
  const conflict = Object.assign(make("b.conflict", "!"), { role: "img", ariaLabel: "The evidence conflicts" });
  if (episode) {
    const name = Object.assign(make("bdi", make("b", episode.name)), { title: episode.name });
    return [episode.conflict && conflict, name, row.children.length > 1 && make("span.tag", `${row.children.length}`)];
  }
  return [
    item.conflicts && conflict,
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
    term: item?.concepts,
    episode: row.episode,
    pasted: item?.pasted,
    undated: (item ?? row.episode) && !(item ?? row.episode).start,
    apart: item?.standing && listOf(item) !== "timeline" && !row.isCopy,
    disputed: item?.conflicts,
    first: row.startsRun,
  };
  for (const [name, applies] of Object.entries(classes)) if (applies) element.classList.add(name);
  Object.assign(element, { role: "treeitem", ariaLevel: row.depth + 1 });
  if (row.children.length) element.ariaExpanded = isOpen;
  return element;
}
