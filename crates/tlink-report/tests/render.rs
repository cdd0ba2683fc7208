//! The pages, the plots and the text, through the public interface.

use tlink_report::*;

const MARKUP: &str = "</script></style></title><b id=\"x\" class='y'>&amp;";

fn study(name: &str) -> Results {
    let mut results = Results::new(name, "ours", name, name);
    for (recipe, f1) in [(name, 0.5), ("joint", 0.625)] {
        let id = format!("{recipe}/1");
        let mut row = RecipeResult::new(recipe, Scores::new(0.75, f1 - 0.42, f1));
        row.seeds.push(SeedResult::new(1, &id, row.mean));
        results.recipes.push(row);
        let mut run = Run::new(id, recipe, 1);
        run.recipe_toml = format!("name = {recipe}");
        run.data_checksum = format!("sum of {recipe}");
        results.runs.push(run);
    }
    results.recipes[0].published = Some(Published::new(name, "theirs", Scores::new(f64::NAN, f64::NAN, 0.9)));
    results.recipes[1].f1_deviation = Some(0.012);
    results.recipes[1].f1_interval = Some(Interval::new(0.6, 0.65));
    let mut comparison = Comparison::new(name, "joint", -0.125);
    (comparison.t, comparison.p) = (Some(-4.567), Some(1e-9));
    results.comparisons.push(comparison);

    let mut table = Table::new(name, [Column::new(name, Unit::Number)]);
    table.rows.push(Row::new(name, [Cell::new(0.001, vec![format!("{name}?")])]));
    let mut section = Section::new(name, name);
    section.tables.push(table);
    section.plots.push(plot(name, Axis::log(name, Unit::Number), &[(0.0, 0.3), (0.1, 0.4), (10.0, 0.5)]));
    results.sections.push(section);
    results
}

fn plot(name: &str, x: Axis, points: &[(f64, f64)]) -> Plot {
    let mut plot = Plot::new(name, x, Axis::linear(name, Unit::Score));
    plot.series.push(Series::new(name, points.iter().map(|&(x, y)| Point::new(x, y, Vec::new()))));
    plot
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    text.split_once(before).unwrap().1.split_once(after).unwrap().0
}

#[test]
fn the_terminal_table_lines_up_and_marks_the_best_and_the_other_corpus() {
    let expected = "\
ours: plain

        Ours, on ours                                     Published, on theirs †
Recipe  Precision   Recall     F1   ± SD  95% interval      F1
────────────────────────────────────────────────────────────────────────────────
plain        75.0*     8.0   50.0                         90.0
joint        75.0*    20.5*  62.5* ± 1.2  [60.0, 65.0]       –
† Measured on theirs, not on ours: the figures are not comparable.
Published figures: plain

Comparison           F1 difference      t         p
───────────────────────────────────────────────────
plain against joint          −12.5  −4.57  < 0.0001
";
    assert_eq!(summary_text(&study("plain")), expected);
}

#[test]
fn figures_published_on_the_same_corpus_carry_no_warning() {
    let mut results = study("plain");
    assert!(report_html(&results).contains("Measured on theirs, not on ours"));
    results.corpus = "Theirs".into();
    assert!(!report_html(&results).contains('†'));
}

#[test]
fn a_number_links_to_its_own_runs_and_they_to_their_recipe() {
    let page = report_html(&study("plain"));
    let before = page.split_once("\">62.5</a></strong>").unwrap().0;
    let anchor = before.rsplit_once('#').unwrap().1;
    let panel = between(&page, &format!("id=\"{anchor}\""), "</aside>");
    assert!(panel.contains("sum of joint") && !panel.contains("sum of plain"));
    let recipe = between(panel, "href=\"#recipe-", "\"");
    assert!(between(&page, &format!("id=\"recipe-{recipe}\""), "</pre>").ends_with("name = joint"));
    assert!(page.contains("plain?</th><td colspan=\"7\">not among the recorded runs"));
}

