//! The check of `load`, whose place says what kind of file it reads.

use std::sync::Arc;

use tspec_core::SymbolSet;
use tspec_formats::aut::LoadedSystem;

use super::checker::Checker;
use super::vocabulary::load_arguments;
use super::{
    File, Meaning, Need, Term, TermId, loaded_machine, loaded_matrix, loaded_system, unreadable,
};
use crate::source::Code;
use crate::syntax::tree::{Argument, Node, NodeId};
use crate::value::{Function, Shape, Source, Type, Vocabulary};

impl Checker<'_, '_> {
    /// If `node` is a `load`, the behaviour that its file seems to hold.
    pub(super) fn loaded_kind(&self, node: NodeId) -> Option<Type> {
        let Node::Call { callee, arguments } = &self.item[node] else { return None };
        let is_aut = load_arguments(self.item, arguments).is_some_and(|(path, _)| {
            self.key.file.relative(self.outer.db, self.item.text(path)).holds_system(self.outer.db)
        });
        (self.item[*callee] == Node::Name("load".into())).then(if is_aut {
            Type::lts
        } else {
            Type::machine
        })
    }

    fn remark(&mut self, code: Code, node: NodeId, file: File, notes: &[String]) {
        for note in notes {
            self.diagnostics.push(self.error(
                code,
                node,
                format!("{}: {note}", self.outer.db.display(file)),
            ));
        }
    }

    pub(super) fn load(
        &mut self,
        node: NodeId,
        arguments: &[Argument],
        expected: Option<&Type>,
    ) -> TermId {
        if let Err(error) = self.arrange(
            node,
            "load",
            [("path", false), ("dont_care", true)].into_iter(),
            arguments,
        ) {
            return self.fail(error);
        }
        let Some((path, dont_care)) = load_arguments(self.item, arguments) else {
            let error =
                self.error(Code::Misplaced, node, "the arguments of `load` must be written out");
            return self.fail(error.help("write `load(\"model.dot\")`, or `load(\"circuit.kiss2\", dont_care: 0)` with 0 or 1"));
        };
        let (db, words) = (self.outer.db, Type::set(Type::machine().test()));
        let file = self.key.file.relative(db, self.item.text(path));
        self.note(path, || Meaning::File(file));
        let home = Source::Loaded { file: file.id(db), dont_care };
        let shape = |sides: [SymbolSet; 3]| {
            Shape::new(&db.display(file), sides.map(|symbols| Some((symbols.into(), home.clone()))))
        };
        let (need, of_type) = match expected {
            Some(Type::Machine(_)) => match loaded_machine(db, file, dont_care) {
                Err(error) => return self.fail(unreadable(db, file, error, self.place(node))),
                Ok((machine, notes)) => {
                    self.remark(Code::Reading, node, file, notes);
                    let shape = shape([
                        machine.inputs().recast(),
                        machine.outputs().recast(),
                        machine.states().recast(),
                    ]);
                    (Need::Machine { file, dont_care }, Type::Machine(shape))
                }
            },
            Some(Type::Lts(_)) => match loaded_system(db, file) {
                Err(error) => return self.fail(unreadable(db, file, error, self.place(node))),
                Ok(LoadedSystem { system, warnings }) => {
                    self.remark(Code::Miscounted, node, file, warnings);
                    let shape = shape([
                        system.inputs.recast(),
                        system.outputs.recast(),
                        system.states.recast(),
                    ]);
                    (Need::System(file), Type::Lts(shape))
                }
            },
            Some(Type::Pair(_)) => match loaded_matrix(db, file) {
                Err((file, error)) => {
                    return self.fail(unreadable(db, *file, error, self.place(node)));
                }
                Ok(matrix) => {
                    self.remark(Code::Reading, node, file, &matrix.notes);
                    let known = |role: &str, symbols| {
                        let role = format!("{role} {}", db.display(file));
                        Type::Symbol(Some(Vocabulary::new(role, symbols, home.clone())))
                    };
                    let verdicts = Arc::new(Function::VERDICTS.into_iter().collect());
                    let program = Type::function(
                        known("a test of", matrix.tests.clone()),
                        known("a verdict in", verdicts),
                    );
                    (Need::Matrix(file), Type::Pair(Arc::new(program)))
                }
            },
            Some(expected) if expected.innermost().0 == &Type::Error => return self.poison(),
            Some(expected @ Type::Set(_)) if words.fits(expected) => {
                (Need::Words { file, subject: self.subject, at: node }, words)
            }
            Some(expected @ Type::Set(test))
                if self.subject.is_some() && test.fits(&Type::Symbol(None)) =>
            {
                (Need::Words { file, subject: self.subject, at: node }, expected.clone())
            }
            _ => {
                let error = self.error(Code::Misplaced, node, "it is not clear what to load here");
                return self.fail(
                    error.help("write `machine M = load(…);`, `lts L = load(…);`, `pair P = load(…);` or `suite T for M = load(…);`"),
                );
            }
        };
        let need = self.need(need);
        self.add(Term::Need(need), node, of_type)
    }
}
