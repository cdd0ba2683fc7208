//! Texts made at random from the pieces that the rules look for.

use jiff::civil::{Date, date};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use tlink_document::{Document, Entity, Span};
use tlink_time::{DateOrder, find, mark, resolve};

const PIECES: &str = "0 1 3 5 07 12 29 31 52 99 2019 9999 20240503 99999999999999 / / - - . : , # ' [** **] May feb \
    Tuesday sat last next this that the of on in at to for x q h day days weeks months years decades ago later before \
    after from POD surgery admitted will was every twice a half ½ twenty first hundred thousand am night today winter \
    Easter weekend th T é İ 😀 ٣ \u{301} \u{feff} \0";
const GAPS: &[&str] = &["", "", " ", " ", " ", " ", "\n", "\r\n\r\n"];

#[test]
fn any_text_gives_ordered_spans_that_hold_in_any_script() {
    let pieces: Vec<&str> = PIECES.split(' ').collect();
    let dates = [None, Some(date(2024, 2, 29)), Some(Date::MIN), Some(Date::MAX)];
    let mut random = ChaCha8Rng::seed_from_u64(8);
    let mut total = 0;
    for _ in 0..1500 {
        let text: String =
            (0..24).flat_map(|_| [&pieces[..], GAPS].map(|from| *from.choose(&mut random).unwrap())).collect();
        let date = *dates.choose(&mut random).unwrap();
        let found = find(&text, date, DateOrder::DayFirst);
        total += found.len();
        assert!(found.iter().all(|timex| timex.span.begin < timex.span.end && timex.span.end <= text.chars().count()));
        assert!(found.windows(2).all(|pair| pair[0].span.end <= pair[1].span.begin), "{text:?}");
        assert_eq!(find(&text.replace('😀', "☃"), date, DateOrder::DayFirst), found, "{text:?}");

        let mut document = Document::new("random", text);
        document.date = date.map(|date| date.to_string());
        let spans = [Span::new(3, 20), Span::new(9, 2), Span::new(60, usize::MAX)];
        document.entities.extend(spans.map(|span| Entity::new("t1", "TIMEX3", [span])));
        mark(&mut document, DateOrder::MonthFirst);
        resolve(&mut document, DateOrder::MonthFirst);
    }
    assert!(total > 1000, "only {total} expressions were exercised");
}
