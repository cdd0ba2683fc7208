use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tlink_document::Span;

use super::Plain;

fn check(cases: &[(&str, &str)]) {
    for &(given, expected) in cases {
        assert_eq!(Plain::new(given).text(), expected, "{given:?}");
    }
}

#[test]
fn text_that_only_looks_like_markup_is_left_alone() {
    for given in [
        "",
        "BP <120 and >80, node <5 mm, Na<K, <patient name>, <a few days>, D&C; R&D",
        "Has nausea\\rash.\nSaved in C:\\new\\table",
        r"Scan in C:\Users\nina\report.pdf",
        "Dose:\nsee page 2 of the leaflet\nPage Dr Lee if fever\n- 2 tablets\nP. 80",
        "Seen today.\nMRN: 4411\nWell.",
        "Any clot?D-dimer sent. Cause?s/p fall.",
    ] {
        assert!(Plain::new(given).is_unchanged(), "{given:?}");
    }
}

#[test]
fn rtf_gives_its_text() {
    check(&[
        ("{\\rtf1{\\fonttbl{\\f0 Times;}}{\\*\\generator x;}Go\nut\\par\nKnee\\tab sore}", "Gout\nKnee\tsore"),
        (r"{\rtf1 M\'e9ni\u232?re\rquote s \{1\}\~mg}", "Ménière’s {1} mg"),
        (r"{\rtf1\uc0\u-10179\u-8704 ok{\pict\bin2 }}}!}", "😀ok!"),
        (r"{\\rtf1 Gout\\par\nAcne}", "Gout\nAcne"),
        (r"{\E\rtf1 Gout\E\par Acne}", "Gout\nAcne"),
    ]);
}

#[test]
fn html_gives_its_text() {
    check(&[
        ("<div>Gout</div>\n\n  <div>Sore <b>toe</b></div>", "Gout\nSore toe\n"),
        ("Gout<BR/><br><br>Acne<o:p></o:p>", "Gout\n\nAcne"),
        ("Has:<ol><li>gout</li>\n<li><p>acne</p></li></ol>", "Has:\n- gout\n- acne\n"),
        ("<table><tr><td><p>Gout</p></td><td>No</td></tr><tr><td>Acne", "Gout: No\nAcne"),
        ("<!DOCTYPE html><head><style>p {}</style></head><!-- <p> -->Gout", "Gout"),
        ("<input type=\"checkbox\" checked> Gout <input type=radio value='not checked'> Acne", "[x] Gout [ ] Acne"),
        ("Gout&lt;br&gt;K&amp;nbsp;&lt;3, can&#146;t", "Gout\nK <3, can’t"),
    ]);
}

#[test]
fn escapes_give_their_characters() {
    check(&[
        (r"P:\nrest\r\nice\\nGout\tyes", "P:\nrest\nice\nGout: yes"),
        (r"Gout\.br\A\T\E\X0D\\X0A\\H\Acne\N\", "Gout\nA&E\nAcne"),
        ("Gout_x000D_\nAcne_x000D_Sore_x0020_toe", "Gout\nAcne\nSore toe"),
    ]);
}

#[test]
fn page_furniture_gives_way_to_a_break() {
    check(&[
        ("No gout or\n\n[Page 3]\n------\nPatient name: Ann Roe  DOB: 1/2/60\n\nacne.", "No gout or\nacne."),
        ("Has gout.\n\nElm Clinic | Page 2 of 4\n\nHas acne.", "Has gout.\n\nHas acne."),
        ("Gout\n(continued on next page)\n\u{c}Printed by aroe\nAcne", "Gout\nAcne"),
        ("Gout\np. 2/3\nPatient: stable", "Gout\nPatient: stable"),
        ("Printed 2 May 2021 Page 1 of 3\nGout", "Printed 2 May 2021 \nGout"),
    ]);
}

#[test]
fn spoilt_characters_are_mended() {
    check(&[
        ("can?t, won''t, he`ll, I\\'m, WASN\u{fffd}T, Bellâ€™s", "can't, won't, he'll, I'm, WASN'T, Bell's"),
        ("5Â\u{a0}mg â€“ daily", "5 mg – daily"),
        ("ar\u{ad}thri\u{ad}\n  tis, go\u{2060}ut", "arthritis, gout"),
    ]);
}

#[test]
fn a_word_maps_tightly_to_the_text_as_given_and_back() {
    for (given, word, expected) in [
        ("é <b>gout</b>!", "gout", "gout"),
        (r"Acne\n<i>&Eacute;tat</i>\nGout", "État", "&Eacute;tat"),
        (r"{\rtf1 No\par Page 2\par\b caf\u233?\b0  spots}", "café", r"caf\u233?"),
        ("<li>go<u>ut</u></li>", "gout", "go<u>ut"),
    ] {
        let plain = Plain::new(given);
        let begin = plain.text()[..plain.text().find(word).unwrap()].chars().count();
        let span = Span::new(begin, begin + word.chars().count());
        let mapped = plain.to_given(span);
        assert_eq!(given.chars().take(mapped.end).skip(mapped.begin).collect::<String>(), expected);
        assert_eq!(plain.to_plain(mapped), span);
    }
}

#[test]
fn a_span_inside_removed_markup_becomes_empty() {
    assert_eq!(Plain::new("a <span>b").to_plain(Span::new(3, 7)), Span::new(2, 2));
}

const PIECES: &str = "{|}|\\|\\par |\\u-10179|\\u99999999999|\\uc9|\\bin3 |\\'e|\\*|\\n|\\r|\\.br\\|_x000D_|<|>|<p>|<b>|\
    <li>|<td>|<head>|</head>|<style>|</style>|<!--|-->|<input type=radio>|&lt;|&#0;|&amp;|\n|\r|\u{c}| |Page 1 of 2|\
    MRN: 1|n|t|?|é|â€|™|\u{ad}|😀|.";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn spans_stay_ordered_and_in_range_whatever_the_text(
        start in prop::sample::select(vec!["", r"{\rtf1 ", r"{\\rtf1 "]),
        pieces in prop::collection::vec(prop::sample::select(PIECES.split('|').collect::<Vec<_>>()), 0..30),
        (a, b) in (0..200_usize, 0..200_usize),
    ) {
        let given = format!("{start}{}", pieces.concat());
        let plain = Plain::new(&given);
        let (given_length, plain_length) = (given.chars().count(), plain.text().chars().count());
        let within = |length: usize| {
            let (a, b) = (a % (length + 1), b % (length + 1));
            Span::new(a.min(b), a.max(b))
        };
        let back = plain.to_given(within(plain_length));
        prop_assert!(back.begin <= back.end && back.end <= given_length);
        let forth = plain.to_plain(within(given_length));
        prop_assert!(forth.begin <= forth.end && forth.end <= plain_length);
        for wild in [Span::new(a, usize::MAX), Span::new(usize::MAX, b)] {
            plain.to_plain(plain.to_given(wild));
        }
    }
}