#[test]
fn text_stays_text_and_pages_load_nothing() {
    let mut results = study(MARKUP);
    results.notes.push(MARKUP.into());
    (results.summary, results.runs[0].command) = (MARKUP.into(), MARKUP.into());
    results.runs[0].checksums.push((MARKUP.into(), MARKUP.into()));
    results.checksums.insert(MARKUP.into(), MARKUP.into());
    results.recipes[0].description = MARKUP.into();
    results.recipes[0].labels.push(LabelResult::new(MARKUP, Scores::default()));
    results.sections[0].plots[0].series[0].variant = MARKUP.into();
    let mut mistake = Mistake::new(MARKUP, MistakeKind::FalseNegative, MARKUP.repeat(2));
    (mistake.document, mistake.label, mistake.classes) = (MARKUP.into(), MARKUP.into(), vec![MARKUP.into()]);
    mistake.source.push(0..MARKUP.len());
    (mistake.why_no_score, mistake.drawn_from) = (MARKUP.into(), Some(2));

    let pages = [report_html(&results), mistakes_html(MARKUP, &[mistake])];
    assert!(pages.iter().all(|page| page.contains("default-src 'none'")));
    for output in pages.iter().chain([&plot_svg(&results.sections[0].plots[0])]) {
        assert!(output.contains("/script"));
        for forbidden in ["<script", "</script", "<b id", "\"x\"", "'y'", "src=", "url(", "@import"] {
            assert!(!output.contains(forbidden), "{forbidden}");
        }
        let inward = output.matches("href=\"#").count() + output.matches("href=\"report.html\"").count();
        assert_eq!(output.matches("href=").count(), inward);
    }
}

#[test]
fn control_characters_reach_neither_a_terminal_nor_an_svg_file() {
    let results = study("a\u{1b}[2J\0b");
    let section = &results.sections[0];
    for output in [summary_text(&results), section_text(&results, section), plot_svg(&section.plots[0])] {
        assert!(output.contains("a [2J b") && !output.contains(['\u{1b}', '\0']));
    }
}

#[test]
fn any_two_numbers_make_a_plot_with_finite_coordinates() {
    let values =
        [f64::NAN, f64::INFINITY, f64::MAX, -1e99, -1.0, 0.0, 5e-324, 1e-12, 0.1, 0.1 + 1e-16, 1e15, 1e15 + 1.0];
    for axis in [Axis::linear("x", Unit::Count), Axis::log("x", Unit::Number)] {
        for (a, b) in values.iter().flat_map(|&a| values.map(|b| (a, b))) {
            let svg = plot_svg(&plot("line", axis.clone(), &[(a, b), (b, a)]));
            assert!(!svg.contains("NaN") && !svg.contains("inf"), "{a} {b}");
        }
        assert!(plot_svg(&plot("line", axis.clone(), &[])).contains("No points to draw."));
        assert!(plot_svg(&plot("line", axis, &[(3.0, 0.5)])).contains("<title>line: 50.0 at x = 3</title>"));
    }
}

#[test]
fn a_log_axis_spaces_decades_evenly_and_lists_what_it_cannot_hold() {
    let points = [(0.0, 0.3), (0.01, 0.4), (0.1, 0.5), (1.0, f64::NAN), (10.0, 0.6)];
    let svg = plot_svg(&plot("line", Axis::log("λ", Unit::Number), &points));
    assert!(svg.contains(">line: 30.0 at λ = 0</text>"));
    let path = svg.split_once("\" fill=\"none\" stroke=\"#0072b2\"").unwrap().0.rsplit_once('"').unwrap().1;
    assert_eq!(path.replace(|c: char| !c.is_alphabetic(), ""), "MLM");
    let numbers: Vec<f64> = path.split(['M', 'L', ' ']).skip(1).map(|number| number.parse().unwrap()).collect();
    let [x0, y0, x1, y1, x2, y2] = numbers[..] else { panic!("{path}") };
    assert!((2.0 * (x1 - x0) - (x2 - x1)).abs() < 0.5 && x0 < x1 && y0 > y1 && y1 > y2, "{path}");
}

#[test]
fn absent_parts_leave_no_heading_and_ragged_rows_lose_no_cell() {
    let mut results = Results::new("title", "corpus", "measure", "1");
    assert!(!report_html(&results).contains("<h2>"));
    let mut table = Table::new("Row", [Column::new("A", Unit::Score)]);
    table.rows = vec![Row::new("short", []), Row::new("long", [f64::NAN, 7.0].map(|value| Cell::new(value, vec![])))];
    let mut section = Section::new("id", "Ragged");
    section.tables.push(table);
    assert!(section_text(&results, &section).ends_with("short  –  –\nlong   –  7\n"));
    results.sections.push(section);
    assert_eq!(report_html(&results).matches("<h2>").count(), 1);
}

