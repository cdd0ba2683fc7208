//! Headings, and the sentences under each.

use std::ops::Range;

use tlink_document::Span;
use tlink_document::clinical::Section;

use crate::{Analysis, Bullet, Class, Effects, Extent, Lexicon, Reach, Segment, Unit};

/// The most units in a heading that the lexicon does not know, or in a remark after one that it does.
const LONGEST_LABEL: usize = 7;

/// A sentence, an item of a list, or a line of a form.
#[derive(Clone, Debug)]
pub struct Sentence<'a> {
    /// Its place among the note's units, without its heading and bullet.
    pub units: Range<usize>,
    /// The sentence without what it has in brackets, and then the inside of each pair.
    pub segments: Vec<Segment<'a>>,
    /// The kind of heading under which it stands.
    pub section: Section,
    /// The words of that heading.
    pub heading: Option<Extent>,
    /// What opens it, if it is an item.
    pub bullet: Option<Bullet>,
    /// The line breaks before it.
    pub breaks: u8,
    /// Whether it is the first under its heading.
    pub follows_heading: bool,
}

/// The section in force.
struct Open {
    section: Section,
    /// Whether text followed the heading on its own line.
    is_inline: bool,
    is_empty: bool,
}

/// A note's sentences, and its known headings.
pub(crate) fn outline<'a>(note: &Analysis, lexicon: &Lexicon) -> (Vec<Sentence<'a>>, Vec<Span>) {
    let (mut found, mut headings) = (Vec::<Sentence>::new(), Vec::new());
    let mut open = Open { section: Section::Other, is_inline: false, is_empty: false };
    let (mut at, mut heading) = (0, None);
    while let Some(unit) = note.units.get(at) {
        let bullet = note.bullet(at).filter(|_| unit.opens_sentence);
        let start = at + bullet.map_or(0, |(_, length)| length);
        let bullet = bullet.map(|(bullet, _)| bullet);
        if let Some((section, end)) = known_heading(note, lexicon, at, start, open.section) {
            let is_inline = note.units.get(end).is_some_and(|next| !next.opens_line());
            let words = heading.insert(Extent { start: unit.words.start, end: note.units[end - 1].words.end });
            headings.push(note.span_of(words.all()));
            (open, at) = (Open { section, is_inline, is_empty: true }, end);
            continue;
        }
        match found.last_mut() {
            Some(sentence) if !unit.opens_sentence && !open.is_empty => {
                at += 1;
                sentence.units.end = at;
            }
            _ => {
                if unit.opens_line() && bullet.is_none() && ends_section(note, at, &open) {
                    open.section = Section::Other;
                }
                let (section, breaks, follows_heading) = (open.section, unit.first.breaks, open.is_empty);
                at = start.max(at + 1).min(note.units.len());
                found.push(Sentence {
                    units: start..at,
                    segments: Vec::new(),
                    heading,
                    section,
                    bullet,
                    breaks,
                    follows_heading,
                });
                open.is_empty = false;
            }
        }
    }
    (found, headings)
}

