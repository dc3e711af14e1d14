//! The symbols that a file can name without quotes, found without evaluating anything.

use std::cell::OnceCell;
use std::sync::Arc;

use tspec_core::{Alphabet, Input, SymbolSet};
use tspec_formats::Options;

use super::loads::load_arguments;
use super::{Db, File, loaded_machine, loaded_matrix, loaded_system, reach};
use crate::builtins::{self, Form, Sig};
use crate::syntax::tree::{Argument, Body, Item, ItemKind, Node, NodeId, Side};
use crate::value::Function;

/// Every symbol of the alphabets, machines and formulas in a file's scope.
pub struct Known<'db> {
    db: &'db dyn Db,
    file: File,
    own: &'db [Listed; 2],
    /// Most symbols are found before these are needed.
    imported: OnceCell<Vec<&'db Listed>>,
}

impl<'db> Known<'db> {
    pub fn new(db: &'db dyn Db, file: File) -> Self {
        Known { db, file, own: listed(db, file), imported: OnceCell::new() }
    }

    fn parts(&self) -> impl Iterator<Item = &'db Listed> {
        let gather = || {
            reach(self.db, self.file)
                .iter()
                .skip(1)
                .map(|&file| &listed(self.db, file)[0])
                .collect()
        };
        self.own.iter().chain(
            std::iter::once_with(move || self.imported.get_or_init(gather)).flatten().copied(),
        )
    }

    pub fn has_symbol(&self, name: &str) -> bool {
        self.parts().any(|part| part.symbols.contains(name))
    }

    /// Whether some input or output is this name with values in parentheses.
    pub fn has_stem(&self, name: &str) -> bool {
        self.parts().any(|part| part.stems.contains(name))
    }

    pub fn has_magnitude(&self, name: &str) -> bool {
        self.parts().any(|part| part.magnitudes.contains(name))
    }

    /// Some may come twice, as may the magnitudes.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        self.parts().flat_map(|part| part.symbols.iter()).map(|symbol| &**symbol)
    }

    pub fn magnitudes(&self) -> impl Iterator<Item = &str> {
        self.parts().flat_map(|part| part.magnitudes.iter()).map(|name| &**name)
    }

    /// Whether some machine could not be read, so that its symbols are missing.
    pub fn has_holes(&self) -> bool {
        self.parts().any(|part| part.has_holes)
    }
}

/// Those in scope that are declared, loaded or implied by a machine's block.
#[salsa::tracked(returns(clone))]
pub(super) fn input_alphabets(db: &dyn Db, file: File) -> Arc<[Alphabet<Input>]> {
    Known::new(db, file).parts().flat_map(|part| part.input_alphabets.clone()).collect()
}

#[derive(Default, PartialEq, Eq)]
struct Listed {
    symbols: SymbolSet,
    magnitudes: SymbolSet,
    stems: SymbolSet,
    input_alphabets: Vec<Alphabet<Input>>,
    has_holes: bool,
}

/// What a file's declarations list, and what its statements do, which no import brings in.
#[salsa::tracked]
fn listed(db: &dyn Db, file: File) -> [Listed; 2] {
    let mut both: [Listed; 2] = Default::default();
    for (_, item) in file.items(db) {
        let listed = &mut both[usize::from(item.is_statement())];
        listed.add_declared(item);
        for (node, content) in (0..).map(NodeId).zip(&item.nodes) {
            let Node::Call { callee, arguments } = content else { continue };
            let Node::Name(name) = &item[*callee] else { continue };
            listed.add_introduced(item, name, arguments);
            if &**name == "load"
                && let Some((path, options)) = load_arguments(item, arguments)
            {
                listed.add_loaded(
                    db,
                    file.relative(db, item.text(path)),
                    options,
                    &item.kind,
                    node,
                );
            }
        }
    }
    both
}

