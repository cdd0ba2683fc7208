// One axis for all of a patient's notes. Days are counted from 1 January 1970, and day `d` runs from `d` to `d + 1`.

const DAY = 86_400_000;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const dateOf = (day) => new Date(day * DAY);
const firstDay = (year, month) => new Date(0).setUTCFullYear(year, month, 1) / DAY;

/** The year and the month around a day, each with its name and its days. */
function periodsOf(day) {
  const [year, month] = [dateOf(day).getUTCFullYear(), dateOf(day).getUTCMonth()];
  return [
    { tier: "year", name: `${year}`, from: firstDay(year, 0), to: firstDay(year + 1, 0) },
    { tier: "month", name: `${MONTHS[month]} ${year}`, from: firstDay(year, month), to: firstDay(year, month + 1) },
  ];
}

/** The years and months in which any of the sorted days fall, each year before its months. */
function periodsAround(days) {
  return [...new Map(days.flatMap(periodsOf).map((period) => [period.name, period])).values()];
}

/**
 * A history spans decades and an admission days, so the scale is not even: the stretch between two dates that matter
 * is as wide as the fourth root of its length.
 */
class Axis {
  /** `ranges` are pairs of a first and a last day. Either may be null. */
  constructor(ranges, period) {
    const edges = ranges.flatMap(([first, last]) => [first, last === null ? null : last + 1]);
    const inside = (day) => day !== null && (!period || (period.from <= day && day <= period.to));
    const sorted = (days) => [...new Set(days.filter(inside))].sort((a, b) => a - b);
    this.days = sorted(ranges.flat());
    this.exactDays = sorted(ranges.filter(([first, last]) => first === last).map(([day]) => day));
    this.knots = sorted([...edges, ...(period ? [period.from, period.to] : [])]);
    // The margins leave room for open ends to fade.
    if (!period && this.knots.length) this.knots = [this.knots[0] - 4, ...this.knots, this.knots.at(-1) + 4];
    let total = 0;
    const offsets = this.knots.map((day, i) => (total += i && (day - this.knots[i - 1]) ** 0.25));
    this.offsets = offsets.map((offset) => offset / total);
  }

  /** Where a day begins, as a fraction of the width. */
  at(day) {
    const { knots, offsets } = this;
    if (day <= knots[0]) return 0;
    if (day >= knots.at(-1)) return 1;
    let [low, high] = [0, knots.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (knots[middle] <= day) low = middle;
      else high = middle;
    }
    return offsets[low] + ((offsets[high] - offsets[low]) * (day - knots[low])) / (knots[high] - knots[low]);
  }

  /** The day at a fraction of the width. */
  dayAt(fraction) {
    const { knots, offsets } = this;
    const high = Math.max(1, offsets.findIndex((offset) => offset >= fraction));
    const share = (fraction - offsets[high - 1]) / (offsets[high] - offsets[high - 1]);
    return Math.min(Math.floor(knots[high - 1] + share * (knots[high] - knots[high - 1])), knots.at(-1) - 1);
  }

  /** The bands of years and months, with as many names as fit in `width` pixels. */
  draw(width, zoom) {
    const extent = ({ from, to }) => [this.at(from), this.at(to)];
    const pixels = (period) => (this.at(period.to) - this.at(period.from)) * width;
    const periods = periodsAround(this.days).filter((period) => pixels(period) >= (period.tier === "year" ? 1 : 7));
    const bands = periods.map((period) => {
      const band = spanning(make(`div.band.${period.tier}`), ...extent(period));
      return Object.assign(band, { title: `Show only ${period.name}`, onclick: () => zoom(period.name) });
    });
    const days = this.exactDays
      .map((day) => ({ tier: "day", from: day, to: day + 1 }))
      .filter((day) => pixels(day) >= 4);
    const taken = { year: [], month: [], day: [] };
    const ticks = [...periods, ...days]
      .sort((a, b) => Math.round(pixels(b) - pixels(a)))
      .map((period) => {
        const name = period.tier === "day" ? `${dateOf(period.from).getUTCDate()}` : period.name.split(" ")[0];
        const [from, to] = extent(period);
        const [middle, half] = [((from + to) / 2) * width, period.tier === "year" ? 19 : name.length * 3.3 + 2.5];
        if (taken[period.tier].some(([left, right]) => middle - half < right && left < middle + half)) return null;
        taken[period.tier].push([middle - half, middle + half]);
        return spanning(make(`span.tick.${period.tier}`, name), middle / width);
      });
    const gaps = this.knots.slice(1).map((to, i) => ({ from: this.knots[i], to }));
    const squeezed = gaps.filter((gap) => gap.to - gap.from > 366);
    return [bands, squeezed.map((gap) => spanning(make("i.squeezed"), ...extent(gap))), ticks];
  }

  /** The lines behind the rows: one where each year begins, and one for each note unless they would be a thicket. */
  guides(notes, shown) {
    const years = periodsAround(this.days).filter((period) => period.tier === "year");
    const dated = notes.filter((note) => note.day !== null && this.at(note.day) < this.at(note.day + 1));
    return make(
      "div.guides",
      years.map((year) => spanning(make("i"), this.at(year.from))),
      dated
        .filter((note) => dated.length <= 30 || note === shown)
        .map((note) => spanning(make(note === shown ? "i.written.shown" : "i.written"), this.at(note.day + 0.5))),
    );
  }
}
