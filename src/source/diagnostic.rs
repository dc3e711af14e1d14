//! The one type for errors, warnings and notes.

use tspec_core::wording::closest;

use super::{Code, Severity, Span};

/// An error, warning or note. Queries give places that survive edits; reports turn them into spans.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic<Place = Span> {
    pub code: Code,
    pub message: String,
    /// Never empty: the first is where the diagnostic is reported.
    pub labels: Vec<Label<Place>>,
    pub help: Option<String>,
    /// What the help suggests, as data.
    pub misspelling: Option<Box<Misspelling>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misspelling {
    pub written: String,
    pub meant: String,
}

impl Misspelling {
    /// With the name that `written` most likely misspells, if there is one.
    pub fn find<'n>(written: &str, names: impl IntoIterator<Item = &'n str>) -> Option<Box<Self>> {
        let meant = closest(written, names)?;
        Some(Box::new(Misspelling { written: written.into(), meant: meant.into() }))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label<Place = Span> {
    pub place: Place,
    pub message: String,
}

impl<Place> Label<Place> {
    pub fn new(place: Place, message: impl Into<String>) -> Self {
        Label { place, message: message.into() }
    }
}

impl<Place> Diagnostic<Place> {
    pub fn new(code: Code, message: impl Into<String>, place: Place) -> Self {
        Diagnostic {
            code,
            message: message.into(),
            labels: vec![Label::new(place, "")],
            help: None,
            misspelling: None,
        }
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }

    pub fn place(&self) -> &Place {
        &self.labels[0].place
    }

    /// Sets the words of the first label.
    pub fn label(mut self, message: impl Into<String>) -> Self {
        self.labels[0].message = message.into();
        self
    }

    pub fn also(mut self, place: Place, message: impl Into<String>) -> Self {
        self.labels.push(Label::new(place, message));
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Diagnostic { help: Some(help.into()), ..self }
    }

    /// Helps with the name that `written` most likely misspells, if there is one.
    pub fn suggest<'n>(self, written: &str, names: impl IntoIterator<Item = &'n str>) -> Self {
        let Some(found) = Misspelling::find(written, names) else { return self };
        let help = Some(format!("did you mean `{}`?", found.meant));
        Diagnostic { help, misspelling: Some(found), ..self }
    }

    /// Moves each label to the places that `locate` gives for it. The first must get one.
    pub fn relocate<To, I: IntoIterator<Item = To>>(
        self,
        mut locate: impl FnMut(Place) -> I,
    ) -> Diagnostic<To> {
        let mut labels = Vec::new();
        for Label { place, message } in self.labels {
            labels.extend(locate(place).into_iter().map(|place| Label::new(place, &message)));
        }
        let Diagnostic { code, message, help, misspelling, .. } = self;
        Diagnostic { code, message, labels, help, misspelling }
    }
}
