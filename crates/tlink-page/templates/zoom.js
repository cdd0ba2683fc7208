// The stretch of time in view: a year or a month from the list, or any days that are typed or dragged over.

const isoOf = (day) => dateOf(day).toISOString().slice(0, 10);
const wordsOf = (day) => `${dateOf(day).getUTCDate()} ${periodsOf(day)[1].name}`;
/** A shorter drag is a click. */
const LEAST_DRAG = 6;

class Zoom {
  /** `axis()` is the one on show, and `changed()` hears of each new period. */
  constructor(axis, changed) {
    this.changed = changed;
    byId("period").onchange = ({ target }) => this.set(this.periods.find(({ name }) => name === target.value));
    byId("from").onchange = byId("to").onchange = () => this.readTyped();
    const pane = byId("axis");
    const fraction = ({ clientX }) => Math.max(0, Math.min(1, (clientX - pane.getBoundingClientRect().left) / pane.clientWidth));
    pane.onpointerdown = (down) => {
      const band = make("div.dragged");
      const ends = (event) => [fraction(down), fraction(event)].sort((a, b) => a - b);
      const isDrag = (event) => Math.abs(event.clientX - down.clientX) >= LEAST_DRAG;
      document.onpointermove = (event) => isDrag(event) && pane.append(spanning(band, ...ends(event)));
      document.onpointerup = document.onpointercancel = (event) => {
        document.onpointermove = document.onpointerup = document.onpointercancel = null;
        band.remove();
        if (event.type === "pointerup" && isDrag(event)) this.set(this.between(...ends(event).map((at) => axis().dayAt(at))));
      };
    };
  }

  /** Starts afresh, for a patient whose dates are on these sorted days. */
  offer(days) {
    Object.assign(this, { days, periods: periodsAround(days), period: undefined });
    this.draw(true);
  }

  between(first, last) {
    return { name: `${wordsOf(first)} to ${wordsOf(last)}`, from: first, to: last + 1 };
  }

  /** A year is typed digit by digit, so one that is not yet whole changes nothing. */
  readTyped() {
    const typed = ["from", "to"].map((id) => byId(id).valueAsNumber / DAY);
    const [first, last] = typed.map((day, end) => (Number.isNaN(day) ? this.days.at(-end) : day));
    if (typed.every(Number.isNaN)) this.set(undefined, false);
    else if (firstDay(1000, 0) <= first && first <= last) this.set(this.between(first, last), false);
  }

  toggle(name) {
    this.set(name === this.period?.name ? undefined : this.periods.find((period) => period.name === name));
  }

  set(period, withFields = true) {
    this.period = period;
    this.draw(withFields);
    this.changed();
  }

  draw(withFields) {
    const { period, periods } = this;
    const option = ({ tier, name }) => new Option(`${tier === "month" ? "\u2003" : ""}${name}`, name);
    fill(byId("period"), [new Option("Whole history", ""), period && !period.tier && option(period), periods.map(option)]);
    byId("period").value = period?.name ?? "";
    if (withFields) [byId("from").value, byId("to").value] = period ? [isoOf(period.from), isoOf(period.to - 1)] : ["", ""];
  }
}