impl Listed {
    /// `call` is a `load` in an item of this kind.
    fn add_loaded(
        &mut self,
        db: &dyn Db,
        file: File,
        options: Options,
        kind: &ItemKind,
        call: NodeId,
    ) {
        let verdicts: SymbolSet;
        let alphabets: Option<Vec<_>> = match *kind {
            ItemKind::Suite { body, .. } if body == call => return,
            ItemKind::Pair { body, .. } if body == call => {
                verdicts = Function::VERDICTS.into_iter().collect();
                loaded_matrix(db, file)
                    .as_ref()
                    .ok()
                    .map(|matrix| vec![matrix.tests.iter(), verdicts.iter()])
            }
            _ if matches!(kind, ItemKind::Lts { .. }) || file.holds_system(db) => {
                let system = loaded_system(db, file).as_ref().ok().map(|loaded| &loaded.system);
                system.map(|lts| vec![lts.inputs.iter(), lts.outputs.iter(), lts.states.iter()])
            }
            _ => match loaded_machine(db, file, options) {
                Ok((machine, _)) => {
                    self.input_alphabets.push(machine.inputs().clone());
                    Some(vec![
                        machine.inputs().iter(),
                        machine.outputs().iter(),
                        machine.states().iter(),
                    ])
                }
                Err(_) if matches!(kind, ItemKind::Machine { body: Body::Rule(rule), .. } if *rule == call) => {
                    None
                }
                // A file that is no machine holds tests or the like, and adds nothing.
                Err(_) => return,
            },
        };
        self.has_holes |= alphabets.is_none();
        alphabets.into_iter().flatten().for_each(|symbols| self.symbols.extend(symbols));
    }

    fn add(&mut self, symbols: &SymbolSet) {
        for symbol in symbols.iter() {
            self.symbols.intern(symbol);
        }
    }

