//! A machine as a table with a row for each transition.
//!
//! A row with only a source, an input or an output declares that name, and one with only a target
//! marks the initial state, like an arrow from nowhere. A row with a source and an output gives a
//! state of a Moore machine its output.

use std::io::{self, Write};
use std::ops::Range;

use rustc_hash::FxHashMap;
use tspec_core::machine::Machine;
use tspec_core::{State, Symbol};

use crate::cells::{self, Column, Header};
use crate::diagnostics::{cannot_hold, quoted};
use crate::draft::Draft;
use crate::initial::Start;
use crate::labels::{NO_OUTPUT, note_guard};
use crate::{FormatError, implies_alphabets};

const COLUMNS: [Column; 5] = [
    Column::required(
        "source from sourcestate fromstate currentstate presentstate state src current startstate start",
    ),
    Column::required("input event trigger stimulus symbol command inputs in action"),
    Column::optional("output expectedoutput response expected reply outputs out action actions"),
    Column::required(
        "target to targetstate tostate nextstate next destination dest dst newstate endstate end",
    ),
    Column::optional("guard condition"),
];

/// Yields nothing if the text has no such header.
pub(crate) fn read(text: &str) -> Option<Result<Draft, FormatError>> {
    let header = Header::find(text.as_bytes(), &COLUMNS)?;
    let mut rows = Rows::default();
    let outcome = header.for_each_row(text.as_bytes(), |row, width, bytes| {
        rows.add(row.map(|cell| cells::restore(cell.trim())), width, bytes)
    });
    Some(outcome.and_then(|()| rows.finish(header.columns[2].is_some())))
}

#[derive(Default)]
struct Rows {
    draft: Draft,
    /// States that have a row to themselves.
    declared: Vec<(State, Range<usize>)>,
    state_outputs: FxHashMap<State, String>,
    /// The first row of a transition that has an output, and all rows of those that have none.
    with_output: Option<Range<usize>>,
    without_output: Vec<Range<usize>>,
    starts_with_a_state: bool,
}

impl Rows {
    fn add(
        &mut self,
        row: [&str; 5],
        width: usize,
        bytes: Range<usize>,
    ) -> Result<(), FormatError> {
        let draft = &mut self.draft;
        let [source, input, output, target, guard] = row;
        match [source, input, output, target] {
            ["", "", "", ""] => {}
            [_, "", "", ""] if width < 3 => {
                return Err(FormatError::at(bytes, "this row is not a transition")
                    .help("a row that declares a state has empty cells after it"));
            }
            [state, "", "", ""] => {
                self.starts_with_a_state |= draft.states.is_empty();
                self.declared.push((draft.states.intern(state), bytes));
            }
            ["", input, "", ""] => _ = draft.inputs.intern(input),
            ["", "", output, ""] => _ = draft.outputs.intern(output),
            ["" | "[*]", "", "", state] => {
                let state = draft.states.intern(state);
                draft.start = match draft.start {
                    Start::Marked(first) if first == state => Start::Marked(state),
                    Start::Unmarked(_) => Start::Marked(state),
                    _ => Start::Several(bytes),
                };
            }
            [state, "", output, ""] => {
                let earlier = self.state_outputs.insert(draft.states.intern(state), output.into());
                if earlier.is_some_and(|earlier| earlier != output) {
                    return Err(FormatError::at(bytes, "this state has another output already"));
                }
            }
            ["", ..] => return Err(FormatError::at(bytes, "this transition has no source")),
            [_, "", ..] => return Err(FormatError::at(bytes, "this transition has no input")),
            [.., ""] => return Err(FormatError::at(bytes, "this transition has no target")),
            _ => {
                let guard =
                    guard.strip_prefix('[').and_then(|g| g.strip_suffix(']')).unwrap_or(guard);
                let guarded = (!matches!(guard, "" | "-")).then(|| format!("{input} [{guard}]"));
                guarded.iter().for_each(|input| note_guard(input, bytes.clone(), &mut draft.notes));
                let input = guarded.as_deref().unwrap_or(input);
                if output.is_empty() {
                    draft.add_move([source, input, target], bytes.clone());
                    self.without_output.push(bytes);
                } else {
                    draft.add_named([source, input, output, target], bytes.clone());
                    self.with_output.get_or_insert(bytes);
                }
            }
        }
        Ok(())
    }

    fn finish(self, has_output_column: bool) -> Result<Draft, FormatError> {
        let Rows { mut draft, declared, state_outputs, .. } = self;
        let mut is_used = vec![false; draft.states.len()];
        for step in draft.transitions() {
            (is_used[step.source], is_used[step.target]) = (true, true);
        }
        // A remark below the table looks just like a row that declares a state.
        for (state, bytes) in declared.into_iter().filter(|(state, _)| !is_used[*state]) {
            let name = quoted(&draft.states[state]);
            let note = || format!("{name} is taken for a state, but is in no transition");
            draft.notes.group("isolated", bytes, note);
        }
        // A state with transitions needs no row of its own, except to come first.
        let has_transitions = draft.transitions().iter().any(|step| step.source == State(0));
        if self.starts_with_a_state && has_transitions && matches!(draft.start, Start::Unmarked(_))
        {
            draft.start = Start::Marked(State(0));
        }
        if !state_outputs.is_empty() {
            if let Some(bytes) = self.with_output {
                return Err(FormatError::at(
                    bytes,
                    "this transition has an output, and so do states",
                )
                .help("give outputs to the transitions or to the states"));
            }
            draft.set_listed_outputs(&state_outputs)?;
        } else if !has_output_column {
            draft.set_state_outputs(draft.states.clone().iter());
            draft.notes.add("no column is headed `output`, so each state shows its name");
        } else if !self.without_output.is_empty() {
            draft.fill_outputs(NO_OUTPUT);
            for bytes in self.without_output {
                let note = || format!("a transition without an output answers `{NO_OUTPUT}`");
                draft.notes.group("no output", bytes, note);
            }
        }
        Ok(draft)
    }
}