/// The heading at `at`, whose bullet ends at `start`, and the unit after it.
fn known_heading(
    note: &Analysis,
    lexicon: &Lexicon,
    at: usize,
    start: usize,
    current: Section,
) -> Option<(Section, usize)> {
    let units = &note.units;
    let opens_line = units[at].opens_line() && units[at].opens_sentence;
    if !units[at].opens_sentence && !units[at].first.starts_upper() {
        return None;
    }
    let is_ornament =
        |unit: &&Unit| ["*", "#", "=", "_", "-", "[", "]", "<", ">", "~"].iter().any(|mark| unit.is(mark));
    let ornaments =
        |from: usize| units[from..].iter().take(80).take_while(|unit| is_ornament(unit) && !unit.opens_line()).count();
    let start = start + usize::from(units.get(start).is_some_and(|unit| is_ornament(&unit)));
    let start = start + ornaments(start);
    let first = units.get(start).filter(|first| start == at || !first.opens_line())?;
    let (length, roles) = lexicon.longest(&note.keys[first.words.start..], |roles| roles.heading.is_some())?;
    let (section, words) = (roles.heading?, &note.words[first.words.start..][..length]);
    let mut end = note.unit_of(first.words.start + length - 1) + 1;
    if words[1..].iter().any(|word| word.breaks > 0) || units[end - 1].words.end != first.words.start + length {
        return None;
    }

    let same_line = |at: usize| units.get(at).filter(|unit| !unit.opens_line());
    if same_line(end).is_some_and(|unit| unit.is("(")) {
        let close = note.line(end).iter().take(LONGEST_LABEL + 2).position(|unit| unit.is(")"))?;
        end += close + 1;
    }
    let has_dash = same_line(end).is_some_and(|unit| unit.first.is_dash());
    end += ornaments(end);
    let has_colon = same_line(end).is_some_and(|unit| unit.is(":"));
    end += usize::from(has_colon || (has_dash && same_line(end).is_some_and(|unit| unit.first.is_dash())));
    end += ornaments(end);
    let next = same_line(end).filter(|next| !next.is(".") || same_line(end + 1).is_some());

    // "P: 80" is a pulse, "FH: 32 cm" a fundal height, and "PE:" in a plan an embolism.
    let is_short = length == 1 && first.first.text.len() <= 2;
    let is_numbered = || {
        same_line(end + 1).is_some_and(|unit| {
            unit.is(")") || (unit.is(".") && same_line(end + 2).is_none_or(|unit| !unit.has(Class::NUMBER)))
        })
    };
    let is_measure = is_short
        && next.is_some_and(|next| next.has(Class::NUMBER))
        && section != Section::PresentIllness
        && !is_numbered();
    let is_item = current.has_orders()
        && next.is_some()
        && (first.has(Class::CONDITION) && length == 1
            || (start > at && !section.has_orders() && !first.first.is_upper()));
    let stands_out = match next {
        _ if has_colon => units[at].opens_sentence || !is_short,
        None => opens_line && (length > 1 || first.first.text.len() > 1),
        Some(next) => {
            let is_raised = !is_short && words.iter().all(|word| word.is_upper() || word.is_mark);
            opens_line && !is_short && (has_dash || (is_raised && next.first.starts_upper() && !next.first.is_upper()))
        }
    };
    // "- Labs" and "2. Follow up" are things to do.
    let is_task = current.has_orders()
        && start > at
        && !has_colon
        && !first.first.is_upper()
        && !units[at].is("#")
        && !units[at].is("*");
    let is_task = is_task && !matches!(section, Section::PastHistory | Section::FamilyHistory | Section::SocialHistory);
    (stands_out && !is_measure && !is_item && !is_task).then_some((section, end))
}

/// Whether the line at `at` is a heading that the lexicon does not know, or has plainly left the section's subject.
fn ends_section(note: &Analysis, at: usize, open: &Open) -> bool {
    use Section::{Allergies, AssessmentAndPlan, Complaint, FamilyHistory, PastHistory, PresentIllness, WarningSigns};
    let line = note.line(at);
    let is_paragraph = line[0].first.breaks > 1;
    let any = |units: &[Unit], class| units.iter().any(|unit| unit.has(class));
    if open.section == FamilyHistory
        && (any(line, Class::RELATIVE) || line.iter().any(|unit| unit.says(Effects::OTHER)))
    {
        return false;
    }

    let colon = line.iter().take(LONGEST_LABEL + 1).position(|unit| unit.is(":"));
    let label = &line[..colon.unwrap_or(line.len())];
    let is_alone = colon.is_none_or(|colon| colon + 1 == line.len());
    let is_name = |unit: &Unit| {
        !unit.has(Class::NUMBER | Class::AUXILIARY | Class::PRESENT | Class::RELATIVE)
            && !unit.is_stop()
            && !unit.is(",")
            && !unit.cues.iter().any(|cue| cue.reach.is_forward() || cue.reach == Reach::Order)
    };
    let is_problem = label.last().is_some_and(|head| head.has(Class::CONDITION));
    if line[0].first.starts_upper() && !is_problem && label.len() <= LONGEST_LABEL && label.iter().all(is_name) {
        let is_raised = label.iter().all(|unit| unit.first.is_upper() || unit.first.is_mark)
            && label.iter().map(|unit| unit.first.text.len()).sum::<usize>() > 4;
        let leads_text = note.units.get(at + line.len()).is_some_and(|next| next.first.breaks == 1);
        let is_heading = match open.section {
            // Problems head the parts of this section.
            AssessmentAndPlan => is_raised && is_alone && (colon.is_some() || is_paragraph),
            _ if colon.is_none() => is_paragraph && !open.is_empty && (leads_text || is_raised),
            FamilyHistory | PastHistory | Complaint | PresentIllness => true,
            Allergies => !any(line, Class::CONDITION),
            Section::Examination | Section::ReviewOfSystems | Section::Results => {
                is_alone && is_paragraph && !open.is_empty
            }
            _ => !open.is_empty && (is_alone || is_paragraph || is_raised),
        };
        if is_heading {
            return true;
        }
    }

    // These sections change the meaning of all that is in them, so they must not run on into the story.
    let is_sweeping = matches!(open.section, FamilyHistory | PastHistory | Allergies | WarningSigns);
    let is_story = open.is_inline || (open.section != PastHistory && any(line, Class::VERB));
    is_sweeping && is_paragraph && !open.is_empty && is_story
}
