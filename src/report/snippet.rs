//! A message with the source that it is about: by ariadne for `pretty`, and by codespan-reporting
//! for `plain`.

use std::io::{self, Write};
use std::ops::Range;

use ariadne::{Color, Config, ReportKind};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::{diagnostic as codespan, term};

use super::excerpt::{Excerpt, Sources, sanitize};
use crate::source::{FileId, Label};

pub struct Snippet<'s> {
    /// `error[E0204]` or `refuted`.
    pub heading: String,
    pub colour: Color,
    pub message: &'s str,
    pub labels: &'s [Label],
    /// The notes and the help.
    pub remarks: Vec<String>,
}

/// A file's excerpt, with each of its labels' position among all the snippet's labels.
struct Part {
    name: String,
    excerpt: Excerpt,
    labels: Vec<usize>,
}

impl Snippet<'_> {
    fn parts(&self, sources: &Sources) -> Vec<Part> {
        let mut files: Vec<FileId> = Vec::new();
        self.labels.iter().for_each(|label| {
            files.extend((!files.contains(&label.place.file)).then_some(label.place.file))
        });
        let part = |file: FileId| {
            let labels: Vec<usize> = (0..self.labels.len())
                .filter(|&label| self.labels[label].place.file == file)
                .collect();
            let spans: Vec<&Range<usize>> =
                labels.iter().map(|&label| &self.labels[label].place.bytes).collect();
            Part {
                name: sanitize(sources.file(file).name),
                excerpt: sources.file(file).excerpt(&spans),
                labels,
            }
        };
        files.into_iter().map(part).collect()
    }

    /// The libraries count columns in the excerpt, where a long line is cut.
    fn with_true_column(&self, drawn: &str, sources: &Sources) -> String {
        let (name, line, column) = sources.position(&self.labels[0].place);
        let heading = format!(" {}:{line}:", sanitize(name));
        drawn.split_once(&heading).map_or_else(
            || drawn.into(),
            |(before, after)| {
                format!(
                    "{before}{heading}{column}{}",
                    after.trim_start_matches(|char: char| char.is_ascii_digit())
                )
            },
        )
    }

    fn closing_lines(&self) -> impl Iterator<Item = String> {
        self.remarks.iter().map(|note| sanitize(note))
    }
}

pub fn pretty(
    snippet: &Snippet,
    sources: &Sources,
    colour: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let parts = snippet.parts(sources);
    let config = Config::default().with_color(colour);
    // With byte offsets, ariadne misplaces the heading of every file but the first.
    let chars = |excerpt: &Excerpt, bytes: &Range<usize>| {
        excerpt.text[..bytes.start].chars().count()..excerpt.text[..bytes.end].chars().count()
    };
    let first = (parts[0].name.clone(), chars(&parts[0].excerpt, &parts[0].excerpt.ranges[0]));
    let mut report =
        ariadne::Report::build(ReportKind::Custom(&snippet.heading, snippet.colour), first)
            .with_config(config)
            .with_message(sanitize(snippet.message));
    let mut order = 0;
    for Part { name, excerpt, labels } in &parts {
        let mut labels: Vec<(&Range<usize>, usize)> =
            excerpt.ranges.iter().zip(labels.iter().copied()).collect();
        // Labels that are out of order would start a new frame each.
        let line = |range: &Range<usize>| excerpt.text[..range.start].matches('\n').count();
        labels.sort_by_cached_key(|(range, _)| {
            (line(range), std::cmp::Reverse(range.start + range.end))
        });
        for (range, position) in labels {
            let message = Some(sanitize(&snippet.labels[position].message))
                .filter(|message| !message.is_empty())
                .unwrap_or("here".into());
            let hue = if position == 0 { snippet.colour } else { Color::Cyan };
            report.add_label(
                ariadne::Label::new((name.clone(), chars(excerpt, range)))
                    .with_message(message)
                    .with_color(hue)
                    .with_order(order),
            );
            order += 1;
        }
    }
    let source = |part: &Part| ariadne::Source::from(part.excerpt.text.clone());
    let cache = ariadne::FnCache::new(|name: &String| Err::<String, _>(name.clone()))
        .with_sources(parts.iter().map(|part| (part.name.clone(), source(part))).collect());
    let mut drawn = Vec::new();
    report.finish().write(cache, &mut drawn)?;

    // The notes go inside the frame, without the numbers and indents that would break their tables.
    let mut drawn = snippet.with_true_column(&String::from_utf8_lossy(&drawn), sources);
    if !colour {
        // A heading of our own is coloured whatever the configuration says.
        drawn = anstream::adapter::strip_str(&drawn).to_string();
    }
    let (frame, foot) = drawn.trim_end().rsplit_once('\n').unwrap_or((&drawn, ""));
    let bar = format!("{}│", " ".repeat(foot.matches('─').count()));
    let bar = if colour { ariadne::Fmt::fg(&bar, Color::Fixed(246)).to_string() } else { bar };
    frame.lines().try_for_each(|line| writeln!(out, "{}", line.trim_end()))?;
    for (position, line) in
        snippet.closing_lines().collect::<Vec<_>>().join("\n").lines().enumerate()
    {
        if position == 0 {
            writeln!(out, "{bar}")?;
        }
        writeln!(out, "{bar} {line}")?;
    }
    writeln!(out, "{foot}")
}

pub fn plain(
    snippet: &Snippet,
    sources: &Sources,
    _colour: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut files = SimpleFiles::new();
    let mut diagnostic = codespan::Diagnostic::note().with_notes(snippet.closing_lines().collect());
    for Part { name, excerpt, labels } in snippet.parts(sources) {
        let file = files.add(name, excerpt.text);
        for (range, position) in excerpt.ranges.into_iter().zip(labels) {
            let style = if position == 0 {
                codespan::LabelStyle::Primary
            } else {
                codespan::LabelStyle::Secondary
            };
            diagnostic.labels.push(
                codespan::Label::new(style, file, range)
                    .with_message(sanitize(&snippet.labels[position].message)),
            );
        }
    }
    let config = term::Config { chars: term::Chars::ascii(), ..term::Config::default() };
    let drawn = term::emit_into_string(&config, &files, &diagnostic).map_err(io::Error::other)?;
    // The library's own headings have no word for a verdict.
    let body =
        snippet.with_true_column(drawn.split_once('\n').map_or("", |(_, body)| body), sources);
    writeln!(out, "{}: {}\n{}", snippet.heading, sanitize(snippet.message), body.trim_end())
}
