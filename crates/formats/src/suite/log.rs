//! Recorded sessions as tests. A log has inputs that the model leaves out and answers that it gets
//! wrong, so neither is an error here: a session is cut at the first, and the second is reported.

use std::ops::Range;

use indexmap::IndexMap;
use tspec_core::machine::{Machine, Step};
use tspec_core::wording::{clip, counted, grouped, list};
use tspec_core::words::WordSet;
use tspec_core::{Idx, Input, Output, State, Word};

use crate::{Note, spelling};

/// How many sessions, and how many places, a note names.
const NAMED: usize = 8;
const PLACES: usize = 3;
/// After so many different remarks of one kind, the others share a note.
const NOTES: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoadedLog {
    pub tests: WordSet,
    /// Why sessions were cut short.
    pub cuts: Vec<Note>,
    /// For each session, the first output that the model does not allow.
    pub deviations: Vec<Note>,
}

pub struct Log<'m> {
    machine: &'m Machine,
    /// By name. Their rows may be interleaved.
    sessions: IndexMap<String, Session>,
    current: Option<usize>,
    cuts: Remarks,
    deviations: Remarks,
}

struct Session {
    word: Word,
    /// The states before the last input, and the transitions that it may have taken.
    sources: Vec<State>,
    steps: Vec<Step>,
    is_cut: bool,
    has_deviated: bool,
}

/// For each thing that is said, the sessions and the places that it is said of.
#[derive(Default)]
struct Remarks(IndexMap<String, Vec<(usize, Range<usize>)>>);

impl<'m> Log<'m> {
    pub fn new(machine: &'m Machine) -> Log<'m> {
        let (cuts, deviations) = Default::default();
        Log { machine, sessions: IndexMap::new(), current: None, cuts, deviations }
    }

    /// Goes on with the session of this name, or begins it.
    pub fn enter(&mut self, name: &str) -> usize {
        let start = || Session {
            word: Vec::new(),
            sources: Vec::new(),
            steps: vec![Step { output: Output::NONE, target: self.machine.initial() }],
            is_cut: false,
            has_deviated: false,
        };
        let entry = self.sessions.entry(name.into());
        let position = entry.index();
        entry.or_insert_with(start);
        *self.current.insert(position)
    }

    /// The next input begins a session, which is named by its number.
    pub fn leave(&mut self) {
        self.current = None;
    }

    /// `input` is missing if the machine has none of this name.
    pub fn push(&mut self, name: &str, input: Option<Input>, place: Range<usize>) {
        let position =
            self.current.unwrap_or_else(|| self.enter(&(self.sessions.len() + 1).to_string()));
        let (machine, session) = (self.machine, &mut self.sessions[position]);
        if session.is_cut {
            return;
        }
        let mut sources = Vec::from_iter(session.steps.iter().map(|step| step.target));
        sources.sort_unstable();
        sources.dedup();
        let steps_from = |&state: &State| {
            let all = machine.transitions_from(state);
            all.filter(|transition| Some(transition.input) == input)
                .map(|transition| transition.step())
        };
        let (stuck, name) =
            (sources.iter().find(|state| steps_from(state).next().is_none()), clip(name, 60));
        let reason = match (input, stuck) {
            (Some(input), None) => {
                session.steps = sources.iter().flat_map(steps_from).collect();
                session.sources = sources;
                return session.word.push(input);
            }
            (Some(_), Some(&state)) => {
                format!("state `{}` has no transition for `{name}`", machine.states()[state])
            }
            (None, _) => format!("`{name}` is not an input of the machine"),
        };
        session.is_cut = true;
        self.cuts.add(reason, position, place);
    }

    /// Follows the output that the log has for the last input.
    pub fn expect(&mut self, logged: &str, place: Range<usize>) {
        let Some(position) = self.current else { return };
        let (machine, session) = (self.machine, &mut self.sessions[position]);
        let Some(&input) = session.word.last().filter(|_| !session.is_cut) else { return };
        let is_logged = |output: Output| spelling::are_alike(logged, &machine.outputs()[output]);
        let is_named = || machine.outputs().numbers().any(is_logged);
        let fits = |step: &Step| {
            is_logged(step.output) || (machine.any_output() == Some(step.output) && !is_named())
        };
        if session.steps.iter().any(fits) {
            session.steps.retain(fits);
        } else if !std::mem::replace(&mut session.has_deviated, true) {
            let quoted = |symbol: &str| format!("`{}`", clip(symbol, 60));
            let states = Vec::from_iter(
                session.sources.iter().map(|&state| quoted(&machine.states()[state])),
            );
            let allowed = Vec::from_iter(
                session.steps.iter().map(|step| quoted(&machine.outputs()[step.output])),
            );
            let remark = format!(
                "in state {}, {} is answered with {} instead of {}",
                list(&states, "or"),
                quoted(&machine.inputs()[input]),
                quoted(logged),
                list(&allowed, "or")
            );
            self.deviations.add(remark, position, place);
        }
    }

    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.sessions.values().map(|session| &session.word).filter(|word| !word.is_empty())
    }

    pub fn finish(self, tests: WordSet) -> LoadedLog {
        let names = Vec::from_iter(self.sessions.into_keys());
        let cuts = self.cuts.notes(&names, ["is cut where", "are cut where"]);
        let deviations = self
            .deviations
            .notes(&names, ["differs from the machine:", "differ from the machine:"]);
        LoadedLog { tests, cuts, deviations }
    }
}

impl Remarks {
    fn add(&mut self, remark: String, session: usize, place: Range<usize>) {
        self.0.entry(remark).or_default().push((session, place));
    }

    /// `verbs` are for one session, and for several.
    fn notes(mut self, names: &[String], verbs: [&str; 2]) -> Vec<Note> {
        if self.0.len() > NOTES {
            let rest = self.0.split_off(NOTES);
            let remark = format!("one of {} applies", counted(rest.len(), "further reason"));
            self.0.insert(remark, rest.into_values().flatten().collect());
        }
        let note = |(remark, cases): (String, Vec<(usize, Range<usize>)>)| {
            let named = cases
                .iter()
                .take(NAMED)
                .map(|(session, _)| format!("`{}`", clip(&names[*session], 60)));
            let more =
                (cases.len() > NAMED).then(|| format!("{} more", grouped(cases.len() - NAMED)));
            let (noun, verb) =
                if cases.len() == 1 { ("session", verbs[0]) } else { ("sessions", verbs[1]) };
            let message = format!(
                "{noun} {} {verb} {remark}",
                list(&Vec::from_iter(named.chain(more)), "and")
            );
            Note {
                message,
                places: cases.into_iter().take(PLACES).map(|(_, place)| place).collect(),
            }
        };
        self.0.into_iter().map(note).collect()
    }
}
