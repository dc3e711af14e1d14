//! JSON that is taken apart on demand, so that each value knows its place in the file and each
//! object the order of its members.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::FormatError;
use crate::json::{Name, parse};
use crate::text::place_in;

/// The text of one value.
#[derive(Clone, Copy)]
pub struct Fragment<'t> {
    pub text: &'t str,
    file: &'t str,
}

pub struct Object<'t> {
    pub whole: Fragment<'t>,
    pub members: Vec<(String, Fragment<'t>)>,
}

impl<'t> Fragment<'t> {
    pub fn of_file(file: &'t str) -> Fragment<'t> {
        Fragment { text: file.trim(), file }
    }

    /// A long value is shown by its first line.
    pub fn place(self) -> Range<usize> {
        const LONG: usize = 400;
        let start = &self.text[..self.text.floor_char_boundary(LONG)];
        let shown =
            if self.text.len() > LONG { start.lines().next().unwrap_or(start) } else { start };
        place_in(self.file, shown)
    }

    pub fn fault(self, message: impl Into<String>) -> FormatError {
        FormatError::at(self.place(), message)
    }

    /// A string, or a whole number standing for its spelling.
    pub fn string(self) -> Result<Cow<'t, str>, FormatError> {
        parse(self.file, self.text).map(|Name(name)| name)
    }

    /// The members of an array. Any other value is a list of one, and `null` of none.
    pub fn list(self) -> Result<Vec<Fragment<'t>>, FormatError> {
        if !self.text.starts_with('[') {
            return Ok(Vec::from_iter((self.text != "null").then_some(self)));
        }
        let members: Vec<&RawValue> = parse(self.file, self.text)?;
        Ok(members.into_iter().map(|raw| Fragment { text: raw.get(), ..self }).collect())
    }

    pub fn object(self) -> Result<Object<'t>, FormatError> {
        let Members(members) = parse(self.file, self.text)?;
        let members =
            members.into_iter().map(|(key, raw)| (key, Fragment { text: raw.get(), ..self }));
        Ok(Object { whole: self, members: members.collect() })
    }
}

impl<'t> Object<'t> {
    /// Nothing if the member is missing or `null`.
    pub fn get(&self, key: &str) -> Option<Fragment<'t>> {
        let member = self.members.iter().rev().find(|member| member.0 == key);
        member.map(|member| member.1).filter(|value| value.text != "null")
    }

    /// Nothing if it is blank, too.
    pub fn string(&self, key: &str) -> Result<Option<Cow<'t, str>>, FormatError> {
        Ok(self.get(key).map(Fragment::string).transpose()?.filter(|text| !text.trim().is_empty()))
    }

    pub fn list(&self, key: &str) -> Result<Vec<Fragment<'t>>, FormatError> {
        self.get(key).map_or(Ok(Vec::new()), Fragment::list)
    }

    pub fn place(&self) -> Range<usize> {
        self.whole.place()
    }

    pub fn fault(&self, message: impl Into<String>) -> FormatError {
        self.whole.fault(message)
    }
}

struct Members<'t>(Vec<(String, &'t RawValue)>);

impl<'t> Deserialize<'t> for Members<'t> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'t> Visitor<'t> for Members<'t> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