#[test]
fn results_come_back_from_json_unless_their_format_is_newer() {
    let mut results = study("plain");
    assert_eq!(serde_json::from_str::<Results>(&serde_json::to_string(&results).unwrap()).unwrap(), results);

    results.recipes[0].mean.f1 = f64::NAN;
    let mut json = serde_json::to_value(&results).unwrap();
    assert_eq!(json["recipes"][1]["f1"], 0.625);
    assert!(serde_json::from_value::<Results>(json.clone()).unwrap().recipes[0].mean.f1.is_nan());
    json["format"] = (FORMAT + 1).into();
    assert!(serde_json::from_value::<Results>(json).unwrap_err().to_string().contains("reads up to format"));
}

#[test]
fn the_error_browser_warns_first_and_marks_code_points() {
    let mut mistake = Mistake::new("joint", MistakeKind::FalsePositive, "é😀 big scan");
    mistake.source.push(3..11);
    mistake.target.extend([1..2, 7..99]);
    mistake.classes = vec!["far".into(), "far".into()];
    let page = mistakes_html("Errors", &[mistake, Mistake::new("plain", MistakeKind::FalseNegative, "")]);
    assert!(between(&page, "<body>", "<h1>").contains("This page holds patient text."));
    assert_eq!(
        between(&page, "<blockquote dir=\"auto\">", "</blockquote>"),
        r#"é<mark class="target">😀</mark> <mark class="source">big </mark><mark class="source target">scan</mark>"#
    );
    assert_eq!(page.matches("goes past the end").count(), 1);
    assert!(page.contains("<article class=\"r0 k0 c0\">") && page.contains("<article class=\"r1 k1\">"));
    assert!(page.contains("id=\"c0\">far <small>1</small>"));
}

#[test]
fn the_result_comes_first_and_a_number_gives_its_command_and_data() {
    let mut results = study("plain");
    (results.summary, results.notes) = ("joint won.".into(), vec!["A note.".into()]);
    results.checksums.insert("train".into(), "abc".into());
    results.runs[1].command = "repeat --threads 2".into();
    results.runs[1].checksums.push(("trained on".into(), "abc".into()));
    let page = report_html(&results);
    assert!(between(&page, "</h1>", "A note.").contains("joint won."));
    assert!(summary_text(&results).starts_with("joint won.\n\nours: plain\n"));
    let anchor = page.split_once("\">62.5</a></strong>").unwrap().0.rsplit_once('#').unwrap().1;
    let panel = between(&page, &format!("id=\"{anchor}\""), "</aside>");
    assert!(
        panel.contains(">repeat --threads 2</pre>") && between(panel, "trained on train ", "</code>").ends_with("abc")
    );
}

#[test]
fn the_pages_link_to_each_other() {
    let (mut results, link) = (study("plain"), |file: &str| format!("href=\"{file}\""));
    assert!(!report_html(&results).contains(&link(MISTAKES_FILE)));
    results.has_mistakes = true;
    assert!(report_html(&results).contains(&link(MISTAKES_FILE)));
    assert!(mistakes_html("Errors", &[]).contains(&link(REPORT_FILE)));
}

#[test]
fn the_error_browser_says_how_many_were_drawn_and_why_one_has_no_score() {
    let mut missed = Mistake::new("joint", MistakeKind::FalseNegative, "");
    (missed.drawn_from, missed.why_no_score) = (Some(287), "scored below 0.02".into());
    let mut invented = Mistake::new("joint", MistakeKind::FalsePositive, "");
    (invented.drawn_from, invented.score) = (Some(1), Some(0.75));
    let page = mistakes_html("Errors", &[vec![missed; 50], vec![invented]].concat());
    assert!(page.contains("50 of 287 false negatives") && page.contains("1 of 1 false positives"));
    assert_eq!([">scored below 0.02<", ">score 0.750<"].map(|text| page.matches(text).count()), [50, 1]);
}
