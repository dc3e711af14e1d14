//! Users' text inside HTML and XML.

use std::fmt::{self, Display};

use super::excerpt::harmless;

/// Displays as character data, which is also safe in a quoted attribute.
pub struct Text<'t>(pub &'t str);

impl Display for Text<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // XML has no way to write these two, even by number.
        let legal = self.0.chars().map(|char| match char {
            '\u{FFFE}' | '\u{FFFF}' => char::REPLACEMENT_CHARACTER,
            other => harmless(other),
        });
        formatter.write_str(&quick_xml::escape::escape(String::from_iter(legal)))
    }
}
