//! Line plots as SVG. plotters draws the axes and the grid. The lines and the legend come from a template, since
//! plotters can give a mark neither a link nor a tooltip.

mod scale;
mod style;

use askama::Template;
use plotters::prelude::{ChartBuilder, IntoDrawingArea, IntoFont, RGBColor, SVGBackend};
use unicode_width::UnicodeWidthStr;

use self::scale::{Scale, holds};
use self::style::{Style, Styles};
use crate::format::{self, printable};
use crate::provenance::Provenance;
use crate::{Plot, Point, Series};

const FONT: &str = "system-ui, -apple-system, Segoe UI, Helvetica, Arial, sans-serif";
/// SVG cannot measure text, so layout starts from this width for a character.
const CHARACTER: f64 = 7.7;
const LINE_HEIGHT: u32 = 20;
const MARGIN: u32 = 12;
/// A line with more points than this would be hidden by its markers.
const MOST_MARKERS: usize = 16;

/// One plot as an SVG file, with its title and legend, on white.
pub fn plot_svg(plot: &Plot) -> String {
    Figure::new(plot, (720, 340), true, &[], &mut Provenance::default()).to_string()
}

#[derive(Template)]
#[template(path = "plot.svg", escape = "html")]
pub(crate) struct Figure {
    pub title: String,
    width: u32,
    height: u32,
    heading: Option<Label>,
    legend: Vec<(Style, Label)>,
    /// What plotters drew, and how far down it goes.
    frame: String,
    frame_top: u32,
    lines: Vec<Line>,
    notes: Vec<Label>,
}

struct Label {
    text: String,
    x: u32,
    y: u32,
    /// The width to squeeze it into, if it would overrun.
    squeeze: Option<u32>,
}

struct Line {
    name: String,
    style: Style,
    path: String,
    panel: Option<usize>,
    marks: Vec<Mark>,
}

struct Mark {
    x: f64,
    y: f64,
    visible: bool,
    tooltip: String,
    panel: Option<usize>,
}

impl Figure {
    /// A figure for a page, which gives it a caption. It is small enough to stay legible on a phone.
    pub fn inline(plot: &Plot, recipes: &[&str], provenance: &mut Provenance) -> Self {
        Self::new(plot, (500, 300), false, recipes, provenance)
    }

    fn new(plot: &Plot, size: (u32, u32), headed: bool, recipes: &[&str], provenance: &mut Provenance) -> Self {
        let title = printable(&plot.title);
        let styles = Styles::new(&plot.series, recipes);
        let mut flow = Flow { width: size.0, x: MARGIN, y: if headed { 26 } else { 14 } };
        let heading = headed.then(|| flow.place(&title, 0, 1.2));
        flow.end_line(6);
        let names = styles.names.iter().map(|name| (styles.of_name(name), flow.place(name, 27, 1.0)));
        let mut legend: Vec<_> = names.collect();
        flow.end_line(0);
        let variants = styles.variants.iter().filter(|variant| !variant.is_empty());
        legend.extend(variants.map(|variant| (styles.of_variant(variant), flow.place(variant, 27, 1.0))));
        flow.end_line(0);
        let frame_top = flow.y - 12;

        let drawable = |point: &Point| holds(&plot.x, point.x) && holds(&plot.y, point.y);
        let points = || plot.series.iter().flat_map(|series| &series.points).filter(|point| drawable(point));
        let x = Scale::new(&plot.x, points().map(|point| point.x), true);
        let y = Scale::new(&plot.y, points().map(|point| point.y), false);
        let (frame, across, up) = frame(&x, &y, size);

        let (mut lines, mut undrawn) = (Vec::new(), Vec::new());
        for series in &plot.series {
            let (style, panel) = (styles.of_series(series), provenance.panel(&series.runs));
            let mut line = Line { name: full_name(series), style, path: String::new(), panel, marks: Vec::new() };
            let stride = if series.points.len() > MOST_MARKERS { series.points.len() / 6 } else { 1 };
            let mut index = 0;
            for stretch in series.points.split(|point| !drawable(point)) {
                for (step, point) in stretch.iter().enumerate() {
                    let (x, y) = (x.pixel(point.x, across), y.pixel(point.y, up));
                    line.path += &format!("{}{x} {y}", if step == 0 { 'M' } else { 'L' });
                    let visible = index % stride == stride / 2 || stretch.len() == 1;
                    if visible || !point.runs.is_empty() {
                        let panel = provenance.panel(&point.runs).or(panel);
                        line.marks.push(Mark { x, y, visible, tooltip: reading(plot, series, point), panel });
                    }
                    index += 1;
                }
            }
            lines.push(line);
            let outside = |point: &&Point| point.x.is_finite() && point.y.is_finite() && !drawable(point);
            undrawn.extend(series.points.iter().filter(outside).map(|point| reading(plot, series, point)));
        }

        if !undrawn.is_empty() {
            undrawn.insert(0, "Off the scale:".into());
        } else if points().next().is_none() {
            undrawn.push("No points to draw.".into());
        }
        flow.y = frame_top + size.1 + 14;
        let notes = undrawn.iter().map(|note| flow.place(note, 0, 0.85)).collect();
        flow.end_line(0);
        Self { title, width: size.0, height: flow.y - 10, heading, legend, frame, frame_top, lines, notes }
    }
}

