//! The catalogue of diagnostics. A code keeps its meaning for good.

/// The manual's page on diagnostics, which has a section `## CODE: title` for each.
const MANUAL: &str = include_str!("../../docs/errors.md");

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

macro_rules! codes {
    ($($name:ident = $code:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $($name,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$name,)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Code::$name => $code,)*
                }
            }
        }
    };
}

codes! {
    Syntax = "E0101",
    InvalidText = "E0102",
    Keyword = "E0103",

    UnknownName = "E0201",
    Duplicate = "E0202",
    Cycle = "E0203",
    UnknownSymbol = "E0204",
    Ambiguous = "E0205",
    UnknownBuiltin = "E0206",

    Mismatch = "E0301",
    Arguments = "E0302",
    WrongKind = "E0303",
    Misplaced = "E0304",
    Unsupported = "E0305",

    OutOfRange = "E0401",
    InitialState = "E0402",
    Nondeterministic = "E0403",
    Alphabets = "E0404",
    Undefined = "E0405",
    Absent = "E0406",
    Limit = "E0407",
    Inapplicable = "E0408",
    Relation = "E0409",
    Wire = "E0420",

    Unreadable = "E0501",
    Malformed = "E0502",
    BrokenImport = "E0503",

    Vacuous = "W0601",
    ExcludesSpecification = "W0602",
    NotCandidates = "W0603",
    Miscounted = "W0604",
    Untrimmed = "W0610",
    Deviates = "W0620",

    Reading = "N0701",
    TooLargeToRun = "N0702",
    BoundOnStates = "N0710",
}

impl Code {
    pub fn parse(text: &str) -> Option<Code> {
        Code::ALL.iter().copied().find(|code| code.as_str().eq_ignore_ascii_case(text))
    }

    pub fn severity(self) -> Severity {
        match self.as_str().as_bytes()[0] {
            b'E' => Severity::Error,
            b'W' => Severity::Warning,
            _ => Severity::Note,
        }
    }

    /// A few words, such as "unknown symbol".
    pub fn title(self) -> &'static str {
        let heading = self.explanation().lines().next().unwrap_or_default();
        heading.split_once(": ").map_or(heading, |(_, title)| title)
    }

    /// The first paragraph of its explanation, on one line.
    pub fn description(self) -> String {
        let is_prose = |paragraph: &&str| !paragraph.starts_with("```");
        let first = self.explanation().split("\n\n").nth(1).filter(is_prose);
        first.unwrap_or(self.title()).trim().replace('\n', " ")
    }

    /// The code's section of the manual, in Markdown, from its title on.
    pub fn explanation(self) -> &'static str {
        MANUAL.split("\n## ").find(|section| section.starts_with(self.as_str())).unwrap_or_default()
    }
}
