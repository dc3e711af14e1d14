//! Highlighted source: whole specs, and the lines that labels point at.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;

use tspec_core::wording::counted;

use super::{Kind, Look};
use crate::eval::Report;
use crate::report::excerpt::Sources;
use crate::report::markup::Text;
use crate::source::{FileId, Label, Span};
use crate::syntax::{TokenClass, classify, parse_file};

/// A browser lays out a block of this many lines only when it comes into view.
const BLOCK: usize = 200;
/// A snippet has so many lines of a label, and so many bytes of a line around the label's start.
const TALLEST: usize = 4;
const WIDEST: usize = 240;

pub struct Listings<'r> {
    sources: Sources<'r>,
    order: &'r [FileId],
    specs: BTreeMap<FileId, Spec>,
}

struct Spec {
    /// Its position among the specs, which its lines' ids start with.
    number: usize,
    /// The tokens that have a colour, each with its class.
    tokens: Vec<(Range<usize>, &'static str)>,
}

impl<'r> Listings<'r> {
    pub fn new(report: &'r Report) -> Self {
        let sources = Sources::new(report);
        let spec = |(number, &file): (usize, &FileId)| {
            let text = sources.file(file).text;
            let tokens =
                classify(text, &parse_file(text)).into_iter().filter_map(|(bytes, class)| {
                    let class = match class {
                        TokenClass::Comment => "c",
                        TokenClass::Keyword => "k",
                        TokenClass::String => "s",
                        TokenClass::Number => "n",
                        _ => return None,
                    };
                    Some((bytes, class))
                });
            (file, Spec { number: number + 1, tokens: tokens.collect() })
        };
        let specs = report.specs.iter().enumerate().map(spec).collect();
        Listings { sources, order: &report.specs, specs }
    }

    pub fn title(&self) -> String {
        match self.order {
            [only] => self.sources.file(*only).name.into(),
            all => counted(all.len(), "spec"),
        }
    }

    pub fn spelt(&self, span: &Span) -> &str {
        let lines = self.sources.file(span.file);
        &lines.text[lines.trim(&span.bytes)]
    }

    fn line_of(&self, span: &Span) -> usize {
        let lines = self.sources.file(span.file);
        lines.line_of(lines.trim(&span.bytes).start)
    }

    /// The file and line, as a link if the page lists the file.
    pub fn link(&self, span: &Span) -> String {
        let (name, line) = (Text(self.sources.file(span.file).name), self.line_of(span) + 1);
        match self.specs.get(&span.file) {
            Some(Spec { number, .. }) => {
                format!(r##"<a class="place" href="#f{number}-{line}">{name}:{line}</a>"##)
            }
            None => format!(r#"<span class="place">{name}:{line}</span>"#),
        }
    }

    /// The lines of each label with its span marked, and then its words.
    pub fn snippet(&self, labels: &[Label], out: &mut dyn Write) -> io::Result<()> {
        for Label { place, message } in labels {
            let lines = self.sources.file(place.file);
            if lines.is_empty() {
                continue;
            }
            write!(out, r#"<div class="snippet">{}<pre>"#, self.link(place))?;
            let (bytes, first) = (lines.trim(&place.bytes), self.line_of(place));
            let last = lines.line_of(bytes.end);
            for line in first..=if last - first < TALLEST { last } else { first } {
                let whole = lines.line(line);
                let from = bytes.start.saturating_sub(WIDEST / 4).clamp(whole.start, whole.end);
                let from = if whole.len() <= WIDEST { whole.start } else { from };
                let [from, to] = [from, whole.end.min(from + WIDEST)]
                    .map(|at| lines.text.floor_char_boundary(at));
                let [start, end] = [bytes.start, bytes.end].map(|at| at.clamp(from, to));
                let cut = |is_cut: bool| if is_cut { "…" } else { "" };
                write!(out, "{}", cut(from > whole.start))?;
                self.highlight(place.file, from..start, out)?;
                write!(out, "<mark>")?;
                self.highlight(place.file, start..end, out)?;
                write!(out, "</mark>")?;
                self.highlight(place.file, end..to, out)?;
                writeln!(out, "{}", cut(to < whole.end))?;
            }
            write!(out, "</pre>")?;
            if !message.is_empty() {
                write!(out, "<p>{}</p>", Text(message))?;
            }
            writeln!(out, "</div>")?;
        }
        Ok(())
    }

    /// Every spec. A line with cards has the sign of the first, which leads back to it.
    pub fn write(&self, cards: &[(Kind, &Span)], out: &mut dyn Write) -> io::Result<()> {
        let mut signs = BTreeMap::new();
        for (card, &(kind, span)) in cards.iter().enumerate() {
            signs.entry((span.file, self.line_of(span))).or_insert((card, kind));
        }
        if !self.order.is_empty() {
            writeln!(out, r#"<h2 id="source">Source</h2>"#)?;
        }
        for &file in self.order {
            let (lines, number) = (self.sources.file(file), self.specs[&file].number);
            writeln!(out, r#"<section class="listing"><h3>{}</h3>"#, Text(lines.name))?;
            let count = lines.line_of(lines.text.trim_end().len()) + 1;
            for block in (0..count).step_by(BLOCK) {
                writeln!(
                    out,
                    r#"<div class="{}">"#,
                    if count > BLOCK { "block lazy" } else { "block" }
                )?;
                for line in block..count.min(block + BLOCK) {
                    let id = format!("f{number}-{}", line + 1);
                    write!(out, r##"<div id="{id}"><a href="#{id}">{}</a>"##, line + 1)?;
                    if let Some(&(card, kind)) = signs.get(&(file, line)) {
                        let Look { word, sign, .. } = kind.look();
                        write!(
                            out,
                            r##"<a class="sign {word}" href="#c{card}" title="{word}">{sign}</a>"##
                        )?;
                    }
                    write!(out, "<code>")?;
                    self.highlight(file, lines.line(line), out)?;
                    writeln!(out, "</code></div>")?;
                }
                writeln!(out, "</div>")?;
            }
            writeln!(out, "</section>")?;
        }
        Ok(())
    }

    fn highlight(&self, file: FileId, bytes: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
        let (text, mut at) = (self.sources.file(file).text, bytes.start);
        let tokens = self.specs.get(&file).map_or(&[][..], |spec| &spec.tokens);
        let tokens = &tokens[tokens.partition_point(|(token, _)| token.end <= bytes.start)..];
        for (token, class) in tokens.iter().take_while(|(token, _)| token.start < bytes.end) {
            let (start, end) = (token.start.max(at), token.end.min(bytes.end));
            let (before, token) = (Text(&text[at..start]), Text(&text[start..end]));
            write!(out, r#"{before}<span class="{class}">{token}</span>"#)?;
            at = end;
        }
        write!(out, "{}", Text(&text[at..bytes.end]))
    }
}
