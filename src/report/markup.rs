//! Users' text inside HTML and XML.

use std::fmt::{self, Display};

use super::excerpt::harmless;

/// Displays as character data, which is also safe in a quoted attribute.
pub struct Text<'t>(pub &'t str);

impl Display for Text<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&quick_xml::escape::escape(legal(self.0)))
    }
}

/// The text without what would steer a terminal, or what XML cannot write even by number.
pub fn legal(text: &str) -> String {
    let legal = |char| match char {
        '\u{FFFE}' | '\u{FFFF}' => char::REPLACEMENT_CHARACTER,
        other => harmless(other),
    };
    text.chars().map(legal).collect()
}