/// Sets labels from left to right, and wraps them.
struct Flow {
    width: u32,
    x: u32,
    y: u32,
}

impl Flow {
    /// Places text of a relative `size` after `indent` pixels, which are left for a sample of its line.
    fn place(&mut self, text: &str, indent: u32, size: f64) -> Label {
        let text = printable(text);
        let room = self.width - 2 * MARGIN - indent;
        let narrow = text.matches(|c| " ,-.:fijlrt".contains(c)).count();
        let wide = text.matches(|c: char| c.is_uppercase() || "mw".contains(c)).count();
        let length = ((text.width() as f64 - 0.45 * narrow as f64 + 0.5 * wide as f64) * CHARACTER * size) as u32;
        if self.x + indent + length.min(room) > self.width - MARGIN {
            self.end_line(0);
        }
        let label = Label { text, x: self.x + indent, y: self.y, squeeze: (length > room).then_some(room) };
        self.x += indent + length.min(room) + MARGIN;
        label
    }

    fn end_line(&mut self, space: u32) {
        if self.x > MARGIN {
            self.x = MARGIN;
            self.y += LINE_HEIGHT + space;
        }
    }
}

/// The axes and the grid, with the pixels at the ends of each axis.
fn frame(x: &Scale, y: &Scale, size: (u32, u32)) -> (String, (i32, i32), (i32, i32)) {
    const IN_MEMORY: &str = "drawing into a string cannot fail";
    let mut svg = String::new();
    let (across, down) = {
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(6)
            .margin_left(MARGIN)
            .margin_right(MARGIN + 4)
            .x_label_area_size(42)
            .y_label_area_size(32 + (y.label_length().min(16) as f64 * CHARACTER) as u32)
            .build_cartesian_2d(x.clone(), y.clone())
            .expect(IN_MEMORY);
        chart
            .configure_mesh()
            .bold_line_style(RGBColor(0xe7, 0xea, 0xee))
            .axis_style(RGBColor(0x9a, 0xa3, 0xae))
            .label_style((FONT, 15).into_font().color(&RGBColor(0x55, 0x5d, 0x68)))
            .axis_desc_style((FONT, 16).into_font().color(&RGBColor(0x1c, 0x23, 0x2d)))
            .set_all_tick_mark_size(4)
            .x_desc(&x.title)
            .y_desc(&y.title)
            .draw()
            .expect(IN_MEMORY);
        chart.plotting_area().get_pixel_range()
    };
    (svg, (across.start, across.end - 1), (down.end - 1, down.start))
}

fn full_name(series: &Series) -> String {
    printable(&if series.variant.is_empty() {
        series.name.clone()
    } else {
        format!("{}, {}", series.name, series.variant)
    })
}

/// A point in words.
fn reading(plot: &Plot, series: &Series, point: &Point) -> String {
    let (x, y) = (format::single(point.x, plot.x.unit), format::single(point.y, plot.y.unit));
    format!("{}: {y} at {} = {x}", full_name(series), printable(&plot.x.title))
}
