//! What a run of a suite needs from its spec: places to point at, and the claims that a pass uses.

use std::path::Path;
use std::sync::Arc;

use tspec_core::solve::Budget;
use tspec_core::wording::clip;

use super::frame::{Binding, Frame};
use super::interpreter::Interpreter;
use super::queries::evaluate;
use super::{Finding, Judgement, Report, Session, findings, workers};
use crate::check::{
    Database, Db, ItemKey, Need, Place, Term, TermId, checked, locate, scope, spans_of,
};
use crate::narrate::guarantee::Guarantee;
use crate::source::{Code, Diagnostic, Label, Span};
use crate::syntax::tree::ItemKind;
use crate::value::{Anchor, Stop, Suite, Value};

/// Where an expected answer is written.
pub struct Culprit {
    /// With its position among the transitions at that anchor.
    pub transition: Option<(Anchor, usize)>,
    /// That of the candidate, such as `minimize(M)`. Failing a transition, the first declaration
    /// in it is pointed at.
    pub name: String,
    /// A sentence about it.
    pub label: String,
}

impl Session {
    /// The errors of a spec that show without evaluating it.
    pub fn mistakes(&self, spec: &Path) -> Report {
        let (db, file) = (&self.db, self.db.file(spec));
        let errors = file.keys(db).flat_map(|key| key.diagnostics(db)).filter(Diagnostic::is_error);
        self.with_sources(Report { diagnostics: errors.collect(), ..Report::default() })
    }

    /// A report with a finding for each culprit, which has its label there, or failing that on the
    /// expression that named the suite.
    pub fn point_at(&self, spec: &Path, suite: &str, culprits: &[Culprit]) -> Report {
        let findings = culprits.iter().map(|culprit| self.locate(spec, suite, culprit)).collect();
        self.with_sources(Report { findings, ..Report::default() })
    }

    fn locate(&self, spec: &Path, suite: &str, culprit: &Culprit) -> Finding {
        let (db, file, label) = (&self.db, self.db.file(spec), &culprit.label);
        let transition = culprit.transition.as_ref().and_then(|(anchor, position)| {
            let Anchor::Transition { source, state, input } = anchor else { return None };
            let spans = |state: &str| {
                let (source, input) = (source.clone(), input.clone());
                spans_of(db, Place::Transition { source, state: state.into(), input })
            };
            // An unfolded state is named after a declared one, but has lost its guards.
            let unfolded = || <[Span; 1]>::try_from(spans(state.rsplit_once('(')?.0)).ok();
            spans(state).into_iter().nth(*position).or_else(|| unfolded().map(|[only]| only))
        });
        let declaration = || {
            let mut words = culprit.name.split(['(', ')']);
            let key = words.find_map(|word| scope(db, file).find(word))?;
            spans_of(db, Place::Name(key)).pop()
        };
        let span = transition.or_else(declaration).unwrap_or_else(|| Span {
            file: db.inline(suite, Some(file)).id(db),
            bytes: 0..suite.len(),
        });
        Finding {
            labels: vec![Label::new(span.clone(), label)],
            span,
            text: clip(suite, 100),
            judgement: Judgement::Show(None),
            value: None,
            summary: label.into(),
            notes: Vec::new(),
            help: None,
        }
    }

    /// Decides the spec's claims of completeness for this very suite, and no others. Each that is
    /// proved gives a finding: its summary is what a program that passes the suite is known to do,
    /// and its notes are the conditions. A claim that holds vacuously gives its warning.
    pub fn guarantees(&self, spec: &Path, suite: &Arc<Suite>) -> Report {
        let (file, suite) = (self.db.file(spec), suite.clone());
        let items = file.items(&self.db);
        let claims = items.filter(|(_, item)| matches!(item.kind, ItemKind::Assert(_)));
        let keys: Vec<ItemKey> = claims.map(|(key, _)| key).collect();
        let work = move |db: &Database, &key: &ItemKey| guarantee(db, key, &suite);
        let results = workers::run(&self.db, 1, keys, work);
        let is_cut_short = results.iter().any(Option::is_none);
        let mut report = Report { is_cut_short, ..Report::default() };
        for result in results.into_iter().flatten().flatten() {
            match result {
                Ok(finding) => report.findings.push(finding),
                Err(warning) => report.diagnostics.push(warning),
            }
        }
        self.with_sources(report)
    }
}

fn guarantee(db: &dyn Db, key: ItemKey, suite: &Suite) -> Option<Result<Finding, Diagnostic>> {
    let checked = checked(db, key.file, key.slot)?;
    let body = checked.body.as_ref()?;
    // The root of a claim with `is not` is the negation, so it is not among these.
    let Term::Builtin { builtin, arguments, .. } = body.term(body.root()) else { return None };
    if !["complete", "{m}-complete", "{k}-{A}-complete", "minimum"].contains(&builtin.name) {
        return None;
    }
    let (mut subject, mut hypotheses) = (arguments[0]?, Vec::new());
    while let Term::Builtin { builtin, arguments, .. } = body.term(subject)
        && builtin.name == "under"
    {
        subject = arguments[0]?;
        hypotheses.insert(0, arguments[1]?);
    }

    // The subject is compared by value: a name may stand for other tests, or for another machine.
    let supply = |need: &Need| match need {
        Need::Declaration(key, _) => evaluate(db, key.file, key.slot).binding.clone(),
        _ => Binding::Outcome(Err(Stop::Failed)),
    };
    let needs = body.needs.iter().map(supply).collect();
    let frame = Arc::new(Frame { key, file: key.file.id(db), checked: checked.clone(), needs });
    let budget = Budget::new(db.budget());
    let mut interpreter = Interpreter::new(&frame, &budget);
    let mut value = |term: TermId| interpreter.value(term).ok();
    let Value::Suite(claimed) = value(subject)? else { return None };
    if *claimed != *suite {
        return None;
    }
    let evaluated = evaluate(db, key.file, key.slot);
    if evaluated.binding != Binding::Outcome(Ok(true.into())) {
        return None;
    }
    // No program could meet the conditions of such a claim, or not all that do were considered.
    let is_hollow = |note: &&Diagnostic<Place>| {
        matches!(note.code, Code::Vacuous | Code::ExcludesSpecification | Code::NotCandidates)
    };
    if let Some(warning) = evaluated.diagnostics.iter().find(is_hollow) {
        return Some(Err(locate(db, warning.clone())));
    }

    let (parsed, source) = key.parsed(db)?;
    let hypothesis = |term: TermId| {
        Some((clip(&source[parsed.span(body.node(term))], 100), value(term)?.as_domain()?))
    };
    let hypotheses = hypotheses.into_iter().map(hypothesis).collect::<Option<Vec<_>>>()?;
    let bounds = arguments[1..].iter().map(|&term| value(term?)).collect::<Option<Vec<_>>>()?;
    let Guarantee { conclusion, conditions } = Guarantee::new(&suite.pair, &hypotheses, &bounds)?;
    let finding = findings::finding(db, key)?;
    Some(Ok(Finding { summary: conclusion, notes: conditions, ..finding }))
}
