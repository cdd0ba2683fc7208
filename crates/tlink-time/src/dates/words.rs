//! The classes of words that dating looks for. The words themselves are in `words.txt`.

use std::collections::HashMap;
use std::ops::BitOr;
use std::sync::LazyLock;

/// A set of classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Classes(u64);

impl Classes {
    /// The classes of a word in lower case.
    pub(super) fn of(word: &str) -> Self {
        WORDS.get(word).copied().unwrap_or_else(|| if word.len() > 4 && word.ends_with("ed") { PAST } else { NONE })
    }

    /// The classes that the two share.
    pub(super) fn only(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Whether the two share a class.
    pub(super) fn any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Classes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

macro_rules! classes {
    ($($(#[$doc:meta])* $class:ident $name:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($class),* }
        $($(#[$doc])* pub(super) const $class: Classes = Classes(1 << Bit::$class as u64);)*
        const NAMES: &[(&str, Classes)] = &[$(($name, $class)),*];
    };
}

pub(super) const NONE: Classes = Classes(0);

classes! {
    /// Verbs and nouns of starting.
    START "start",
    /// Verbs and nouns of ending.
    STOP "stop",
    /// Going on, or starting again, which is no first start.
    GO_ON "go-on",
    /// Starting again.
    AGAIN "again",
    /// "Switched from one to another".
    SWITCH "switch",
    PRESENT "present",
    /// Also any word that ends in "ed" and is not in the future.
    PAST "past",
    FUTURE "future",
    /// What may stand between a subject and its verb.
    AUXILIARY "auxiliary",
    SUBJECT "subject",
    /// Words that can be passed over.
    FILLER "filler",
    NOT "not",
    /// Verbs whose object was there before it was seen.
    FINDING "finding",
    HISTORY "history",
    /// Signs that a length does not count back from the note, such as those of a prescription.
    DOSE "dose",
    /// Prepositions of a plain date.
    AT "at",
    SINCE "since",
    FROM "from",
    BETWEEN "between",
    UNTIL "until",
    TO "to",
    BY "by",
    BEFORE "before",
    AFTER "after",
    /// What leads to a length of time.
    FOR "for",
    WITH "with",
    OF "of",
    /// Being on a treatment.
    ON "on",
    /// "The past three weeks".
    RECENT "recent",
    /// After a length of time, these make it a distance or an age.
    OFFSET "offset",
    /// Before a length of time, these make it a frequency, a distance or an age.
    EVERY "every",
    AND "and",
    COMMA "comma",
    COLON "colon",
    /// At the start of a sentence, these carry on the one before.
    PRONOUN "pronoun",
    /// What ends a phrase but not its clause.
    PAUSE "pause",
    /// What ends a clause.
    BREAK "break",
}

static WORDS: LazyLock<HashMap<&str, Classes>> = LazyLock::new(|| {
    let mut classes = HashMap::new();
    for line in include_str!("words.txt").lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split_whitespace();
        let name = words.next();
        let &(_, class) = NAMES.iter().find(|(known, _)| Some(*known) == name).expect("a line starts with a class");
        for word in words {
            let known: &mut Classes = classes.entry(word).or_default();
            *known = *known | class;
        }
    }
    for (word, known) in &mut classes {
        if word.ends_with("ed") && !known.any(FUTURE | EVERY) {
            *known = *known | PAST;
        }
    }
    classes
});