/// Writes CSV or TSV, by the `delimiter`.
pub fn write(machine: &Machine, delimiter: u8, out: &mut dyn Write) -> io::Result<()> {
    let (states, inputs, outputs) = (machine.states(), machine.inputs(), machine.outputs());
    let mut names = states.iter().chain(inputs.iter()).chain(outputs.iter());
    if let Some(name) = names.find(|name| !cells::can_hold(name)) {
        return Err(cannot_hold(name, "json"));
    }
    // The reader would skip a row of nothing but headings.
    let columns =
        [states.iter(), inputs.iter(), outputs.iter(), states.iter()].into_iter().zip(&COLUMNS);
    let heading = |(mut names, column): (indexmap::set::Iter<Symbol>, &Column)| {
        names.find(|name| column.is_headed_by(name)).cloned()
    };
    if let Some([name, ..]) = columns.map(heading).collect::<Option<Vec<_>>>().as_deref() {
        return Err(cannot_hold(name, "json"));
    }
    let mut writer = cells::writer(out, delimiter);
    let mut row = |row: [&str; 4]| cells::write_row(&mut writer, row);
    row(["source", "input", "output", "target"])?;
    row(["", "", "", &states[machine.initial()]])?;
    if !implies_alphabets(machine) {
        inputs.iter().try_for_each(|input| row(["", input, "", ""]))?;
        outputs.iter().try_for_each(|output| row(["", "", output, ""]))?;
    }
    let shown = machine.state_outputs();
    for (state, &output) in states.iter().zip(shown.unwrap_or_default()) {
        row([state, "", &outputs[output], ""])?;
    }
    let mut is_named = vec![shown.is_some(); states.len()];
    is_named[machine.initial()] = true;
    for step in machine.transitions() {
        (is_named[step.source], is_named[step.target]) = (true, true);
        let output = if shown.is_some() { "" } else { &outputs[step.output] };
        row([&states[step.source], &inputs[step.input], output, &states[step.target]])?;
    }
    let mut isolated = states.iter().zip(is_named).filter(|(_, is_named)| !is_named);
    isolated.try_for_each(|(state, _)| row([state, "", "", ""]))?;
    writer.flush()
}

#[cfg(test)]
mod tests {
    use crate::checks::{fault, listed, load, noted};
    use crate::{Format, Options, read_machine};

    fn read(text: &str) -> Result<crate::LoadedMachine, crate::FormatError> {
        load(Format::Table, text)
    }

    #[test]
    fn the_usual_headings_name_the_same_columns() {
        for header in [
            "source,input,output,target",
            "From,Event,Action,To",
            "current_state,Action,Response,Next State",
            "State,Input,Expected output,next-state\nfrom,event,output,to",
        ] {
            let text = format!("{header}\nA,a,x,B\nA,a,x,B\n{header}\nB,a,y,A\n");
            assert_eq!(listed(read(&text)), "A: A a/x B, B a/y A", "{header}");
        }
    }

    #[test]
    fn no_order_of_the_rows_changes_the_initial_state() {
        let rows = ["Idle,open,ok,Open", "Open,close,ok,Closed", "Closed,open,err,Closed"];
        let cycle = ["Open,close,ok,Idle", "Idle,open,ok,Open", ",,,Idle"];
        for (mut rng, mut rows) in
            tspec_core::random::seeds(30).zip([rows, cycle].into_iter().cycle())
        {
            rng.shuffle(&mut rows);
            let loaded = read(&format!("from,input,output,to\n{}", rows.join("\n")));
            assert_eq!(loaded.as_ref().unwrap().notes.is_empty(), rows.contains(&",,,Idle"));
            assert!(listed(loaded).starts_with("Idle:"), "{rows:?}");
        }
    }

    #[test]
    fn an_initial_state_in_doubt_must_be_chosen() {
        let text = "from,input,output,to\nEnd,a,0,End\nA,a,0,B\nB,a,0,A\nB,b,0,End\n";
        assert!(read(text).unwrap_err().message.contains("while both `A` and `B` do"));
        let from = |state: &str| {
            let options = Options { initial: Some(state.into()), ..Options::default() };
            read_machine(text.as_bytes(), Some(Format::Table), &options)
        };
        assert!(from("B").unwrap().notes.is_empty());
        noted(&from("End"), text, "A,a,0,B", "`A` and `B` cannot be reached from `End`");
        assert_eq!(from("end").unwrap_err().help.unwrap(), "did you mean `End`?");
        let twice = "from,input,output,to\n,,,A\nA,a,0,B\n,,,B";
        fault(read(twice), twice, ",,,B", "second initial");
    }

    #[test]
    fn outputs_may_be_on_states_or_missing() {
        assert_eq!(listed(read("from,event,to\nA,a,B\n")), "A: A a/B B");
        assert_eq!(listed(read("from,event,output,to\nA,a,,B\nA,,0,\nB,,1,\n")), "A: A a/1 B");
        let text = "from,event,guard,action,to\nA,a,[ok],x,B\nA,a,,,A\n";
        assert_eq!(listed(read(text)), "A: A a [ok]/x B, A a/- A");
        noted(&read(text), text, "A,a,,,A", "answers `-`");
    }
}
