//! The checker on random, mostly well-typed specs: it must end, not panic, and not contradict itself.

mod declarations;
mod expressions;
mod laws;
mod worlds;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use expressions::Writer;
use fastrand::Rng;
use laws::LAWS;
use worlds::{Type, World};

use crate::builtins::GROUPS;
use crate::eval::{Finding, Session, Standing};
use crate::source::MemoryFiles;

const SPEC: &str = "random.tspec";
const BUDGETS: [u64; 2] = [200_000, 2_000];

#[test]
fn random_specs_get_verdicts_that_agree() {
    let (mut answered, mut laws_met) = (BTreeSet::new(), BTreeSet::new());
    for (rng, world) in tspec_core::random::seeds(64).zip(World::ALL.into_iter().cycle()) {
        let mut trial = Trial::new(rng, world);
        answered.extend((0..40).filter_map(|_| trial.call_a_builtin()));
        laws_met.extend((0..30).filter_map(|_| trial.test_a_law()));
    }
    // A generator that writes only errors would find nothing.
    let builtins = GROUPS.iter().map(|group| group.1.len()).sum::<usize>();
    assert!(answered.len() * 10 >= builtins * 7, "{} of {builtins} gave an answer", answered.len());
    assert!(laws_met.len() * 10 >= LAWS.len() * 7, "only {} laws applied", laws_met.len());
}

/// Declarations without errors, and statements about them, one at a time.
pub struct Trial {
    writer: Writer,
    declarations: String,
    /// What is being checked, to be shown after a panic.
    text: String,
    files: Arc<MemoryFiles>,
    sessions: [Session; 2],
}

impl Trial {
    pub fn new(rng: Rng, world: World) -> Trial {
        let files = Arc::new(MemoryFiles::default());
        let sessions = BUDGETS.map(|budget| {
            let mut session = Session::new(files.clone());
            session.set_budget(budget);
            session.set_jobs(1);
            session
        });
        let (writer, declarations) = (Writer::new(rng, world), world.alphabets());
        let mut trial = Trial { writer, declarations, text: String::new(), files, sessions };
        for (stem, of_type, count) in [
            ("B", Type::Behaviour, 3),
            ("P", Type::Pair, 3),
            ("T", Type::Suite, 3),
            ("H", Type::Hypothesis, 2),
            ("C", Type::Criterion, 2),
            ("R", Type::Reduction, 1),
        ] {
            (0..count).for_each(|number| trial.declare(format!("{stem}{number}"), of_type.clone()));
        }
        trial
    }

    fn declare(&mut self, name: String, of_type: Type) {
        for _ in 0..5 {
            let declaration = self.writer.declaration(&of_type, &name);
            self.text = format!("{}{declaration}\n", self.declarations);
            self.files.write(SPEC, &self.text);
            self.sessions[0].refresh();
            if self.sessions[0].evaluate(&name, Some(Path::new(SPEC))).value.is_some() {
                self.declarations = self.text.clone();
                return self.writer.names.push((name, of_type));
            }
        }
    }

    /// The built-in, if it gave an answer.
    pub fn call_a_builtin(&mut self) -> Option<String> {
        let instance = self.writer.rng.choice(&self.writer.instances)?.clone();
        let call = self.writer.call(&instance, 2);
        let is_answered = if instance.is_claim() || instance.result == Type::Bool {
            let standing = self.decide(&call);
            let opposite = match call.split_once(" is ") {
                Some((subject, property)) => format!("{subject} is not {property}"),
                None if instance.is_claim() => call.replacen(" in Class", " not in Class", 1),
                None => format!("not {call}"),
            };
            assert!(standing.is_none() || self.decide(&opposite) != standing, "so is the opposite");
            standing.is_some()
        } else {
            self.findings(&format!("show {call};"))[0].is_some()
        };
        is_answered.then(|| format!("{:p}", instance.builtin))
    }

    /// The law, if it applied.
    pub fn test_a_law(&mut self) -> Option<usize> {
        let law = self.writer.rng.usize(..LAWS.len());
        let claims = self.writer.instance_of(LAWS[law]);
        let (conclusion, premises) = claims.split_last()?;
        premises.iter().try_for_each(|premise| self.decide(premise)?.then_some(()))?;
        assert!(self.decide(conclusion)?, "refuted, although these are proved: {premises:?}");
        Some(law)
    }

    /// The claim's truth, if it is decided. No budget may decide it the other way.
    fn decide(&mut self, claim: &str) -> Option<bool> {
        let truth = |finding: Option<Finding>| {
            let standing = finding?.standing().filter(|&standing| standing != Standing::Unknown)?;
            Some(standing == Standing::Proved)
        };
        let [ample, scarce] = self.findings(&format!("assert {claim};")).map(truth);
        assert!(ample.zip(scarce).is_none_or(|(one, other)| one == other), "the budget decides");
        ample
    }

    fn findings(&mut self, statement: &str) -> [Option<Finding>; 2] {
        self.text = format!("{}{statement}\n", self.declarations);
        self.files.write(SPEC, &self.text);
        self.sessions.each_mut().map(|session| {
            session.refresh();
            session.check(&[SPEC]).findings.pop()
        })
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.text);
        }
    }
}
