//! Whether a note writes the day or the month first.

use jiff::civil::Date;
use tlink_document::DateOrder;
use tlink_syntax::Analysis;

use crate::meaning::Expression;
use crate::outlook::Outlook;

/// The order that the note's full dates show, as 25/05/2024 does, or else its table's, or else the one that a date
/// with no year shows, which may be a score.
pub(crate) fn shown(expressions: &[Expression], table: Option<DateOrder>) -> Option<DateOrder> {
    let dates = || expressions.iter().filter_map(|own| own.meaning.named());
    let [full, bare] = [true, false]
        .map(|has_year| agreed(dates().filter(|own| own.year.is_some() == has_year).filter_map(|own| own.proves)));
    full.or(table).or(bare)
}

/// The order in which nothing that is told as past falls after the note, and nothing that is to come before it.
pub(crate) fn plausible(analysis: &Analysis, expressions: &[Expression], today: Date) -> Option<DateOrder> {
    agreed(expressions.iter().filter_map(|own| {
        let named = own.meaning.named()?;
        let year = named.year?.full(today.year() + 1);
        let [month_first, day_first] =
            [named.pattern, named.swapped?].map(|pattern| pattern.in_year(year).map(|day| day.first_day() > today));
        let is_ahead = match Outlook::at(analysis, own.tokens.start) {
            Some(Outlook::Past) => false,
            Some(Outlook::Future) => true,
            _ => return None,
        };
        (month_first? != day_first?).then_some(if month_first? == is_ahead {
            DateOrder::MonthFirst
        } else {
            DateOrder::DayFirst
        })
    }))
}

/// The order with more votes than the other.
fn agreed(votes: impl Iterator<Item = DateOrder>) -> Option<DateOrder> {
    let lead: i64 = votes.map(|order| if order == DateOrder::DayFirst { 1 } else { -1 }).sum();
    (lead != 0).then_some(if lead > 0 { DateOrder::DayFirst } else { DateOrder::MonthFirst })
}