    fn add_declared(&mut self, item: &Item) {
        match &item.kind {
            ItemKind::Alphabet {
                side: crate::syntax::tree::Side::Inputs,
                body: Body::Block(members),
                ..
            } => self.input_alphabets.push(symbols(item, members).recast().into()),
            ItemKind::Machine { signature: None, body: Body::Block(members), .. }
                if lists_alphabets(item)[0] =>
            {
                let [inputs, ..] = block_alphabets(item, members);
                self.input_alphabets.push(inputs.recast().into());
            }
            _ => {}
        }
        for node in &item.nodes {
            match node {
                Node::Magnitude(name) => drop(self.magnitudes.intern(item.text(*name))),
                Node::Variable { range, .. } | Node::InputParameter { range, .. } => {
                    self.add_values(item, *range)
                }
                Node::Computed { name: Some(name), .. } => self.stems.extend([item.text(*name)]),
                Node::Transition(transition) if !transition.parameters.is_empty() => {
                    self.stems.extend([item.text(transition.pattern[0])])
                }
                _ => {}
            }
        }
        let declares_symbols = match &item.kind {
            ItemKind::Alphabet { .. } | ItemKind::Formula { .. } => true,
            ItemKind::Machine { body, .. } | ItemKind::Lts { body, .. } => {
                matches!(body, Body::Block(_))
            }
            ItemKind::Broken { keyword, .. } => matches!(
                keyword.as_deref(),
                None | Some("inputs" | "outputs" | "formula" | "machine" | "lts")
            ),
            _ => false,
        };
        // In `inputs I = Keys | { reset }`, only what is listed is a symbol.
        let listed = |node: &'_ Node| match node {
            Node::Set(members) | Node::Sequence(members) => members.to_vec(),
            _ => Vec::new(),
        };
        let nodes: Vec<NodeId> = match &item.kind {
            _ if !declares_symbols => return,
            ItemKind::Alphabet { body: Body::Rule(_), .. } => {
                item.nodes.iter().flat_map(listed).collect()
            }
            ItemKind::Machine { body: Body::Block(members), .. }
            | ItemKind::Lts { body: Body::Block(members), .. } => {
                return block_alphabets(item, members).iter().for_each(|symbols| self.add(symbols));
            }
            _ => (0..item.nodes.len() as u32)
                .map(NodeId)
                .filter(|&node| Some(node) != item.name())
                .collect(),
        };
        self.add(&nodes.into_iter().filter_map(|node| item[node].text().cloned()).collect());
    }

    /// Adds the symbols that the sets in a range list, as in `subsets({ a, b })`.
    fn add_values(&mut self, item: &Item, range: NodeId) {
        let mut pending = vec![range];
        while let Some(node) = pending.pop() {
            match &item[node] {
                Node::Set(values) => {
                    self.symbols.extend(values.iter().filter_map(|&value| item[value].text()))
                }
                Node::Call { arguments, .. } => {
                    pending.extend(arguments.iter().map(|each| each.value))
                }
                Node::Binary(_, sides) => pending.extend(sides),
                _ => {}
            }
        }
    }

    /// Adds the words that an expression can yield as they are.
    fn add_results(&mut self, item: &Item, expression: NodeId) {
        let (mut pending, mut bound) = (vec![expression], &[][..]);
        while let Some(node) = pending.pop() {
            match &item[node] {
                Node::Lambda { parameters, body } => {
                    bound = parameters;
                    pending.push(*body);
                }
                Node::If([_, branches @ ..]) => pending.extend(branches),
                word if bound.iter().all(|&name| item[name] != *word) => {
                    self.symbols.extend(word.text())
                }
                _ => {}
            }
        }
    }

    /// Adds what a call gives as a new symbol, as in `completed(M, output: quiet)`.
    fn add_introduced(&mut self, item: &Item, name: &str, arguments: &[Argument]) {
        for builtin in builtins::named(Form::Function, name) {
            for (position, parameter) in builtin.parameters.iter().enumerate().filter(|entry| {
                matches!(entry.1.sig, Sig::NewSymbol | Sig::Lambda(_, Sig::NewSymbol))
            }) {
                let is_it = |(at, argument): &(usize, &Argument)| {
                    argument
                        .name
                        .map_or(*at == position, |name| **item.text(name) == *parameter.name)
                };
                if let Some((_, argument)) = arguments.iter().enumerate().find(is_it) {
                    self.add_results(item, argument.value);
                }
            }
        }
    }
}

pub(super) fn symbols(item: &Item, nodes: &[NodeId]) -> SymbolSet {
    nodes.iter().map(|&node| item.text(node).clone()).collect()
}

/// For the inputs, outputs and states, whether [`block_alphabets`] has them all.
pub(super) fn lists_alphabets(item: &Item) -> [bool; 3] {
    item.nodes.iter().fold([true; 3], |[inputs, outputs, states], node| match node {
        Node::InputParameter { .. } => [false, outputs, states],
        Node::Computed { .. } => [inputs, false, states],
        _ => [inputs, outputs, states],
    })
}

/// The inputs, outputs and states that the block of a machine or system names, each in the order of appearance.
pub fn block_alphabets(item: &Item, members: &[NodeId]) -> [SymbolSet; 3] {
    let (mut inputs, mut outputs, mut states) = (Vec::new(), Vec::new(), Vec::new());
    for &member in members {
        if let Node::State { name, output, .. } = item[member] {
            states.push(name);
            outputs.extend(output);
        }
        for &entry in item[member].entries() {
            match &item[entry] {
                Node::Transition(transition) => {
                    inputs.extend(
                        transition.pattern.iter().filter(|_| transition.parameters.is_empty()),
                    );
                    outputs.extend(item.alternatives(&transition.output));
                }
                Node::Move { label: Some((Side::Inputs, input)), .. } => inputs.push(*input),
                Node::Move { label: Some((Side::Outputs, output)), .. } => outputs.push(*output),
                _ => {}
            }
        }
    }
    outputs.retain(|&output| item[output].text().is_some());
    [inputs, outputs, states].map(|nodes| symbols(item, &nodes))
}
