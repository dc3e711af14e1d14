//! Small pieces of English that all messages share.

use std::fmt::Display;

/// The name that `written` is most likely a misspelling of.
pub fn closest<'n>(written: &str, names: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
    const LONGEST: usize = 200;
    let lowercase = written.to_lowercase();
    let length = written.chars().count();
    // Nothing resembles a single letter but that letter in the other case.
    let allowed = if length < 3 { 0 } else { length.div_ceil(3) };
    let near = names.into_iter().filter(|name| {
        *name != written
            && name.len() < LONGEST
            && name.len().abs_diff(written.len()) <= 2 * allowed + 1
    });
    let (letters, mut best) = (tally(written), None);
    for name in near {
        // An edit adds at most one letter and takes away at most one, which rules most names out.
        let (most, other) = (best.map_or(allowed, |(distance, _)| distance), tally(name));
        let surplus = |a: &Tally, b: &Tally| {
            a.iter().zip(b).map(|(a, b)| usize::from(a.saturating_sub(*b))).sum::<usize>()
        };
        if surplus(&letters, &other) <= most && surplus(&other, &letters) <= most {
            let found = (strsim::osa_distance(&lowercase, &name.to_lowercase()), name);
            best = best.into_iter().chain((found.0 <= most).then_some(found)).min();
        }
    }
    best.map(|(_, name)| name)
}

/// How often each letter occurs, in either case. Some share a count.
type Tally = [u8; 64];

fn tally(name: &str) -> Tally {
    let mut counts = [0u8; 64];
    for letter in name.chars() {
        let count = &mut counts
            [if letter.is_ascii() { letter.to_ascii_uppercase() as usize % 64 } else { 0 }];
        *count = count.saturating_add(1);
    }
    counts
}

/// "a, b or c".
pub fn list(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => items.concat(),
    }
}

/// "1 test", "12,000 tests".
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = grouped(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// A whole number with commas between its thousands, from five digits on.
pub fn grouped(number: impl Display) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3).take(if digits.len() > 4 {
        usize::MAX
    } else {
        0
    }) {
        digits.insert(at, ',');
    }
    digits
}

/// At most `most` characters of `text`, on one line.
pub fn clip(text: &str, most: usize) -> String {
    let mut clipped = String::with_capacity(text.len().min(most + 3));
    // A character has at most four bytes.
    let mut words = text.split_whitespace();
    while clipped.len() <= 4 * most
        && let Some(word) = words.next()
    {
        clipped.extend([if clipped.is_empty() { "" } else { " " }, word]);
    }
    if clipped.len() > most && clipped.chars().nth(most).is_some() {
        clipped = clipped.chars().take(most - 1).chain(['…']).collect();
    }
    clipped
}

/// Whether a character could steer a terminal, or make text appear in another order.
pub fn is_hazard(char: char) -> bool {
    (char.is_control() && !matches!(char, '\n' | '\t'))
        || matches!(char, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Writes each such character as an escape, which the strings of JSON and of specs read back.
pub fn escape_hazards(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for char in text.chars() {
        match is_hazard(char) {
            true => escaped.push_str(&format!("\\u{:04x}", u32::from(char))),
            false => escaped.push(char),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_from_five_digits() {
        assert_eq!(
            [1, 1234, 12345, 123456, 1234567].map(grouped),
            ["1", "1234", "12,345", "123,456", "1,234,567"]
        );
    }

    #[test]
    fn only_near_names_are_suggested() {
        let names = ["coin", "push", "x"];
        assert_eq!(
            ["psuh", "COIN", "X", "y", "kick"].map(|written| closest(written, names)),
            [Some("push"), Some("coin"), Some("x"), None, None]
        );
    }
}
